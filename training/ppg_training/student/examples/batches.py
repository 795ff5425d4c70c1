"""Batches drawn from the step's number alone, so a run can resume."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ppg_sdk import frontend
from ppg_training.data import datasets
from ppg_training.data.datasets import Recording, beat_annotations
from ppg_training.data.waveforms import filtered
from ppg_training.student.config import Config
from ppg_training.student.examples import own, recorded, replayed, retimed, simulated
from ppg_training.student.examples.clean_segment import CleanSegment, sample_times_s
from ppg_training.student.examples.example import Example, make_example
from ppg_training.student.examples.sensor import SensorOutput, through_random_sensor

_CLIP_S = 10
_WARM_WINDOW_S = 35  # a full window, read by a trunk that was already running
_DRAWS_BETWEEN_USES = 16


class Group(NamedTuple):
    """The fields of `Example`, for examples of one length."""

    inputs: list[Tensor]
    targets: list[Tensor]
    waveforms: Tensor
    readable: Tensor
    draw: int = 0
    """The number of its batch, which several steps may use."""

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Group":
        inputs, targets, waveforms, readable = zip(*examples, strict=True)
        clean = torch.tensor(filtered(np.array(waveforms)), dtype=torch.float32)
        return cls(_stacked(inputs), _stacked(targets), clean[:, None], torch.tensor(readable))


@dataclass(frozen=True)
class Corpus:
    recordings: Mapping[str, Sequence[Recording]]
    sequences: simulated.Sequences

    @classmethod
    def load(cls, data: Path, config: Config) -> "Corpus":
        names = {*config.clip_mix, *config.window_mix} & datasets.READERS.keys()
        recordings = {name: datasets.load(data, name, "train") for name in sorted(names)}
        for name in names.intersection(config.validation_trains):
            both = recordings[name] + datasets.load(data, name, "validation")
            recordings[name] = [each for each in both if each.name not in config.held_out]
        return cls(recordings, beat_annotations.read_all(data / "beat_annotations"))


class Batches(torch.utils.data.Dataset[list[Group]]):
    def __init__(self, corpus: Corpus, config: Config) -> None:
        self._corpus, self._config = corpus, config
        self._shares = {
            name: _cumulative_shares(found) for name, found in corpus.recordings.items()
        }
        self._long_recordings = [
            each for found in corpus.recordings.values() for each in found if each.heartbeats
        ]
        self._wrists = [
            each
            for found in corpus.recordings.values()
            for each in found
            if each.acceleration_g is not None
        ]
        self._kept: Callable[[int], list[Group]] | None = None

    def __getitem__(self, step: int) -> list[Group]:
        """A group of clips and a group of longer windows."""
        uses = self._config.uses_of_a_batch
        if uses == 1:
            return self._drawn(step)
        if self._kept is None:  # it is made here, since a worker cannot be sent one
            self._kept = lru_cache(uses * (_DRAWS_BETWEEN_USES + 1))(self._drawn)
        oldest, turn = divmod(step, uses)
        # A worker moves what it returns to shared memory, where each tensor holds a file open.
        return deepcopy(self._kept(oldest + turn * _DRAWS_BETWEEN_USES))

    def _drawn(self, draw: int) -> list[Group]:
        config = self._config
        rng = np.random.default_rng([config.seed, draw])
        clip_s = _CLIP_S if rng.random() < 0.6 else rng.integers(frontend.ACQUIRE_S, _CLIP_S)
        window_s = _WARM_WINDOW_S if rng.random() < 0.6 else rng.integers(_CLIP_S, _WARM_WINDOW_S)
        return [
            self._group(config.clip_mix, int(clip_s), rng)._replace(draw=draw),
            self._group(config.window_mix, int(window_s), rng)._replace(draw=draw),
        ]

    def _group(self, mix: Mapping[str, int], duration_s: int, rng: np.random.Generator) -> Group:
        examples = []
        for source, count in mix.items():
            for _ in range(count):
                segment = self._segment(source, duration_s, rng)
                absent = source == "no_pulse"
                if absent or rng.random() < self._config.augmented_share:
                    sensed = through_random_sensor(
                        segment.pulse, segment.rate_hz, rng, absent=absent
                    )
                else:
                    sensed = SensorOutput(segment.pulse, *np.zeros((2, len(segment.pulse)), bool))
                examples.append(
                    make_example(segment, sensed, duration_s, self._config.classes, rng)
                )
        return Group.of(examples)

    def _segment(self, source: str, duration_s: int, rng: np.random.Generator) -> CleanSegment:
        if source == "simulated":
            return simulated.segment(self._corpus.sequences, duration_s, rng)
        if source == "retimed":
            return retimed.segment(self._long_recordings, duration_s, rng)
        if source == "replayed":
            return replayed.segment(self._long_recordings, self._corpus.sequences, duration_s, rng)
        if source == "motion_alone":
            return recorded.motion_alone(self._wrists, duration_s, rng)
        if source == "no_pulse":
            times_s, rate_hz = sample_times_s(duration_s, rng)
            return CleanSegment(np.zeros_like(times_s), rate_hz)
        chosen = int(np.searchsorted(self._shares[source], rng.random()))
        recording = self._corpus.recordings[source][chosen]
        if source == "own":
            return own.segment(recording, duration_s, rng)
        if recording.heart_rate_trace is not None:
            return recorded.on_a_wrist(recording, duration_s, rng)
        if recording.cuff_mmhg is not None:
            return recorded.with_a_cuff(recording, duration_s, rng)
        if recording.heartbeats is None:
            return recorded.clip(recording, duration_s, rng)
        teach_rhythm = source not in self._config.rhythm_left_out
        return recorded.excerpt(recording, duration_s, rng, teach_rhythm=teach_rhythm)


def _cumulative_shares(recordings: Sequence[Recording]) -> np.ndarray:
    """For drawing a recording. Patients with few clips of a rhythm get more than their share."""
    keys = [f"{recording.name} {recording.rhythms}" for recording in recordings]
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    weights = np.cumsum(sizes[group] ** -0.25)
    return np.asarray(weights / weights[-1])


def _stacked(rows: Sequence[Sequence[np.ndarray]]) -> list[Tensor]:
    return [torch.from_numpy(np.array(column, np.float32)) for column in zip(*rows, strict=True)]
