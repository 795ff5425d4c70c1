"""A task of the suite: labelled clips in three splits."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ppg_training.data.datasets import SPLITS
from ppg_training.errors import DataError
from ppg_training.papers.suite.kinds import KINDS

Signal = Literal["ppg", "ecg"]


class Clips(NamedTuple):
    samples: ArrayLike
    """(clips, time), unfiltered."""
    rate_hz: float
    targets: ArrayLike
    """(clips, outputs), or (clips, outputs, time) for segmentation and detection."""
    subjects: ArrayLike
    """Each clip's patient."""


@dataclass(frozen=True)
class Task:
    name: str
    kind: str
    """A key of `KINDS`."""
    read: Callable[[str, Signal], Clips]
    """From a split (train, validation or test) and the encoder's signal."""
    signals: tuple[Signal, ...] = ("ppg",)

    def splits(self, signal: Signal) -> dict[str, Clips]:
        """All three, checked."""
        if self.kind not in KINDS:
            raise DataError(f"task {self.name}: {self.kind!r} is not one of {', '.join(KINDS)}")
        found = {split: self.read(split, signal) for split in SPLITS}
        for split, clips in found.items():
            if fault := self._fault(clips):
                raise DataError(f"task {self.name}, {split} split: {fault}")
        for one, other in combinations(found.values(), 2):
            if len(both := np.intersect1d(one.subjects, other.subjects)):
                raise DataError(f"task {self.name}: patient {both[0]} is in more than one split")
        return found

    def _fault(self, clips: Clips) -> str | None:
        samples, targets = np.asarray(clips.samples), np.asarray(clips.targets)
        if samples.ndim != 2 or len(samples) < 2:
            return "it needs two clips or more, as an array of (clips, time)"
        if not len(samples) == len(targets) == np.size(clips.subjects):
            return "samples, targets and subjects differ in length"
        if not (np.isfinite(samples).all() and np.isfinite(targets).all()):
            return "samples and targets must be finite"
        if (np.ptp(samples, axis=1) == 0).any():
            return "a clip is flat"
        kind = KINDS[self.kind]
        if targets.ndim < 2 or targets.shape[2:] != (samples.shape[1:] if kind.dense else ()):
            wanted = "(clips, outputs, time)" if kind.dense else "(clips, outputs)"
            return f"targets must be {wanted}, not {targets.shape}"
        return None if kind.accepts(targets) else f"targets must be {kind.targets}"
