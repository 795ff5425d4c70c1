"""Reference measurements, and the values they give over a window."""

from dataclasses import dataclass

import numpy as np

from ppg_signals.arrays import Flags, Floats

FEWEST_EVENTS = 3


def nearest_offset_s(times_s: Floats, others_s: Floats) -> Floats:
    """From each time to the nearest of the sorted others; infinite if there are none."""
    padded_s = np.concatenate([[-np.inf], others_s, [np.inf]])
    after = np.searchsorted(padded_s, times_s)
    early_s, late_s = padded_s[after - 1] - times_s, padded_s[after] - times_s
    return np.asarray(np.where(-early_s < late_s, early_s, late_s))


def count_matches(found_s: Floats, true_s: Floats, tolerance_s: float) -> int:
    """Each true beat can be found only once."""
    offsets_s = nearest_offset_s(found_s, true_s)
    return len(np.unique(np.round(found_s + offsets_s, 6)[abs(offsets_s) <= tolerance_s]))


def pulse_lag_s(pulses_s: Floats, heartbeats_s: Floats) -> float:
    """The delay, through arteries and monitor, that lines the most heartbeats up with pulses."""
    lags_s = np.arange(0, 1.3, 0.02)
    misfits_s = np.minimum(abs(nearest_offset_s(heartbeats_s + lags_s[:, None], pulses_s)), 0.1)
    return float(lags_s[misfits_s.sum(axis=1).argmin()])


@dataclass(frozen=True)
class Events:
    """Heartbeats or breaths. `trusted[i]` says that the interval from event i to i + 1 is sound."""

    times_s: Floats
    trusted: Flags

    @classmethod
    def annotated(cls, times_s: Floats) -> "Events":
        times_s = np.unique(times_s)
        return cls(times_s, np.ones(max(len(times_s) - 1, 0), bool))

    def between(self, start_s: float, end_s: float) -> "Events":
        first, last = np.searchsorted(self.times_s, [start_s, end_s])
        return Events(self.times_s[first:last], self.trusted[first : max(first, last - 1)])

    def intervals_s(self, start_s: float, end_s: float) -> Floats | None:
        """The intervals inside a window, or None if it has too few or touches a doubtful one."""
        first, last = np.searchsorted(self.times_s, [start_s, end_s], side="right")
        if last - first < FEWEST_EVENTS or not self.trusted[max(first - 1, 0) : last].all():
            return None
        return np.diff(self.times_s[first:last])

    def rate_bpm(self, start_s: float, end_s: float) -> float | None:
        intervals_s = self.intervals_s(start_s, end_s)
        return None if intervals_s is None else 60 / float(intervals_s.mean())

    def rmssd_ms(self, start_s: float, end_s: float) -> float | None:
        intervals_s = self.intervals_s(start_s, end_s)
        if intervals_s is None:
            return None
        return 1000 * float(np.sqrt(np.mean(np.diff(intervals_s) ** 2)))

    def looks_sinus(self, start_s: float, end_s: float) -> bool:
        """Steady beats at an adult's sinus rate. Paced rhythm and steady flutter pass too."""
        intervals_s = self.intervals_s(start_s, end_s)
        if intervals_s is None or intervals_s.sum() < end_s - start_s - 3:
            return False
        typical_s = float(np.median(intervals_s))
        return 0.48 < typical_s < 1.6 and bool(abs(np.diff(intervals_s)).max() < 0.12 * typical_s)

    def premature_s(self, start_s: float, end_s: float) -> Floats:
        """The beats that came a fifth early, if most others are steady; or else none."""
        intervals_s = self.intervals_s(start_s, end_s)
        if intervals_s is None or intervals_s.sum() < end_s - start_s - 3:
            return np.empty(0)
        shares = intervals_s / np.median(intervals_s)
        early = shares < 0.8
        after_early = np.r_[True, early[:-1]]
        steady = abs(shares - 1) < 0.07
        if steady.mean() < 0.5 or not (steady | early | after_early).all():
            return np.empty(0)
        first = np.searchsorted(self.times_s, start_s, side="right")
        return np.asarray(self.times_s[first + 1 + np.flatnonzero(early)])


@dataclass(frozen=True)
class Arterial:
    """An arterial line, as the highest and lowest pressure of each 2 s piece."""

    maxima_mmhg: Floats
    minima_mmhg: Floats

    @classmethod
    def from_waveform(cls, pressure_mmhg: Floats, rate_hz: float) -> "Arterial":
        piece = round(2 * rate_hz)
        pieces = pressure_mmhg[: len(pressure_mmhg) // piece * piece].reshape(-1, piece)
        return cls(pieces.max(axis=1), pieces.min(axis=1))

    def pressure_mmhg(self, end_s: float) -> tuple[float, float] | None:
        """Systolic and diastolic over 30 s, or None for a flush, a dropout or a damped line."""
        end = int(end_s // 2)
        if not 15 <= end <= len(self.maxima_mmhg):
            return None
        maxima = self.maxima_mmhg[end - 15 : end]
        systolic = float(np.median(maxima))
        diastolic = float(np.median(self.minima_mmhg[end - 15 : end]))
        plausible = 60 <= systolic <= 220 and 30 <= diastolic <= 130
        steady = systolic - diastolic >= 15 and np.ptp(maxima) < 40
        return (systolic, diastolic) if plausible and steady else None
