"""Hospital pulses with known heartbeats, replayed at any speed."""

from collections.abc import Sequence

import numpy as np

from ppg_sdk import analyze, frontend
from ppg_signals.arrays import Flags, Floats
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.chance import drifting, log_uniform
from ppg_training.data.datasets import Recording
from ppg_training.data.references import Events
from ppg_training.student.examples.recorded import sampled

RATE_HZ = frontend.FRAME_RATE_HZ
DURATION_S = 40
TIMES_S = np.arange(DURATION_S * RATE_HZ + 1) / RATE_HZ
ENDS_S = np.arange(frontend.ACQUIRE_S, DURATION_S + 1)
"""The tracker takes a step at each of these times."""

_TRANSIT_S = 0.3  # from a heartbeat to its pulse
_SLOWEST_SPEED, _FASTEST_SPEED = 0.5, 2.4
_LONGEST_S = int(_FASTEST_SPEED * DURATION_S) + 1
_CLEAN_WITHIN_BPM, _CLEAN_SHARE = 3, 0.8


def rates_bpm(heartbeats: Events, source_s: Floats = TIMES_S) -> Floats:
    """Over the 8 s before each of ENDS_S, or NaN. `source_s` is the heartbeats' time at TIMES_S."""
    if len(heartbeats.times_s) < 2:
        return np.full(len(ENDS_S), np.nan)
    starts_s, ends_s = (source_s[RATE_HZ * (ENDS_S - age)] for age in (frontend.ACQUIRE_S, 0))

    def between(counts: np.ndarray) -> Floats:
        first, last = (
            np.interp(at, heartbeats.times_s, counts, np.nan, np.nan) for at in (starts_s, ends_s)
        )
        return np.asarray(last - first)

    beats = between(np.arange(len(heartbeats.times_s)))
    doubtful = between(np.r_[0, np.cumsum(~heartbeats.trusted)])
    return np.where(doubtful == 0, 60 * beats / frontend.ACQUIRE_S, np.nan)


def _is_clean(recording: Recording, heartbeats: Events) -> Flags:
    """For each second, whether the C core's own lock gives the ECG's rate."""
    return np.array(
        [
            abs(
                (reading.heart_rate_bpm or np.inf)
                - (heartbeats.rate_bpm(reading.time_s - 10, reading.time_s) or 0)
            )
            < _CLEAN_WITHIN_BPM
            for reading in analyze(recording.ppg, recording.rate_hz, runtime="none")
        ]
    )


class Pulses:
    def __init__(self, recordings: Sequence[Recording]) -> None:
        self.recordings = [each for each in recordings if each.duration_s > 2 * _LONGEST_S]
        self._clean_starts: list[tuple[Recording, np.ndarray]] = []
        for recording in self.recordings:
            assert recording.heartbeats is not None
            clean = _is_clean(recording, recording.heartbeats)
            shares = np.convolve(clean, np.ones(_LONGEST_S) / _LONGEST_S, "valid")
            if len(starts_s := np.flatnonzero(shares > _CLEAN_SHARE)):
                self._clean_starts.append((recording, starts_s))

    def of_any_patient(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The pulse at TIMES_S, however poor or irregular it is, and its rates."""
        recording = self.recordings[rng.integers(len(self.recordings))]
        speeds = log_uniform(0.7, 1.4, rng) * np.exp(
            rng.uniform(0, 0.06) * drifting(TIMES_S, 15, rng)
        )
        return _replayed(recording, rng.uniform(0, recording.duration_s - _LONGEST_S), speeds)

    def clean(self, wanted_bpm: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """A clean pulse that follows `wanted_bpm` as far as its speed allows, and its rates."""
        for _ in range(5):
            recording, starts_s = self._clean_starts[rng.integers(len(self._clean_starts))]
            start_s, beats = float(rng.choice(starts_s)), recording.heartbeats
            assert beats is not None
            own_bpm = 60 / np.median(np.diff(beats.between(start_s, start_s + _LONGEST_S).times_s))
            speeds = wanted_bpm / own_bpm
            if speeds.min() > _SLOWEST_SPEED and speeds.max() < _FASTEST_SPEED:
                break
        return _replayed(recording, start_s, speeds.clip(_SLOWEST_SPEED, _FASTEST_SPEED))


def _replayed(recording: Recording, start_s: float, speeds: Floats) -> tuple[Floats, Floats]:
    assert recording.heartbeats is not None
    source_s = start_s + np.cumsum(speeds) / RATE_HZ
    beats = recording.heartbeats.between(start_s - 4, source_s[-1] + 4)
    return sampled(recording, source_s), rates_bpm(beats, source_s - _TRANSIT_S)


def active_rate_bpm(rng: np.random.Generator) -> Floats:
    """A heart at rest or at work, at TIMES_S. The slower it is, the more breathing swings it."""
    mean_bpm = rng.uniform(48, 190)
    change = rng.uniform(0, 0.16) * (70 / mean_bpm) ** 0.5 * drifting(TIMES_S, 22, rng)
    if rng.random() < 0.6:
        swing = min(1, (70 / mean_bpm) ** 2) * log_uniform(0.01, 0.1, rng)
        breathing = Breathing(DURATION_S, log_uniform(7, 25, rng), rng, 0.2)
        change += swing * (breathing.wave(TIMES_S) + 0.7 * drifting(TIMES_S, 4, rng))
    return np.asarray(mean_bpm * np.exp(change))
