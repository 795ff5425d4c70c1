"""Clips of about five beats, prepared as the U-Net of Huh et al. (Sensors, 2026) takes them."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage, signal

from ppg_signals.arrays import Floats

RATE_HZ = 100
LENGTH = 286
CLASSES = ("normal", "af", "bradycardia", "tachycardia")
HRV_FEATURES = 4

_WINDOW = 60 * RATE_HZ
_BEATS = 5
_FEWEST_PEAKS = 3
_FLAT = 1e-6  # a clip that varies by less than this share of its level holds no signal


def peaks(samples: Floats) -> np.ndarray:
    """The peaks that stand out by a fifth of the pulse's height nearby."""
    smooth = ndimage.gaussian_filter1d(samples, 0.02 * RATE_HZ, mode="nearest")
    height = ndimage.morphological_gradient(smooth, 2 * RATE_HZ, mode="nearest")
    return np.asarray(signal.find_peaks(smooth, prominence=0.2 * height, distance=RATE_HZ / 4)[0])


def variability(clip: Floats) -> list[float]:
    """Heart rate, SDNN, RMSSD and pNN50, in bpm, ms and percent. NaN with too few beats."""
    intervals_ms = np.diff(peaks(clip)) * 1000 / RATE_HZ
    if len(intervals_ms) < 2:
        return [np.nan] * HRV_FEATURES
    changes_ms = abs(np.diff(intervals_ms))
    rmssd_ms, pnn50_percent = np.sqrt(np.mean(changes_ms**2)), 100 * np.mean(changes_ms > 50)
    return [60_000 / intervals_ms.mean(), intervals_ms.std(ddof=1), rmssd_ms, pnn50_percent]


def standardised(clip: Floats) -> Floats:
    wave = np.interp(np.linspace(0, len(clip) - 1, LENGTH), np.arange(len(clip)), clip)
    return np.asarray((wave - wave.mean()) / wave.std())


def resized_mask(mask: np.ndarray, length: int = LENGTH) -> np.ndarray:
    return np.asarray(mask[np.linspace(0, len(mask) - 1, length).round().astype(int)])


def cut(samples: Floats) -> Iterator[slice]:
    """Cuts each minute of an upright pulse at RATE_HZ into equal clips, less any flat or broken."""
    for start in range(0, len(samples), _WINDOW):
        window = samples[start : start + _WINDOW]
        known = window[np.isfinite(window)]
        if len(known) < LENGTH or (count := len(peaks(known))) < _FEWEST_PEAKS:
            continue
        pieces = max(round(count * len(window) / len(known) / _BEATS), 1)
        edges = np.linspace(start, start + len(window), pieces + 1).round().astype(int)
        for piece in map(slice, edges[:-1], edges[1:]):
            if samples[piece].std() > _FLAT * abs(samples[piece].mean()):
                yield piece
