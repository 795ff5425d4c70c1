"""A moving wrist, as its accelerometer and its PPG each see it.

Strides and bursts reach both, with gains and phases that are unrelated and that drift.
"""

from typing import NamedTuple

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.simulator.chance import drifting, log_uniform

_HARMONICS = np.arange(1, 8)[:, None]  # of the arm's swing, which takes two steps
_USUAL_SIZES = np.array([0.8, 1, 0.35, 0.45, 0.2, 0.2, 0.08])[:, None]


class Movement(NamedTuple):
    acceleration_g: Floats
    """A row of three for each time, with gravity."""
    artefact: Floats
    """What is added to a pulse whose standard deviation is 1."""
    gain: Floats
    """What that pulse is multiplied by."""


def _noise(times_s: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Rows of unit size, with most of their power among the heart's rates."""
    frequencies_hz = np.fft.rfftfreq(len(times_s), times_s[1] - times_s[0])
    roll_off = (frequencies_hz / log_uniform(0.4, 5, rng)) ** rng.uniform(1, 3)
    shape = frequencies_hz / (frequencies_hz + log_uniform(0.1, 1.5, rng)) / (1 + roll_off)
    spectra = rng.normal(size=(count, len(shape), 2)) @ [1, 1j]
    noise = np.fft.irfft(shape * spectra, len(times_s))
    return np.asarray(noise / noise.std(axis=1, keepdims=True))


def _now_and_then(times_s: Floats, knot_s: float, bias: float, rng: np.random.Generator) -> Floats:
    """From 0 to 1, and mostly one or the other. A higher `bias` makes it 1 more often."""
    return np.asarray(0.5 + 0.5 * np.tanh(2.5 * (drifting(times_s, knot_s, rng) + bias)))


def _swing_phase(times_s: Floats, steps_bpm: float, rng: np.random.Generator) -> Floats:
    change = rng.uniform(0, 0.1) * drifting(times_s, 15, rng)
    change += rng.uniform(0, 0.04) * drifting(times_s, 0.8, rng)
    if rng.random() < 0.15:  # a walk becomes a run, or a run a walk
        change += rng.uniform(-0.4, 0.4) * _now_and_then(times_s, 30, 0, rng)
    return np.asarray(
        np.cumsum(np.pi * steps_bpm / 60 * np.exp(change)) * (times_s[1] - times_s[0])
    )


def at_rest_g(count: int, rng: np.random.Generator) -> Floats:
    down = rng.normal(size=3)
    return down / np.linalg.norm(down) + rng.normal(0, log_uniform(0.001, 0.012, rng), (count, 3))


def random_movement(
    times_s: Floats, steps_bpm: float, stride_bias: float, rng: np.random.Generator
) -> Movement:
    """The wearer strides throughout with a `stride_bias` of 3, at times with 0, and not with -3."""
    phases = _HARMONICS * _swing_phase(times_s, steps_bpm, rng)
    striding = _now_and_then(times_s, 16, stride_bias, rng)
    sizes = _USUAL_SIZES * 0.15 * 10 ** rng.random(_USUAL_SIZES.shape)
    bursts = _now_and_then(times_s, rng.uniform(1.5, 5), rng.uniform(-2.5, 0.3), rng)
    own_noise, *shaking = _noise(times_s, 4, rng)

    waves = np.concatenate([sizes * np.cos(phases), sizes * np.sin(phases)])
    stride_g, burst_g = log_uniform(0.02, 0.7, rng), log_uniform(0.015, 0.4, rng)
    roughness = striding * stride_g * log_uniform(0.05, 1, rng) + bursts * burst_g
    moved_g = stride_g * striding * (rng.normal(size=(3, len(waves))) @ waves) + roughness * shaking

    # A harmonic that barely shakes the accelerometer can be the one that moves the light most.
    gains = sizes ** rng.choice([1, 1, 0.5, 0.1]) * 0.25 * 8 ** rng.random(sizes.shape)
    unsteadiness, looseness = rng.uniform(0.1, 0.5), rng.uniform(0, 0.7)
    gains = gains * np.exp([unsteadiness * drifting(times_s, 6, rng) for _ in sizes])
    shifts = rng.uniform(0, 2 * np.pi, sizes.shape)
    shifts = shifts + [looseness * drifting(times_s, 5, rng) for _ in sizes]
    artefact = log_uniform(0.25, 6, rng) * striding * (gains * np.cos(phases + shifts)).sum(axis=0)

    if rng.random() < 0.35:  # the fingers move, or the accelerometer is on the other arm
        bursts = _now_and_then(times_s, rng.uniform(1.5, 5), rng.uniform(-2, 0.3), rng)
    loudness = bursts * log_uniform(0.5, 12, rng) + striding * log_uniform(0.1, 2, rng)
    felt = np.roll(rng.normal(0, rng.uniform(0, 0.8), 3) @ shaking, rng.integers(-2, 3))
    artefact += (loudness + log_uniform(0.02, 0.6, rng)) * (own_noise + felt) / (1 + felt.std())
    gain = np.exp(rng.uniform(0, 0.5) * drifting(times_s, 2, rng))
    gain *= 1 + rng.uniform(0, 0.5) * striding * np.cos(phases[rng.integers(2)])
    return Movement(at_rest_g(len(times_s), rng) + moved_g.T, artefact, gain)
