"""Heartbeats and breaths found in ECG, arterial and respiration channels, each trusted or not."""

import warnings

import neurokit2
import numpy as np
from scipy import ndimage, signal

from ppg_signals.arrays import Flags, Floats
from ppg_training.data.references import Events, nearest_offset_s

_NO_EVENTS = Events.annotated(np.empty(0))


def _band(samples: Floats, rate_hz: float, low_hz: float, high_hz: float) -> Floats:
    sections = signal.butter(2, [low_hz, high_hz], "bandpass", fs=rate_hz, output="sos")
    return np.asarray(signal.sosfiltfilt(sections, filled(samples)))


def filled(samples: Floats) -> Floats:
    """The samples, with missing ones interpolated."""
    known = np.flatnonzero(np.isfinite(samples))
    if len(known) == 0:
        return np.zeros_like(samples)
    return np.asarray(np.interp(np.arange(len(samples)), known, samples[known]))


def _peak_times_s(samples: Floats, peaks: np.ndarray, rate_hz: float) -> Floats:
    before, top, after = (samples[np.clip(peaks + k, 0, len(samples) - 1)] for k in (-1, 0, 1))
    shift = 0.5 * (after - before) / np.maximum(2 * top - before - after, 1e-12)
    return np.asarray((peaks + np.clip(shift, -0.5, 0.5)) / rate_hz)


def _near_local_median(values: Floats, ratio: float) -> Flags:
    typical = ndimage.median_filter(values, 9, mode="reflect")
    return np.asarray((values < typical * ratio) & (values > typical / ratio))


def heartbeats_from_ecg(ecg: Floats, rate_hz: float) -> Events:
    """R peaks, trusted where two unrelated detectors agree and the complexes stand out."""
    with warnings.catch_warnings(action="ignore"):
        clean = neurokit2.ecg_clean(filled(ecg), sampling_rate=rate_hz)
        if -np.percentile(clean, 0.5) > np.percentile(clean, 99.5):
            clean = -clean
        if np.ptp(clean) < 1e-6:
            return _NO_EVENTS
        peaks = np.asarray(neurokit2.ecg_findpeaks(clean, sampling_rate=rate_hz)["ECG_R_Peaks"])
    if len(peaks) < 10:
        return _NO_EVENTS
    energy = np.sqrt(
        np.abs(ndimage.uniform_filter1d(_band(ecg, rate_hz, 7, 25) ** 2, round(0.1 * rate_hz)))
    )
    least_energy = 0.35 * ndimage.median_filter(energy[peaks], 9, mode="reflect")
    height = np.interp(np.arange(len(energy)), peaks, least_energy)
    second_s = signal.find_peaks(energy, height=height, distance=0.22 * rate_hz)[0] / rate_hz

    times_s = _peak_times_s(clean, peaks, rate_hz)
    confirmed = np.abs(nearest_offset_s(times_s, second_s)) < 0.1
    extras_s = second_s[np.abs(nearest_offset_s(second_s, times_s)) >= 0.1]
    trusted = confirmed[:-1] & confirmed[1:] & (np.diff(np.searchsorted(extras_s, times_s)) == 0)
    return Events(times_s, trusted & (np.diff(times_s) < 2.5))


def heartbeats_from_pressure(pressure_mmhg: Floats, rate_hz: float) -> Events:
    """The steepest point of each arterial upstroke, trusted where the upstrokes are alike."""
    slope = np.gradient(_band(pressure_mmhg, rate_hz, 0.5, 8)) * rate_hz
    height = np.maximum(0.35 * ndimage.maximum_filter1d(slope, round(2 * rate_hz)), 60)
    peaks = signal.find_peaks(slope, height=height, distance=0.25 * rate_hz)[0]
    if len(peaks) < 10:
        return _NO_EVENTS
    alike = _near_local_median(slope[peaks], 1.7)
    times_s = _peak_times_s(slope, peaks, rate_hz)
    return Events(times_s, alike[:-1] & alike[1:] & (np.diff(times_s) < 2.5))


def _breaths(wave: Floats, rate_hz: float, evenness: float) -> Events:
    size = np.sqrt(np.abs(ndimage.uniform_filter1d(wave**2, round(30 * rate_hz)))) + 1e-9
    peaks, found = signal.find_peaks(wave / size, prominence=0.7)
    if len(peaks) < 10:
        return _NO_EVENTS
    times_s = peaks / rate_hz
    deep = found["prominences"] > 1.2
    even = _near_local_median(np.diff(times_s), evenness)
    return Events(times_s, even & deep[:-1] & deep[1:] & (np.diff(times_s) < 15))


def breaths_from_impedance(respiration: Floats, rate_hz: float, heartbeats: Events) -> Events:
    """Even, deep breaths. A channel that keeps time with the heart is cardiac cross-talk."""
    breaths = _breaths(_band(respiration, rate_hz, 0.06, 1.0), rate_hz, evenness=1.45)
    beats_per_breath = np.diff(np.searchsorted(heartbeats.times_s, breaths.times_s))
    apart = ndimage.uniform_filter1d(beats_per_breath.astype(float), 5) > 1.7
    return Events(breaths.times_s, breaths.trusted & apart)


def breaths_from_pressure(pressure_mmhg: Floats, rate_hz: float) -> Events:
    """A ventilator's breaths, which move arterial pressure very evenly. Others are not trusted."""
    wave = _band(_band(pressure_mmhg, rate_hz, 0.1, 0.45), rate_hz, 0.1, 0.45)
    breaths = _breaths(wave, rate_hz, evenness=1.12)
    return Events(breaths.times_s, breaths.trusted & (np.diff(breaths.times_s) < 7.5))
