"""What sensors, their filters and their wearers do to a pulse."""

from typing import NamedTuple

import numpy as np
from scipy import signal

from ppg_signals.arrays import Flags, Floats
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.chance import log_uniform
from ppg_signals.simulator.motion import random_movement
from ppg_signals.simulator.no_pulse import BEAT_LIKE, SOURCES, coloured_noise


class SensorOutput(NamedTuple):
    samples: Floats
    disturbed: Flags
    """Where motion was added."""
    pulseless: Flags
    is_reshaped: bool = False
    """A high-pass or the rails left the beats, but not their shape or their polarity."""


def _one_pole(samples: Floats, corner_hz: float, rate_hz: float) -> Floats:
    keep = np.exp(-2 * np.pi * corner_hz / rate_hz)
    return np.asarray(signal.lfilter([1 - keep], [1, -keep], samples - samples[0]) + samples[0])


def _band_noise(count: int, rate_hz: float, rng: np.random.Generator) -> Floats:
    corner_hz = log_uniform(0.5, 5, rng)
    noise = _one_pole(_one_pole(rng.normal(size=count), corner_hz, rate_hz), corner_hz, rate_hz)
    noise -= _one_pole(noise, log_uniform(0.1, 1, rng), rate_hz)
    return np.asarray(noise / noise[count // 4 :].std())


def _strides(times_s: Floats, rate_hz: float, rng: np.random.Generator) -> Floats:
    """Walking or running, for a pulse of unit height. The arm swings once in two steps."""
    noise = _band_noise(len(times_s), rate_hz, rng)
    phase = np.pi * rng.uniform(1.4, 3.2) * times_s + 0.3 * _one_pole(noise, 0.3, rate_hz)
    sizes = rng.uniform(0, 1, (4, 1)) * [[1.2], [1.5], [0.4], [0.3]]
    swings = (sizes * np.sin(np.outer([1, 2, 3, 4], phase) + rng.uniform(0, 7, (4, 1)))).sum(axis=0)
    return np.asarray(log_uniform(0.15, 3, rng) * (swings + log_uniform(0.04, 0.6, rng) * noise))


def _motion(times_s: Floats, rate_hz: float, rng: np.random.Generator) -> tuple[Floats, Flags]:
    if rng.random() < 0.15:
        movement = random_movement(times_s, rng.uniform(70, 190), 2, rng)
        return movement.artefact / 3, np.ones(len(times_s), bool)
    if rng.random() < 0.3:
        return _strides(times_s, rate_hz, rng), np.ones(len(times_s), bool)
    noise = _band_noise(len(times_s), rate_hz, rng)
    envelope = np.zeros(len(times_s))
    for _ in range(rng.integers(1, 4)):
        distance = abs(times_s - rng.uniform(0, times_s[-1])) / log_uniform(0.2, 6, rng)
        envelope += log_uniform(0.15, 3, rng) * np.clip(2 - 2 * distance, 0, 1)
    motion = envelope * noise
    if rng.random() < 0.3:  # the probe settles in a new place
        motion += rng.normal(0, 3) * np.cumsum(envelope) / (envelope.sum() + 1e-9)
    return motion, envelope > 0


def _noisy_hum(times_s: Floats, rng: np.random.Generator) -> Floats:
    """Noise makes a sine's waves differ, and a fast one then looks much like VT."""
    hum = np.sin(2 * np.pi * (rng.uniform(2, 4) * times_s + rng.random()))
    noise = coloured_noise(len(times_s), rng.uniform(0, 0.5), rng)
    return np.asarray(hum + log_uniform(0.1, 0.8, rng) * noise)


def without_pulse(times_s: Floats, rate_hz: float, rng: np.random.Generator) -> Floats:
    if rng.random() < 0.12:
        return _noisy_hum(times_s, rng)
    if rng.random() < 0.15:
        return _band_noise(len(times_s), rate_hz, rng)
    if rng.random() < 0.25:
        return SOURCES[rng.choice(BEAT_LIKE)](times_s, rng)
    return list(SOURCES.values())[rng.integers(len(SOURCES))](times_s, rng)


def _reflected(pulse: Floats, rate_hz: float, rng: np.random.Generator) -> Floats:
    """Light that comes back from the skin sees small vessels, which fill and drain slowly."""
    pulse = np.r_[pulse.mean(), pulse]  # so that the filters start at rest
    mixed = _one_pole(pulse, log_uniform(0.3, 2, rng), rate_hz) + rng.uniform(0, 0.3) * pulse
    swing = mixed - _one_pole(mixed, 0.1, rate_hz)
    size = 3 * swing.std() + 1e-9
    doming = rng.uniform(0, 0.9) * np.clip(swing / size, -0.8, 0.6) ** 2
    return np.asarray(mixed / size - doming)[1:]


def _with_slow_waves(pulse: Floats, times_s: Floats, rng: np.random.Generator) -> Floats:
    """Small vessels tighten and relax a few times a minute, as evenly as slow breathing. Unlike
    breathing, that barely moves the heart rate."""
    waves = Breathing(times_s[-1], rng.uniform(2.5, 7.5), rng, log_uniform(0.01, 0.3, rng))
    depth = log_uniform(0.04, 0.5, rng)
    swell = np.exp(depth * waves.wave(times_s))
    level = np.quantile(pulse, rng.uniform(0.05, 0.6))
    drift = depth * rng.normal(0, 0.8) * waves.wave(times_s, rng.random())
    return np.asarray((pulse - level) * swell + drift)


def _sway(times_s: Floats, rng: np.random.Generator) -> Floats:
    """Of a rocking arm or a cable: it moves the baseline and leaves the beats as they are."""
    rocking = Breathing(times_s[-1], rng.uniform(25, 65), rng, log_uniform(0.002, 0.1, rng))
    return log_uniform(0.03, 0.6, rng) * rocking.wave(times_s)


def _filtered(samples: Floats, rate_hz: float, rng: np.random.Generator) -> Floats:
    if rng.random() < 0.3:
        samples = _one_pole(samples, log_uniform(2.5, 12, rng), rate_hz)
    if rng.random() < 0.25:
        samples = samples - _one_pole(samples, log_uniform(0.05, 0.8, rng), rate_hz)
    elif rng.random() < 0.15:  # both ways, as stored clips often are
        for _ in range(2):
            samples = (samples - _one_pole(samples, 0.4, rate_hz))[::-1]
    return samples


def _undershooting(samples: Floats, rate_hz: float, rng: np.random.Generator) -> Floats:
    """An AC-coupled amplifier, as hobby sensors have. Each pulse swings below its baseline."""
    corner_hz = log_uniform(0.5, 1.7, rng)
    order = 2 if rng.random() < 0.7 else 1
    samples = signal.lfilter(
        *signal.butter(order, corner_hz, "highpass", fs=rate_hz), samples - samples[0]
    )
    return np.asarray(samples / (3 * samples.std() + 1e-9))


def _between_rails(samples: Floats, rng: np.random.Generator) -> Floats:
    """Too much gain, up to a square wave."""
    kept = rng.uniform(0.08, 0.75)
    below = (1 - kept) * rng.random()
    low, high = np.quantile(samples, [below, below + kept])
    clipped = np.clip(samples, low, high) / (high - low + 1e-9)
    if rng.random() < 0.3:
        clipped += rng.normal(0, log_uniform(0.001, 0.02, rng), len(samples))
    return np.asarray(clipped)


def _digitised(samples: Floats, rate_hz: float, rng: np.random.Generator) -> Floats:
    if rng.random() < 0.1:  # an oximeter's gain control
        swing = samples - _one_pole(samples, 0.3, rate_hz)
        size = _one_pole(np.r_[0.25, abs(swing)], log_uniform(0.02, 0.15, rng), rate_hz)[1:]
        samples = 0.25 * swing / (size + 1e-3)
    if rng.random() < 0.07:
        samples = np.clip(
            samples, *np.quantile(samples, [0.1 * rng.random(), 1 - 0.15 * rng.random()])
        )
    if rng.random() < 0.2:
        samples = np.round(samples * log_uniform(12, 128, rng))
    return samples


def through_random_sensor(
    pulse: Floats, rate_hz: float, rng: np.random.Generator, *, absent: bool
) -> SensorOutput:
    """The pulse through a random sensor. With `absent`, the sensor sees no pulse at all."""
    count = len(pulse)
    times_s = np.arange(count) / rate_hz
    missing = np.isnan(pulse)
    samples = np.where(missing, 0, pulse)
    disturbed, pulseless = np.zeros(count, bool), np.full(count, absent)

    if not absent and rng.random() < 0.15:
        samples = _reflected(samples, rate_hz, rng)
    if not absent and rng.random() < 0.14:
        samples = _with_slow_waves(samples, times_s, rng)
    if not absent and rng.random() < 0.06:
        samples += _sway(times_s, rng)
    if rng.random() < 0.3:  # vasomotion, which competes with slow breathing
        samples *= np.exp(
            log_uniform(0.02, 0.25, rng) * _one_pole(coloured_noise(count, 2, rng), 0.1, rate_hz)
        )
    if rng.random() < 0.5:
        samples += log_uniform(0.02, 3, rng) * _one_pole(
            coloured_noise(count, 2, rng), 0.15, rate_hz
        )
    if rng.random() < 0.5:
        samples += log_uniform(0.002, 0.12, rng) * coloured_noise(count, rng.uniform(0, 1.5), rng)
    if rng.random() < 0.08:
        samples += log_uniform(0.01, 0.3, rng) * SOURCES["mains hum"](times_s, rng)
    if not absent and rng.random() < 0.22:
        motion, disturbed = _motion(times_s, rate_hz, rng)
        samples += motion
    if not absent and rng.random() < 0.08:
        start_s = rng.uniform(-2, times_s[-1])
        pulseless = (times_s > start_s) & (times_s < start_s + log_uniform(2, 30, rng))
    if pulseless.any():
        no_pulse = without_pulse(times_s, rate_hz, rng)
        if not absent:
            no_pulse = log_uniform(0.002, 2, rng) * no_pulse + rng.normal() * log_uniform(
                0.01, 30, rng
            )
        samples = np.where(pulseless, no_pulse, samples)

    samples = _filtered(samples, rate_hz, rng)
    undershoots = rng.random() < 0.14
    if undershoots:
        samples = _undershooting(samples, rate_hz, rng)
    # Between rails, a hum or a tap cannot be told from a pulse.
    clips = not pulseless.any() and rng.random() < (0.25 if undershoots else 0.07)
    if clips:
        samples = _between_rails(samples, rng)
    samples = _digitised(samples, rate_hz, rng)
    if rng.random() < 0.08:
        missing |= rng.random(count) < rng.uniform(0, 0.03)
    if rng.random() < 0.04:
        missing |= abs(times_s - rng.uniform(0, times_s[-1])) < log_uniform(0.06, 1.5, rng)
    samples = np.where(missing, np.nan, samples)
    return SensorOutput(samples, disturbed, pulseless, is_reshaped=undershoots or clips)
