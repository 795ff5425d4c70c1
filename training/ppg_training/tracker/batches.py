"""Scenes through the C core. Each batch is drawn from its step's number alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ppg_sdk import frontend
from ppg_training.data import datasets
from ppg_training.data.datasets import beat_annotations
from ppg_training.errors import DataError
from ppg_training.tracker.config import Config
from ppg_training.tracker.pulses import DURATION_S, ENDS_S, RATE_HZ
from ppg_training.tracker.scenes import Scene, Scenes

# A stream wakes the tracker with the rate of the last trusted beats, which is now and then wrong.
_KNOWN_RATE_SHARE, _WRONG_RATE_SHARE = 0.4, 0.1


class Batch(NamedTuple):
    spectra: Tensor
    """(example, second, rate, channel)"""
    rates_bpm: Tensor
    """(example, second)"""


def read_scenes(data: Path, config: Config) -> Scenes:
    return Scenes(
        [each for name in config.hospitals for each in datasets.load(data, name, "train")],
        [datasets.load(data, name, "train") for name in config.wrists],
        beat_annotations.read_all(data / "beat_annotations"),
    )


def _known_bpm(true_bpm: float, rng: np.random.Generator) -> float:
    if rng.random() > _KNOWN_RATE_SHARE or np.isnan(true_bpm):
        return 0
    if true_bpm < 0:
        return rng.uniform(40, 180)
    if rng.random() < _WRONG_RATE_SHARE:
        return true_bpm * float(rng.choice([0.5, 2, rng.uniform(0.5, 1.6)]))
    return true_bpm * (1 + rng.normal(0, 0.025))


def write_spectra(scene: Scene, known_bpm: float, into: np.ndarray) -> None:
    core, position = frontend.Core(RATE_HZ), 0
    ppg = np.ascontiguousarray(scene.ppg, float)
    rows = None if scene.acceleration_g is None else np.ascontiguousarray(scene.acceleration_g)
    for time_s in range(1, DURATION_S + 1):
        start, position = position, core.push(ppg, position)
        if rows is not None:
            core.push_acceleration(rows, start, position)
        if time_s >= frontend.ACQUIRE_S:
            core.rate_spectra(into[time_s - frontend.ACQUIRE_S], known_bpm)
            known_bpm = 0


class Batches(torch.utils.data.Dataset[Batch]):
    def __init__(self, scenes: Scenes, mix: Mapping[str, int], seed: int) -> None:
        if unknown := [kind for kind in mix if kind.startswith("_") or not hasattr(scenes, kind)]:
            raise DataError(f"the config's mix has no such kind of example as {unknown[0]}")
        self._kinds = [getattr(scenes, kind) for kind, count in mix.items() for _ in range(count)]
        self._seed = seed

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng([self._seed, step])
        scenes: list[Scene] = [draw(rng) for draw in self._kinds]
        shape = len(scenes), len(ENDS_S), frontend.RATE_BINS, frontend.RATE_CHANNELS
        spectra = np.empty(shape, np.float32)
        for scene, into in zip(scenes, spectra, strict=True):
            write_spectra(scene, _known_bpm(scene.rates_bpm[0], rng), into)
        rates_bpm = np.array([scene.rates_bpm for scene in scenes], np.float32)
        return Batch(torch.from_numpy(spectra), torch.from_numpy(rates_bpm))
