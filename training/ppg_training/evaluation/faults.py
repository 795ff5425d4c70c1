"""What a cheaper sensor would have made of the same recording."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import signal

from ppg_signals.arrays import Flags
from ppg_training.data.datasets import Recording
from ppg_training.data.screening import filled
from ppg_training.data.waveforms import resample


def _at_25_hz(recording: Recording) -> Recording:
    """Filtered first, as a resampler or an averaging sensor does it."""
    bare = _aliased_to_25_hz(recording)
    ppg = resample(filled(recording.ppg), recording.rate_hz, 25)[: len(bare.ppg)]
    return replace(bare, ppg=np.where(np.isnan(bare.ppg), np.nan, ppg))


def _aliased_to_25_hz(recording: Recording) -> Recording:
    places = np.arange(round(recording.duration_s * 25)) * recording.rate_hz / 25
    ppg = np.interp(places, np.arange(len(recording.ppg)), recording.ppg)
    return replace(recording, ppg=ppg, rate_hz=25.0, ecg=None)


def _in_7_bits(recording: Recording) -> Recording:
    low, high = np.nanmin(recording.ppg), np.nanmax(recording.ppg)
    return replace(recording, ppg=np.round(127 * (recording.ppg - low) / (high - low or 1)))


def _some_samples(recording: Recording, share: float) -> Flags:
    rng = np.random.default_rng(abs(np.nansum(recording.ppg)).view(np.int64))
    return rng.random(len(recording.ppg)) < share


def _with_holes(recording: Recording) -> Recording:
    return replace(recording, ppg=np.where(_some_samples(recording, 0.01), np.nan, recording.ppg))


def _inverted(recording: Recording) -> Recording:
    """The pulse is about 0.2% of the offset."""
    return replace(recording, ppg=130_000 - 90 * recording.ppg / (np.nanstd(recording.ppg) or 1))


FAULTS: dict[str, Callable[[Recording], Recording]] = {
    "25 Hz": _at_25_hz,
    "25 Hz, unfiltered": _aliased_to_25_hz,
    "7 bits": _in_7_bits,
    "1% lost": _with_holes,
    "inverted": _inverted,
}


def _high_passed(recording: Recording) -> Recording:
    ppg = filled(recording.ppg)
    high_pass = signal.butter(2, 1, "highpass", fs=recording.rate_hz)
    return replace(recording, ppg=signal.lfilter(*high_pass, ppg - ppg[0]))


def _clipped(recording: Recording) -> Recording:
    return replace(recording, ppg=recording.ppg.clip(*np.nanquantile(recording.ppg, [0.3, 0.7])))


def _with_zeros(recording: Recording) -> Recording:
    counts = np.round(90_000 + 100 * recording.ppg / (np.nanstd(recording.ppg) or 1))
    return replace(recording, ppg=np.where(_some_samples(recording, 0.004), 0, counts))


HOBBY_SENSORS: dict[str, Callable[[Recording], Recording]] = {
    "high-passed at 1 Hz": _high_passed,
    "clipped at both rails": _clipped,
    "0.4% lone zeros": _with_zeros,
}
"""These leave little but the rate."""
