"""Whether a clear pulse has stopped, or its probe has failed, as far as a PPG can tell.

When a heart stops, its last pulse drains away and the light then barely changes. A probe that moves
or comes off makes the signal jump or swing, and a converter that fails freezes it.
"""

from enum import Enum, auto
from statistics import median

import numpy as np

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds
from ppg_sdk.decisions.beats import FoundBeat
from ppg_sdk.reading import Status


class Pulse(Enum):
    UNCLEAR = auto()
    """There are too few trusted beats, or what followed the last one was no stillness."""
    BEATING = auto()
    WAITING = auto()
    """The signal has been still since the last beat, for longer than a pause takes."""
    STOPPED = auto()
    """For so long that only a heart rate, or the device's own word, says otherwise."""


def _samples(duration_s: float) -> int:
    return round(duration_s * frontend.RATE_HZ)


class Standstill:
    def __init__(self, core: frontend.Core) -> None:
        self._core, self.state = core, Pulse.UNCLEAR
        self._beats: list[FoundBeat] = []  # the newest few, in a row
        self._sign = 1

    def advance(self, status: Status, beats: list[FoundBeat], sign: int) -> float | None:
        """Take a second's reported beats. Returns the time since the pulse stopped, if it has."""
        for beat in beats:
            if not beat[1]:
                self._beats.clear()
            self._beats.append(beat)
            del self._beats[: -thresholds.CLEAR_PULSE_BEATS]
            is_clear = len(self._beats) == thresholds.CLEAR_PULSE_BEATS
            self.state, self._sign = Pulse.BEATING if is_clear else Pulse.UNCLEAR, sign
        if status in (Status.GAP, Status.SENSOR_OFF):
            self.state = Pulse.UNCLEAR
        if self.state is Pulse.UNCLEAR:
            return None

        waited_s = self._core.seconds - self._beats[-1][0]
        if waited_s <= thresholds.PAUSE_S:
            return None
        if self.state is Pulse.STOPPED:
            if status is Status.RATE_ONLY:
                self.state = Pulse.UNCLEAR
        elif not self._has_been_still(waited_s):
            self.state = Pulse.UNCLEAR
        else:
            self.state = Pulse.STOPPED if waited_s >= thresholds.STOPPED_AFTER_S else Pulse.WAITING
        return None if self.state is Pulse.UNCLEAR else waited_s

    def _has_been_still(self, waited_s: float) -> bool:
        span_s = thresholds.UPSTROKE_S + waited_s - thresholds.RESAMPLER_DELAY_S
        if waited_s > frontend.ACQUIRE_S - thresholds.UPSTROKE_S:  # the core has forgotten the beat
            return False
        # The jump of a probe can pass for a last beat, so this starts before that beat's peak.
        signal, upstroke = np.zeros(_samples(span_s), np.float32), _samples(thresholds.UPSTROKE_S)
        self._core.input(signal)
        pulse_height = median(amplitude for _, _, amplitude in self._beats)
        levels = self._sign * (signal - signal[upstroke]) / pulse_height
        jumps = (levels[:-upstroke] - levels[upstroke:]).max() > thresholds.LARGEST_DRAINING_FALL

        since_peak, last_height = levels[upstroke:], self._beats[-1][2] / pulse_height
        drains = -since_peak[-upstroke:].mean() >= thresholds.LEAST_DRAINING * last_height
        drained = since_peak[_samples(thresholds.DIASTOLIC_WAVE_S) :]
        rises = (drained[upstroke:] - drained[:-upstroke]).max() > thresholds.LARGEST_STILL_RISE
        next_due_s = min(median(interval_s for _, interval_s, _ in self._beats), 1.0)
        is_frozen = np.ptp(since_peak[_samples(next_due_s + 0.2) :]) < thresholds.FROZEN_BELOW
        return bool(drains) and not (rises or jumps or is_frozen)
