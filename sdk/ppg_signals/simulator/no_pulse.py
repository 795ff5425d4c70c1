"""What sensors put out when there is no pulse to see. Each signal has about unit size."""

from collections.abc import Callable

import numpy as np

from ppg_signals.arrays import Floats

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
}
