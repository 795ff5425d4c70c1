"""Which of a file's columns is the PPG."""

import re
from collections.abc import Callable, Collection, Mapping
from itertools import islice

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files.source import Reader, RecordingError, Source

PulseFinder = Callable[[Floats, float], tuple[float, float]]
"""From samples and their rate, the share of the time with a pulse, and its rate in bpm."""

_PPG_NAMES = (r"pleth\w*|photopleth\w*", r"ppg|bvp", r"ir|infrared")  # the surest first
_LIGHTS = {"r", "g", "b", "red", "green", "blue", "ir", "led"}
_NOT_A_WAVE = {"quality", "sqi", "peak", "peaks", "rate", "bpm", "hr", "status", "flag", "ambient"}
_OTHER_SIGNAL = re.compile(
    r"ecg|ekg|eeg|emg|resp|abp|art|pap|cvp|acc|accel|gyro|spo|i{1,3}|av[rlf]"
)
_MOST_TRIED = 24
_TRIED_S = 120
_HOLDS_A_PULSE = 0.2


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def named_ppg(names: Mapping[int, str]) -> list[int]:
    """The places whose names say most surely that they are PPG; or else, that do not say no."""
    waves = {p: words(name) for p, name in names.items() if _NOT_A_WAVE.isdisjoint(words(name))}
    for pattern in _PPG_NAMES:
        if named := [p for p, name in waves.items() if any(re.fullmatch(pattern, w) for w in name)]:
            return named
    return [place for place, name in waves.items() if not any(map(_OTHER_SIGNAL.fullmatch, name))]


def _listing(reader: Reader) -> str:
    return ", ".join(reader.names[place] for place in reader.signals[:60])


def named_column(reader: Reader, column: str) -> int:
    wanted = column.strip().casefold()
    places = [place for place, name in enumerate(reader.names) if name.casefold() == wanted]
    if not places and wanted.isdecimal() and 0 < int(wanted) <= len(reader.names):
        places = [int(wanted) - 1]
    if not places:
        raise RecordingError(f"it has no column '{column}'; its signals are: {_listing(reader)}")
    if len(places) > 1:
        raise RecordingError(f"several columns are named '{column}': give a position from 1")
    return places[0]


def first_samples(source: Source) -> Floats:
    pieces = [samples for samples, _ in islice(source.pieces(), 2)]
    return np.concatenate([[], *pieces])[: round(_TRIED_S * source.rate_hz)]


def _by_pulse(sources: Mapping[int, Source], find_pulse: PulseFinder) -> int | None:
    """Of several with a pulse, the clearest, if they are one sensor's lights on one person."""
    found = {}
    for place, source in sources.items():
        if 20 <= source.rate_hz <= 1000:  # what a stream takes
            found[place] = find_pulse(first_samples(source), source.rate_hz)
    found = {place: pulse for place, pulse in found.items() if pulse[0] >= _HOLDS_A_PULSE}
    names = {tuple(words(sources[place].column)) for place in found}
    one_sensor = all(names) and (len(names) == 1 or all(map(_LIGHTS.intersection, names)))
    if len(found) == 1 or (found and one_sensor and np.ptp([bpm for _, bpm in found.values()]) < 3):
        return max(found, key=found.__getitem__)
    return None


def choose_channel(
    reader: Reader,
    column: str | None,
    rate_hz: float | None,
    find_pulse: PulseFinder | None,
    acceleration: Collection[int],
) -> int:
    if column is not None:
        return named_column(reader, column)
    if not reader.signals:
        raise RecordingError("it has no column of samples")
    places = named_ppg(
        {place: reader.names[place] for place in reader.signals if place not in acceleration}
    )
    if len(places) == 1:
        return places[0]
    if find_pulse and len(places) <= _MOST_TRIED:
        chosen = _by_pulse({place: reader.open(place, rate_hz) for place in places}, find_pulse)
        if chosen is not None:
            return chosen
    raise RecordingError(f"say which column is the PPG with --column: {_listing(reader)}")
