"""Which of a file's columns is the PPG."""

from collections.abc import Callable, Collection, Mapping

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files.source import Reader, RecordingError, Source
from ppg_signals.names import is_another_signal, named_ppg, place_of
from ppg_signals.timing import is_gap

PulseFinder = Callable[[Floats, float], tuple[float, float]]
"""From samples and their rate, the share of the time with a pulse, and its rate in bpm."""

_MOST_TRIED = 24
_TRIED_S = 120
_HOLDS_A_PULSE = 0.2
_SHARP_WITHIN_S, _SHARPEST = 0.0101, 0.12
_SAME_PULSE_BPM = 3


def _listing(reader: Reader) -> str:
    return ", ".join(reader.names[place] for place in reader.signals[:60])


def named_column(reader: Reader, column: str) -> int:
    if not (places := place_of(column, reader.names)):
        raise RecordingError(f"it has no column '{column}'; its signals are: {_listing(reader)}")
    if len(places) > 1:
        raise RecordingError(f"several columns are named '{column}': give a position from 1")
    return places[0]


def first_samples(source: Source) -> Floats:
    """Two minutes, from the first sample that is there."""
    wanted, pieces = round(_TRIED_S * source.rate_hz), list[Floats]()
    for samples, _ in source.pieces():
        if not pieces and (is_gap(samples) or not np.isfinite(samples).any()):
            continue
        pieces.append(samples[:wanted] if pieces else samples[np.isfinite(samples).argmax() :])
        if sum(map(len, pieces)) >= wanted:
            break
    return np.concatenate([[], *pieces])[:wanted]


def _is_too_sharp(samples: Floats, rate_hz: float) -> bool:
    """An ECG has the pulse's rate too, but moves far more within 10 ms than a pulse can."""
    lag, known = int(_SHARP_WITHIN_S * rate_hz), samples[np.isfinite(samples)]
    if lag == 0 or len(known) <= lag:
        return False
    return bool(np.var(known[lag:] - known[:-lag]) > _SHARPEST * np.var(known))


def _by_pulse(sources: Mapping[int, Source], find_pulse: PulseFinder) -> int | None:
    """The clearest, if all that hold a pulse hold the same one."""
    found = {}
    for place, source in sources.items():
        samples = first_samples(source)
        if source.rate_hz >= 20 and not _is_too_sharp(samples, source.rate_hz):
            found[place] = find_pulse(samples, source.rate_hz)
    found = {place: pulse for place, pulse in found.items() if pulse[0] >= _HOLDS_A_PULSE}
    if found and np.ptp([rate_bpm for _, rate_bpm in found.values()]) < _SAME_PULSE_BPM:
        return max(found, key=found.__getitem__)
    return None


def choose_channel(
    reader: Reader,
    opened: Callable[[int], Source],
    find_pulse: PulseFinder | None,
    others: Collection[int],
) -> int:
    """`others` are the places that are, or may be, something else."""
    if not reader.signals:
        raise RecordingError("it has no column of samples")
    names = {place: reader.names[place] for place in reader.signals if place not in others}
    places = named_ppg(names) or [p for p, name in names.items() if not is_another_signal(name)]
    if len(places) == 1:
        return places[0]
    if find_pulse and len(places) <= _MOST_TRIED:
        chosen = _by_pulse({place: opened(place) for place in places}, find_pulse)
        if chosen is not None:
            return chosen
    raise RecordingError(f"say which column is the PPG with --column: {_listing(reader)}")
