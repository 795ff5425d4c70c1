"""A recording's samples, and the smooth, upright pulse of any stretch of them."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from scipy import signal

from ppg_analysis import fiducials
from ppg_signals.arrays import Floats

_BAND_HZ = 0.5, 8.0
_SETTLING_S = 5  # of the filter, on either side of what is asked for
_LONGEST_BRIDGE_S = 0.1
_LANDMARKS_AT_ONCE_S = 600
_LONGEST_RISE_S, _LONGEST_FALL_S = 0.45, 1.2
_LANDMARK_RATE_HZ = 100  # a slower signal is interpolated to about this


class Stretch(NamedTuple):
    times_s: Floats
    raw: Floats
    clean: Floats


class Pulse:
    def __init__(self, rate_hz: float) -> None:
        self.rate_hz = rate_hz
        self._firsts: list[int] = []
        self._pieces: list[Floats] = []
        self._signs: list[int] = []  # 0 where the polarity was not known

    def add(self, first_sample: int, samples: Floats, sign: int) -> None:
        self._firsts.append(first_sample)
        self._pieces.append(samples)
        self._signs.append(sign)

    def _samples(self, first: int, end: int) -> tuple[Floats, Floats]:
        """The samples, and the sign that turns each upright."""
        samples, signs = np.full(end - first, np.nan), np.ones(end - first)
        usual = -1 if sum(self._signs) < 0 else 1
        for place in range(max(bisect_right(self._firsts, first) - 1, 0), len(self._firsts)):
            if (at := self._firsts[place] - first) >= len(samples):
                break
            piece = self._pieces[place][max(-at, 0) : len(samples) - at]
            part = slice(max(at, 0), max(at, 0) + len(piece))
            samples[part], signs[part] = piece, self._signs[place] or usual
        return samples, signs

    def _filtered(self, samples: Floats) -> Floats:
        """With no shift in time. Each run between two gaps is filtered on its own."""
        sections = signal.butter(2, _BAND_HZ, "bandpass", fs=self.rate_hz, output="sos")
        known, clean = np.flatnonzero(np.isfinite(samples)), np.full(len(samples), np.nan)
        gaps = np.flatnonzero(np.diff(known) > 1 + _LONGEST_BRIDGE_S * self.rate_hz)
        for run in np.split(known, gaps + 1):
            if len(run) > self.rate_hz:
                places = np.arange(run[0], run[-1] + 1)
                bridged = np.interp(places, run, samples[run])
                clean[places] = signal.sosfiltfilt(sections, bridged, padlen=int(self.rate_hz))
        return clean

    def stretch(self, start_s: float, end_s: float) -> Stretch:
        first, end = (math.ceil(time_s * self.rate_hz - 1e-6) for time_s in (start_s, end_s))
        margin = round(_SETTLING_S * self.rate_hz)
        samples, signs = self._samples(first - margin, end + margin)
        inner = slice(margin, margin + end - first)
        clean = signs * self._filtered(samples)
        return Stretch(np.arange(first, end) / self.rate_hz, samples[inner], clean[inner])

    def landmarks_s(self, beats_s: Floats) -> Floats:
        """Rows of each beat's onset, peak, notch and diastolic peak. NaN where it has none."""
        rows = [np.empty((0, 4))]
        cuts = np.flatnonzero(np.diff(beats_s // _LANDMARKS_AT_ONCE_S)) + 1
        around_s = np.r_[-np.inf, beats_s, np.inf]
        for part in np.split(np.arange(len(beats_s)), cuts):
            if len(part):
                rows.append(self._landmarks_s(around_s[part[0] : part[-1] + 3]))
        return np.concatenate(rows)

    def _landmarks_s(self, around_s: Floats) -> Floats:
        """Of all but the first and the last of those beats."""
        times_s, _, clean = self.stretch(around_s[1] - 1, around_s[-2] + 2)
        factor = math.ceil(_LANDMARK_RATE_HZ / self.rate_hz)
        clean, rate_hz = np.nan_to_num(clean), factor * self.rate_hz
        clean = signal.resample_poly(clean, factor, 1) if factor > 1 else clean
        slopes = np.gradient(clean)
        curvatures = np.gradient(slopes)

        def onset(peak_s: float, before_s: float) -> int:
            """The last dip before the steepest rise."""
            rise_s = min(_LONGEST_RISE_S, 0.7 * (peak_s - before_s))
            first, peak = (round((t - times_s[0]) * rate_hz) for t in (peak_s - rise_s, peak_s))
            steepest = first + int(slopes[first : peak + 1].argmax())
            falling = np.flatnonzero(slopes[first:steepest] <= 0)
            return int(first + (falling[-1] if len(falling) else 0))

        places = np.full((len(around_s) - 2, 4), np.nan)
        for row, (before_s, peak_s, next_s) in enumerate(
            zip(*(around_s[n:] for n in range(3)), strict=False)
        ):
            start = onset(peak_s, before_s)
            end = round((peak_s + _LONGEST_FALL_S - times_s[0]) * rate_hz)
            end = (
                onset(next_s, peak_s)
                if next_s - peak_s < _LONGEST_FALL_S + _LONGEST_RISE_S
                else end
            )
            if end - start > 3:
                found = fiducials.of_pulse(clean, slopes, curvatures, start, end, rate_hz)
                places[row] = found.onset, found.peak, found.notch, found.diastolic_peak
        return np.asarray(times_s[0] + places / rate_hz)
