"""The paper's clips as tensors."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ppg_app.unet import clinical, clips
from ppg_training.data.datasets import vitaldb_clips
from ppg_training.errors import DataError
from ppg_training.papers.unet import augmentation


class Examples(NamedTuple):
    wave: Tensor
    hrv: Tensor
    clinical: Tensor
    label: Tensor
    mask: Tensor
    patient: Tensor
    """A number that is the same for the clips of one."""

    @property
    def inputs(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.wave, self.hrv, self.clinical


def read(folder: Path, split: str, twins: bool = False) -> tuple[Examples, int]:
    """With the count of patients."""
    found, cases = vitaldb_clips.read_all(folder, split), vitaldb_clips.read_cases(folder)
    if not found:
        raise DataError(f"{folder} has no {split} clips")
    if twins:
        found += list(augmentation.steady_twins(found, np.random.default_rng(0)))
    patients = sorted({clip.case for clip in found})
    rows = [
        (
            clips.standardised(clip.ppg),
            clips.variability(clip.ppg),
            clinical.as_row(cases.get(clip.case, {})),
            clips.CLASSES.index(clip.label),
            clips.resized_mask(clip.abnormal),
            patients.index(clip.case),
        )
        for clip in found
    ]
    columns = Examples(*(torch.tensor(np.array(each)).float() for each in zip(*rows, strict=True)))
    return columns._replace(label=columns.label.long()), len(patients)


class Batches(torch.utils.data.Dataset[Examples]):
    """Each epoch is shuffled by its number, and its last, short batch is dropped."""

    def __init__(self, examples: Examples, size: int, seed: int, augmented: bool) -> None:
        self._examples, self._size, self._seed = examples, min(size, len(examples.wave)), seed
        self._augmented = augmented
        self.per_epoch = len(examples.wave) // self._size

    def __getitem__(self, number: int) -> Examples:
        epoch, place = divmod(number, self.per_epoch)
        order = np.random.default_rng([self._seed, epoch]).permutation(len(self._examples.wave))
        chosen = order[place * self._size :][: self._size]
        batch = Examples(*(column[chosen] for column in self._examples))
        if not self._augmented:
            return batch
        rng = np.random.default_rng([self._seed, epoch, place])
        waves = augmentation.reshaped(batch.wave.numpy(), rng)
        return batch._replace(wave=torch.tensor(waves, dtype=torch.float32))
