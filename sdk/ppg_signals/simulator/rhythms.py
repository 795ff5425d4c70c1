"""When the simulated heart beats, and where each beat starts."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ppg_signals.arrays import Floats
from ppg_signals.simulator.breathing import Breathing


class Origin(IntEnum):
    SINUS = 0
    ATRIAL = 1
    VENTRICULAR = 2


@dataclass(frozen=True)
class Heartbeats:
    times_s: Floats
    origins: NDArray[np.int64]


def _from_intervals(intervals_s: Floats, rng: np.random.Generator) -> Heartbeats:
    times_s = np.cumsum(intervals_s) - rng.uniform(1, 2) * intervals_s[0]
    return Heartbeats(times_s, np.full(len(times_s), Origin.SINUS))


def sinus(
    duration_s: float,
    rate_bpm: float,
    breathing: Breathing,
    rng: np.random.Generator,
    *,
    arrhythmia: float = 0.03,
    drift: float = 0.02,
    jitter: float = 0.005,
) -> Heartbeats:
    """Sinus rhythm. Each keyword is a share of the interval: its swing with breathing, its slow
    wander (Mayer waves near 0.1 Hz among it), and its beat-to-beat scatter."""
    grid_s = np.arange(0, duration_s + 12, 0.1)
    wander_hz = np.array(
        [rng.uniform(0.005, 0.03), rng.uniform(0.03, 0.07), rng.uniform(0.07, 0.12)]
    )
    wander = rng.uniform(0.2, 1, 3) @ np.sin(
        2 * np.pi * (np.outer(wander_hz, grid_s) + rng.random((3, 1)))
    )
    swing = arrhythmia * breathing.wave(grid_s, rng.random()) + drift * wander
    beats = np.cumsum(np.exp(swing)) * 0.1 * rate_bpm / 60
    intervals_s = np.diff(np.interp(np.arange(1, beats[-1]), beats, grid_s))
    return _from_intervals(intervals_s * np.exp(rng.normal(0, jitter, len(intervals_s))), rng)


def fibrillation(
    duration_s: float, rate_bpm: float, rng: np.random.Generator, *, spread: float = 0.22
) -> Heartbeats:
    """AF: independent intervals, skewed long, above the AV node's refractory period."""
    mean_s = 60 / rate_bpm
    shortest_s = max(0.26, mean_s * (1 - 2.2 * spread))
    shape = max(1.0, ((mean_s - shortest_s) / (spread * mean_s)) ** 2)
    count = int((duration_s + 6) / shortest_s)
    return _from_intervals(shortest_s + rng.gamma(shape, (mean_s - shortest_s) / shape, count), rng)


def with_ectopy(
    beats: Heartbeats, origin: Origin, share: float, rng: np.random.Generator
) -> Heartbeats:
    """Make about `share` of the beats premature. An atrial one resets the sinus node; a
    ventricular one leaves it running, so a full pause follows."""
    times_s, origins = beats.times_s.copy(), beats.origins.copy()
    coupling = rng.uniform(0.5, 0.78)
    for i in range(1, len(times_s)):
        if origins[i - 1] == Origin.SINUS and rng.random() * (1 - share) < share:
            early_s = (1 - coupling * rng.uniform(0.95, 1.05)) * (times_s[i] - times_s[i - 1])
            times_s[i] -= early_s
            origins[i] = origin
            if origin == Origin.ATRIAL:
                times_s[i + 1 :] -= 0.7 * early_s
    return Heartbeats(times_s, origins)


def with_run(
    beats: Heartbeats, origin: Origin, start_s: float, end_s: float, rate_bpm: float
) -> Heartbeats:
    """Replace a stretch with a tachycardia that starts and stops at once."""
    before, after = beats.times_s <= start_s, beats.times_s > end_s + 0.5
    last_s = beats.times_s[before][-1] if before.any() else start_s
    run_s = np.arange(last_s + 66 / rate_bpm, end_s, 60 / rate_bpm)
    return Heartbeats(
        np.concatenate([beats.times_s[before], run_s, beats.times_s[after]]),
        np.concatenate([beats.origins[before], np.full(len(run_s), origin), beats.origins[after]]),
    )


def with_block(beats: Heartbeats, every: int) -> Heartbeats:
    """Second-degree block: one beat in `every` never happens, and the others keep their times."""
    kept = np.arange(len(beats.times_s)) % every != every - 1
    return Heartbeats(beats.times_s[kept], beats.origins[kept])


def with_pauses(beats: Heartbeats, every: int, pause_s: float) -> Heartbeats:
    """Sinus arrest: one interval in `every` lasts `pause_s`."""
    intervals_s = np.diff(beats.times_s)
    intervals_s[every - 1 :: every] = pause_s
    return Heartbeats(beats.times_s[0] + np.r_[0, np.cumsum(intervals_s)], beats.origins)
