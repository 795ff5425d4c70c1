"""From a PPG and an arterial line to labelled windows of features."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import signal

from ppg_analysis import fiducials
from ppg_signals.arrays import Floats
from ppg_training.data.waveforms import RATE_HZ, is_clean, resample
from ppg_training.papers.pressure import features

WINDOW_S, HOP_S = 10, 5
_LONGEST_LAG_S = 1
_BURST = 6  # windows in a row, where a long recording is thinned


class Person(NamedTuple):
    subject: str
    age_years: float
    sex: str
    race: str = ""


class Window(NamedTuple):
    person: Person
    features: dict[str, float]
    quality: float
    """The lower of the PPG's and the arterial line's."""
    pressures_mmhg: tuple[float, float]


@cache
def _low_pass() -> Floats:
    return np.asarray(signal.butter(4, 5, fs=RATE_HZ, output="sos"))


def smoothed(samples: Floats, rate_hz: float) -> Floats:
    return np.asarray(signal.sosfiltfilt(_low_pass(), resample(samples, rate_hz, RATE_HZ)))


def described(ppg: Floats, person: Person) -> tuple[dict[str, float], float] | None:
    """The features and quality of a smoothed stretch; None if it has no whole pulse."""
    scored = (ppg - ppg.mean()) / ppg.std()
    if not (pulses := fiducials.locate(scored, RATE_HZ)):
        return None
    found = features.of_window(scored, pulses, RATE_HZ) | {"age": person.age_years}
    return found, features.quality(scored, pulses)


def aligned(ppg: Floats, pressure_mmhg: Floats) -> Floats:
    """The stretch of the longer `ppg` that best matches the pressure."""
    fit = signal.correlate(ppg - ppg.mean(), pressure_mmhg - pressure_mmhg.mean(), "valid")
    return ppg[int(fit.argmax()) :][: len(pressure_mmhg)]


def _labels(pressure_mmhg: Floats) -> tuple[tuple[float, float], float] | None:
    """The pressures and the line's quality, within the study's limits, which leave shock out."""
    if not (pulses := fiducials.locate(signal.sosfiltfilt(_low_pass(), pressure_mmhg), RATE_HZ)):
        return None
    beats = [pressure_mmhg[each.onset : each.end + 1] for each in pulses]
    systolic = float(np.median([beat.max() for beat in beats]))
    diastolic = float(np.median([beat.min() for beat in beats]))
    rate_bpm = 60 * RATE_HZ / np.median([each.end - each.onset for each in pulses])
    if 75 <= systolic <= 165 and 40 <= diastolic <= 120 and 50 <= rate_bpm <= 140:
        return (systolic, diastolic), features.quality(pressure_mmhg, pulses)
    return None


def cut(
    ppg: Floats, pressure_mmhg: Floats, rate_hz: float, person: Person, most: int
) -> Iterator[Window]:
    """At most `most` windows, in bursts that are spread over the recording."""

    def piece(samples: Floats, first_s: int, last_s: int) -> Floats:
        return samples[round(max(first_s, 0) * rate_hz) : round(last_s * rate_hz)]

    starts_s = range(0, int(len(ppg) / rate_hz) - WINDOW_S + 1, HOP_S)
    every = math.ceil(len(starts_s) / most)
    for start_s in [s for i, s in enumerate(starts_s) if i // _BURST % every == 0][:most]:
        around = piece(ppg, start_s - _LONGEST_LAG_S, start_s + WINDOW_S + _LONGEST_LAG_S)
        line = piece(pressure_mmhg, start_s, start_s + WINDOW_S)
        if not (is_clean(around) and is_clean(line)):
            continue
        line = resample(line, rate_hz, RATE_HZ)
        if (labels := _labels(line)) is None:
            continue
        pressures_mmhg, line_quality = labels
        if found := described(aligned(smoothed(around, rate_hz), line), person):
            pulse_features, ppg_quality = found
            yield Window(person, pulse_features, min(ppg_quality, line_quality), pressures_mmhg)
