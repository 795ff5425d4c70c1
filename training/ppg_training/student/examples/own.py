"""Segments of a user's labelled folder. Each row of labels.csv gives one window."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ppg_signals.simulator.chance import log_uniform
from ppg_training.data.datasets import Recording, labelled
from ppg_training.data.datasets.labelled import Label
from ppg_training.data.references import Events
from ppg_training.data.rhythms import MEANINGS, RHYTHMS
from ppg_training.errors import DataError
from ppg_training.student.examples.clean_segment import CleanSegment, Traced, sample_times_s
from ppg_training.student.examples.recorded import sampled, stillness

_WINDOW_S = 45
_RATE_HOLDS_S = 10  # a heart rate says nothing of the seconds further from its row
_CLASSES = (
    {name: (name,) for name in RHYTHMS}
    | MEANINGS
    | dict.fromkeys(("sinus_bradycardia", "sinus_tachycardia"), ("sinus",))
    | dict.fromkeys(("", "tachycardia"), ())
)


def windows(file: Path, labels: Sequence[Label], **options: Any) -> Iterator[Recording]:
    """Named by their subject. The options are those of `open_recording`."""
    whole = labelled.recording(file, labels, **options)
    for label in labels:
        if label.rhythm not in _CLASSES:
            known = ", ".join(filter(None, _CLASSES))
            raise DataError(f"{labelled.LABELS_FILE}: '{label.rhythm}' is not one of {known}")
        start_s = max(label.end_s - _WINDOW_S, 0)
        span = slice(round(start_s * whole.rate_hz), round(label.end_s * whole.rate_hz))
        if len(whole.ppg[span]) < whole.rate_hz:
            continue
        trace = whole.heart_rate_trace
        breaths_bpm = label.numbers.get("respiratory_rate_bpm")
        yield Recording(
            label.subject,
            whole.ppg[span],
            whole.rate_hz,
            _CLASSES[label.rhythm],
            breaths=Events.annotated(np.arange(3) * 60 / breaths_bpm) if breaths_bpm else None,
            heart_rate_trace=trace and (trace[0] - start_s, trace[1]),
            acceleration_g=None if whole.acceleration_g is None else whole.acceleration_g[span],
            cuff_mmhg=label.pressure_mmhg,
        )


def _heart_rates_bpm(window: Recording, at_s: np.ndarray) -> np.ndarray:
    """NaN where they cannot say whether single beats are right, as in an uneven rhythm."""
    if window.heart_rate_trace is None or window.rhythms not in ((), ("sinus",)):
        return np.full(len(at_s), np.nan)
    ends_s, rates_bpm = window.heart_rate_trace
    is_near = abs(at_s[:, None] - ends_s).min(axis=1) <= _RATE_HOLDS_S
    return np.where(is_near, np.interp(at_s, ends_s, rates_bpm), np.nan)


def segment(window: Recording, duration_s: int, rng: np.random.Generator) -> CleanSegment:
    """The end of the window, a little faster or slower unless it has a pressure."""
    times_s, rate_hz = sample_times_s(duration_s, rng)
    speed = 1 if window.cuff_mmhg else log_uniform(0.85, 1.2, rng)
    speed = min(speed, max(window.duration_s / duration_s, 1))
    start_s = window.duration_s - speed * duration_s
    source_s = start_s + speed * times_s
    seconds_s = np.asarray(start_s + speed * np.arange(duration_s), float)
    breaths_bpm = window.breaths and window.breaths.rate_bpm(-1, np.inf)
    return CleanSegment(
        np.where(source_s < 0, np.nan, sampled(window, source_s)),
        rate_hz,
        rhythms=window.rhythms,
        respiratory_rate_bpm=speed * breaths_bpm if breaths_bpm else None,
        pressure_mmhg=window.cuff_mmhg,
        traced=Traced(speed * _heart_rates_bpm(window, seconds_s), stillness(window, seconds_s)),
        suits_teachers=not window.rhythms,
    )
