"""Segments cut from real recordings. Their speed varies, so a rate cannot give away the dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from ppg_sdk import frontend
from ppg_signals.arrays import Flags, Floats
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.chance import log_uniform
from ppg_training.data.datasets import Recording
from ppg_training.data.references import Events, pulse_lag_s
from ppg_training.student.examples.analysis import Analysis
from ppg_training.student.examples.clean_segment import CleanSegment, Traced, sample_times_s

_FASTEST_SINUS_BPM = 185
_FASTEST_REPLAY = 2.2
_EDGE_S = 2.5  # a beat this near the edge of a window may not be seen as early
_TRIES = 12
_STILL_BELOW_G = 0.05
_TRACE_LAG_S = 4  # a reference is the mean of the 8 s before it


def sampled(recording: Recording, times_s: Floats) -> Floats:
    """The recording at those times, about one unit high."""
    places = np.clip(times_s * recording.rate_hz, 0, len(recording.ppg) - 1.001)
    whole = places.astype(int)
    pulse = recording.ppg[whole] + (places - whole) * (
        recording.ppg[whole + 1] - recording.ppg[whole]
    )
    known = pulse[np.isfinite(pulse)]
    if len(known) == 0:
        return np.asarray(pulse)
    return np.asarray((pulse - known.mean()) / (3 * known.std() + 1e-9))


def _reshaped(pulse: Floats, rate_hz: float, rng: np.random.Generator) -> Floats:
    """As other arteries might carry it: steeper, rounder or sharper, and less linear."""
    rounded = uniform_filter1d(pulse, 2 * round(0.06 * rate_hz) + 1)
    steepening_s = max(0, rng.uniform(-0.04, 0.04))
    pulse = (
        pulse + steepening_s * rate_hz * np.gradient(pulse) + rng.uniform(-1, 1) * (rounded - pulse)
    )
    return np.asarray(pulse + rng.uniform(-0.3, 0.3) * pulse**2)


def clip(recording: Recording, duration_s: int, rng: np.random.Generator) -> CleanSegment:
    """Part of a short clip that has a rhythm label and nothing else."""
    times_s, rate_hz = sample_times_s(duration_s, rng)
    speed = min(recording.duration_s / duration_s, log_uniform(0.85, 1.25, rng))
    start_s = rng.random() * (recording.duration_s - speed * duration_s)
    pulse = _reshaped(sampled(recording, start_s + speed * times_s), rate_hz, rng)
    return CleanSegment(pulse, rate_hz, rhythms=recording.rhythms)


def stillness(recording: Recording, starts_s: Floats) -> Flags:
    """For the second from each of those times. With no accelerometer, all are taken as still."""
    if recording.acceleration_g is None:
        return np.ones(len(starts_s), bool)
    firsts = (starts_s * recording.rate_hz).astype(int)
    places = firsts[:, None] + np.arange(int(recording.rate_hz))
    rows = recording.acceleration_g.take(places, axis=0, mode="clip")
    return np.asarray(np.linalg.norm(rows.std(axis=1), axis=1) < _STILL_BELOW_G)


def on_a_wrist(recording: Recording, duration_s: int, rng: np.random.Generator) -> CleanSegment:
    """A stretch with a heart rate trace and acceleration. Motion is rare, so draws look for it."""
    assert recording.heart_rate_trace is not None
    times_s, rate_hz = sample_times_s(duration_s, rng)
    speed, seconds = log_uniform(0.8, 1.25, rng), np.arange(duration_s)
    for _ in range(rng.choice([1, 4])):
        start_s = rng.uniform(0, recording.duration_s - speed * (duration_s + 2))
        is_still = stillness(recording, start_s + speed * seconds)
        if is_still.mean() < 0.5:
            break
    rates_bpm = np.interp(start_s + speed * seconds + _TRACE_LAG_S, *recording.heart_rate_trace)
    pulse = sampled(recording, start_s + speed * times_s)
    pulse /= 12 * np.nanmedian(abs(np.diff(pulse))) * rate_hz / 50 + 1e-9  # a drift is no height
    return CleanSegment(pulse, rate_hz, traced=Traced(speed * rates_bpm, is_still))


def _strides(recording: Recording, times_s: Floats, rng: np.random.Generator) -> Recording:
    """A stretch of one axis of its accelerometer, in place of its PPG."""
    assert recording.acceleration_g is not None
    count = int((times_s[-1] + 1) * recording.rate_hz)
    start = rng.integers(len(recording.acceleration_g) - count)
    return replace(recording, ppg=recording.acceleration_g[start : start + count, rng.integers(3)])


def motion_alone(
    wrists: Sequence[Recording], duration_s: int, rng: np.random.Generator
) -> CleanSegment:
    """What a sensor might show that sees real strides and no pulse. A run is most like a pulse, so
    the hardest of a few stretches is taken."""
    times_s, rate_hz = sample_times_s(duration_s, rng)
    times_s = log_uniform(0.7, 1.3, rng) * times_s
    drawn = [_strides(wrists[place], times_s, rng) for place in rng.integers(len(wrists), size=3)]
    hardest = max(drawn, key=lambda each: each.ppg.std())
    wave = rng.choice([-1, 1]) * sampled(hardest, times_s)
    return CleanSegment(wave, rate_hz, is_motion_alone=True)


def with_a_cuff(recording: Recording, duration_s: int, rng: np.random.Generator) -> CleanSegment:
    """A stretch of a person at rest, whose one cuff reading is all that is known."""
    times_s, rate_hz = sample_times_s(duration_s, rng)
    pulse = sampled(recording, rng.uniform(0, recording.duration_s - duration_s) + times_s)
    return CleanSegment(pulse, rate_hz, pressure_mmhg=recording.cuff_mmhg)


def _start_s(
    recording: Recording, duration_s: int, span_s: float, rng: np.random.Generator
) -> float:
    """Uneven beats are rare and teach the most, so some draws look for them."""
    assert recording.heartbeats is not None
    starts_s = rng.uniform(0, recording.duration_s - span_s, _TRIES)
    if rng.random() >= 0.35:
        return float(starts_s[0])
    for start_s in starts_s:
        intervals_s = recording.heartbeats.intervals_s(start_s, start_s + duration_s)
        if intervals_s is not None and abs(np.diff(intervals_s)).max() > 0.2 * intervals_s.mean():
            return float(start_s)
    return float(starts_s[0])


def _shows_ectopy(recording: Recording, start_s: float, end_s: float) -> bool:
    """Whether an ECG that is otherwise steady has a premature beat well inside the stretch."""
    if recording.heartbeats is None or recording.ecg is None or recording.rhythms == ("af",):
        return False
    premature_s = recording.heartbeats.premature_s(start_s - _EDGE_S, end_s + _EDGE_S)
    return bool(((premature_s > start_s + _EDGE_S) & (premature_s < end_s - _EDGE_S)).any())


def excerpt(
    recording: Recording, duration_s: int, rng: np.random.Generator, *, teach_rhythm: bool
) -> CleanSegment:
    """A random stretch of a long recording."""
    beats = recording.heartbeats
    assert beats is not None
    times_s, rate_hz = sample_times_s(duration_s, rng)
    span_s = min(_FASTEST_REPLAY * duration_s, recording.duration_s - 2)
    start_s = _start_s(recording, duration_s, span_s, rng)
    steady = recording.rhythms != ("af",) and beats.looks_sinus(start_s, start_s + span_s)
    speed = (
        1.0 if rng.random() < (0.6 if recording.arterial else 0.35) else log_uniform(0.6, 1.35, rng)
    )
    if steady and rng.random() < 0.25:
        heart_rate_bpm = beats.rate_bpm(start_s, start_s + duration_s) or _FASTEST_SINUS_BPM
        speed = min(rng.uniform(1.2, 2.1), _FASTEST_SINUS_BPM / heart_rate_bpm)
    elif recording.rhythms == ("af",):
        speed = log_uniform(0.7, 1.25, rng)

    speed = min(speed, span_s / duration_s)
    pace = np.full(len(times_s), speed)
    swayed = steady and speed < 1.2 and rng.random() < 0.25
    lag_s = 0.0
    if swayed:  # adds the sinus arrhythmia of young people, which these patients lack
        found_s = Analysis(sampled(recording, start_s + times_s), rate_hz, duration_s).found_s
        lag_s = pulse_lag_s(start_s + found_s, beats.between(start_s, start_s + duration_s).times_s)
        sway = Breathing(duration_s, log_uniform(5, 22, rng), rng, rng.uniform(0.03, 0.25))
        pace *= np.exp(rng.uniform(0.03, 0.28) * sway.wave(times_s))
    source_s = start_s + np.cumsum(pace) / rate_hz
    end_s = source_s[-1]

    shown = beats.between(start_s - lag_s, end_s - lag_s)
    heartbeats = Events(np.interp(shown.times_s + lag_s, source_s, times_s), shown.trusted)
    breaths_bpm = None
    if recording.breaths and not swayed:
        breaths_bpm = recording.breaths.rate_bpm(
            max(start_s, end_s - speed * frontend.WINDOW_S), end_s
        )
    rhythms = recording.rhythms
    if steady:
        rhythms = ("sinus",)
    elif _shows_ectopy(recording, max(start_s, end_s - speed * frontend.WINDOW_S), end_s):
        rhythms = "pac", "pvc"
    unchanged = speed == 1 and not swayed
    return CleanSegment(
        sampled(recording, source_s),
        rate_hz,
        heartbeats,
        rhythms if teach_rhythm else (),
        breaths_bpm * speed if breaths_bpm else None,
        recording.arterial.pressure_mmhg(end_s) if recording.arterial and unchanged else None,
    )
