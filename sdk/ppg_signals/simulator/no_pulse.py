"""What sensors put out when there is no pulse to see. Each signal has about unit size."""

from collections.abc import Callable

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.simulator.chance import drifting, log_uniform

Source = Callable[[Floats, np.random.Generator], Floats]


def coloured_noise(count: int, slope: float, rng: np.random.Generator) -> Floats:
    """Noise whose power falls as frequency to the `slope`: 0 is white, 1 pink and 2 brown."""
    size = 1 << (count - 1).bit_length()
    spectrum = rng.normal(size=(size // 2 + 1, 2)) @ [1, 1j]
    noise = np.fft.irfft(spectrum * np.arange(1.0, len(spectrum) + 1) ** (-slope / 2))[:count]
    return np.asarray((noise - noise.mean()) / noise.std())


def _toggling_bit(times_s: Floats, rng: np.random.Generator) -> Floats:
    flips = rng.random(len(times_s)) < 10 ** rng.uniform(-2.3, -0.3)
    return np.asarray(np.cumsum(flips) % 2, float)


def _tone(times_s: Floats, frequency_hz: float, rng: np.random.Generator) -> Floats:
    wobble = rng.uniform(0, 0.3) * np.sin(2 * np.pi * rng.uniform(0.01, 0.05) * times_s)
    phase = 2 * np.pi * (frequency_hz * times_s + rng.random()) + wobble
    overtone = rng.uniform(0, 0.05) * np.sin(3 * phase)
    hiss = rng.normal(0, 10 ** rng.uniform(-3, -0.3), len(times_s))
    return np.asarray(np.sin(phase) + overtone + hiss)


def _wander(times_s: Floats, rng: np.random.Generator) -> Floats:
    frequencies_hz = np.exp(rng.uniform(np.log(0.03), np.log(0.6), (rng.integers(1, 5), 1)))
    waves = np.sin(2 * np.pi * (frequencies_hz * times_s + rng.random(frequencies_hz.shape)))
    hiss = rng.normal(0, 10 ** rng.uniform(-4, -1), len(times_s))
    return np.asarray(rng.uniform(0.3, 1, len(waves)) @ waves + hiss)


def _staircase(times_s: Floats, rng: np.random.Generator) -> Floats:
    """A slow drift, such as skin conductance, in a converter's steps or held between readings."""
    elapsed_s, steps_hz = times_s - times_s[0], log_uniform(0.4, 4, rng)
    if rng.random() < 0.3:
        elapsed_s = np.floor(elapsed_s * steps_hz) / steps_hz
    knot_s = log_uniform(2, 30, rng)
    bends = knot_s * log_uniform(0.003, 0.8, rng) * drifting(elapsed_s, knot_s, rng)
    steps = np.round(rng.choice([-1, 1]) * steps_hz * (elapsed_s + bends) + rng.random())
    if rng.random() < 0.3:  # an output filter rounds the edges
        edge_s = rng.uniform(0.02, 0.07)
        steps = sum(np.interp(times_s - lag * edge_s, times_s, steps) for lag in (0, 0.5, 1)) / 3
    return np.asarray(steps + rng.normal(0, log_uniform(0.001, 0.1, rng), len(times_s)))


def _taps(times_s: Floats, rng: np.random.Generator) -> Floats:
    """A finger drums on an empty probe. A tap is over at once, where a pulse drains slowly.

    The taps are uneven: fast and even ones cannot be told from a tachycardia.
    """
    interval_s, width_s = log_uniform(0.3, 1.5, rng), log_uniform(0.015, 0.065, rng)
    count = int(2 * (times_s[-1] - times_s[0] + 3) / interval_s) + 3
    scatter = rng.normal(0, rng.uniform(0.1, 0.45), count)
    taps_s = times_s[0] - 2 + np.cumsum(interval_s * np.exp(scatter))
    sizes = np.exp(rng.normal(0, log_uniform(0.01, 0.5, rng), count))
    nearest = np.searchsorted((taps_s[1:] + taps_s[:-1]) / 2, times_s)
    widths = (times_s - taps_s[nearest]) / width_s
    shapes = (
        np.exp(-0.5 * widths**2),
        np.cos(np.clip(widths / 2, -1, 1) * np.pi / 2),
        np.exp(-abs(np.where(widths < 0, 4, 0.8) * widths)) * np.cos(rng.uniform(0, 1.5) * widths),
    )
    taps = rng.choice([-1, 1]) * sizes[nearest] * shapes[rng.choice(3, p=[0.5, 0.25, 0.25])]
    hiss = coloured_noise(len(times_s), rng.uniform(0, 1), rng)
    return np.asarray(taps + log_uniform(0.004, 0.08, rng) * hiss)


SOURCES: dict[str, Source] = {
    "white noise": lambda times_s, rng: coloured_noise(len(times_s), 0, rng),
    "pink noise": lambda times_s, rng: coloured_noise(len(times_s), 1, rng),
    "brown noise": lambda times_s, rng: coloured_noise(len(times_s), 2, rng),
    "flat line": lambda times_s, rng: np.full(len(times_s), rng.normal()),
    "toggling bit": _toggling_bit,
    "mains hum": lambda times_s, rng: _tone(times_s, rng.choice([50, 60]), rng),
    # Sampled near the mains frequency, hum folds down to a sine at a heart's rate.
    "aliased hum": lambda times_s, rng: _tone(times_s, rng.uniform(0.4, 4), rng),
    "wandering baseline": _wander,
    "staircase": _staircase,
    "taps": _taps,
}
BEAT_LIKE = "staircase", "taps"
"""These have edges that are all alike, as a pulse has, so they are the hardest to refuse."""
