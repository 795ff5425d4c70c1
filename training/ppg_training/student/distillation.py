"""What an ensemble of teachers predicts for a group of examples.

Each rhythm prediction is the log-odds that the rhythm is in some set of the student's classes. That
one form fits both a softmax over six rhythms and the benchmark's separate sigmoids.
"""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ppg_sdk.network import PRESSURE_UNIT_MMHG, PRESSURES
from ppg_training.data.rhythms import RHYTHMS, THIRTEEN, members
from ppg_training.engine.checkpoints import CHECKPOINT, read_checkpoint
from ppg_training.errors import DataError
from ppg_training.models.benchmark_runs import load_trained
from ppg_training.models.student import Student
from ppg_training.student.examples.batches import Group
from ppg_training.student.examples.example import SHORTEST_BREATHING_S, TYPICAL_PRESSURE_MMHG
from ppg_training.student.losses import log_odds
from ppg_training.student.runs import load_network

_Set = tuple[bool, ...]


class _Teacher(NamedTuple):
    network: nn.Module
    task: str
    """A benchmark task, or empty for a softmax over rhythms."""
    outputs: list[tuple[str, ...]]
    crop: int | None = None
    """The samples that it was trained to read at once, where that is not all of them."""

    def __call__(self, group: Group) -> Tensor:
        if isinstance(self.network, Student):
            return Tensor.float(self.network(*group.inputs).estimates[:, len(PRESSURES) :])
        length = group.waveforms.shape[2]
        crop = min(self.crop or length, length)
        pieces = group.waveforms[:, :, length % crop :].unfold(2, crop, crop).unbind(2)
        return torch.stack([self.network(piece).float() for piece in pieces]).mean(0)


def _load_teacher(run: Path) -> _Teacher:
    if "task" not in read_checkpoint(run).get("config", {}):
        network, config = load_network(run)
        return _Teacher(network, "", [(name,) for name in config.classes])
    task, _, model, crop = load_trained(run)
    if task.name == "heart_rate":
        raise DataError(f"{run} cannot teach: the heart rate comes from the beats")
    return _Teacher(model, task.name, list(task.outputs.values()), crop)


class TeacherOutputs(NamedTuple):
    sets: Tensor
    """(sets, classes): which of the student's classes each prediction is about."""
    log_odds: Tensor
    """(examples, sets)"""
    values: dict[str, Tensor]
    """By benchmark task, in its units."""


class Ensemble:
    def __init__(self, runs: Sequence[Path], *, students_teach_pressure: bool = False) -> None:
        self._students_teach_pressure = students_teach_pressure
        self._teachers = [_load_teacher(run) for run in runs]
        self.classes: Sequence[str] = RHYTHMS
        """The student's: thirteen if any teacher has them."""
        if any(len(teacher.outputs) == len(THIRTEEN) for teacher in self._teachers):
            self.classes = THIRTEEN
        self.ids = [
            hashlib.sha256((run / CHECKPOINT).read_bytes()).hexdigest()[:16] for run in runs
        ]

    def _log_odds(self, teacher: _Teacher, outputs: Tensor) -> dict[_Set, Tensor]:
        """Outputs that mean the same to the student are added up, and those it lacks dropped."""
        class_sets = [members(names, self.classes) for names in teacher.outputs]
        found = {}
        for class_set in filter(any, dict.fromkeys(class_sets)):
            same = torch.tensor([each == class_set for each in class_sets], device=outputs.device)
            if teacher.task:
                found[class_set] = outputs.sigmoid()[:, same].sum(1).logit(1e-4)
            else:
                found[class_set] = log_odds(outputs, same[None])[:, 0]
        return found

    @torch.no_grad()
    def outputs(self, group: Group) -> TeacherOutputs:
        by_set: dict[_Set, list[Tensor]] = defaultdict(list)
        values: dict[str, list[Tensor]] = defaultdict(list)
        device = group.waveforms.device
        for teacher in self._teachers:
            teacher.network.to(device)
            if self._students_teach_pressure and isinstance(teacher.network, Student):
                scaled = teacher.network(*group.inputs).estimates[:, : len(PRESSURES)].float()
                typical_mmhg = scaled.new_tensor(TYPICAL_PRESSURE_MMHG)
                values["pressure"].append(typical_mmhg + PRESSURE_UNIT_MMHG * scaled)
            if teacher.task in ("pressure", "respiratory_rate"):
                values[teacher.task].append(teacher(group))
            else:
                for class_set, prediction in self._log_odds(teacher, teacher(group)).items():
                    by_set[class_set].append(prediction)
        means = [torch.stack(each).mean(0)[:, None] for each in by_set.values()]
        return TeacherOutputs(
            torch.tensor(list(by_set), dtype=torch.bool, device=device).view(-1, len(self.classes)),
            torch.cat([group.waveforms.new_empty(len(group.waveforms), 0), *means], 1),
            {task: torch.stack(each).mean(0) for task, each in values.items()},
        )


def with_gaps_filled(group: Group, taught: TeacherOutputs) -> list[Tensor]:
    """The group's targets, with the teachers' values where a readable example has no label."""
    quality, pressures, rhythms, breaths_bpm = group.targets
    if (taught_mmhg := taught.values.get("pressure")) is not None:
        scaled = (taught_mmhg - taught_mmhg.new_tensor(TYPICAL_PRESSURE_MMHG)) / PRESSURE_UNIT_MMHG
        pressures = torch.where(pressures.isnan() & group.readable[:, None], scaled, pressures)
    long_enough = quality.shape[1] >= SHORTEST_BREATHING_S
    if long_enough and (taught_bpm := taught.values.get("respiratory_rate")) is not None:
        missing = breaths_bpm.isnan() & group.readable
        breaths_bpm = torch.where(missing, taught_bpm[:, 0], breaths_bpm)
    return [quality, pressures, rhythms, breaths_bpm]
