"""The student's training, as a job for the loop."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import torch

from ppg_training import loop
from ppg_training.config import Config
from ppg_training.datasets import RHYTHMS
from ppg_training.errors import DataError
from ppg_training.examples.batches import Batches, Corpus, Group
from ppg_training.losses import example_losses, mean_losses
from ppg_training.student import Student

_STEPS_PER_CHECKPOINT = 250
_FREEZE_FROM = 0.7


def load_student(run: Path) -> tuple[Student, Config]:
    checkpoint, student = loop.read_checkpoint(run), Student(len(RHYTHMS))
    try:
        student.load_state_dict(checkpoint["model"])
        return student.eval(), Config(**checkpoint["config"])
    except (KeyError, RuntimeError, TypeError) as error:
        raise DataError(f"{run} is no run of this release's `ppg-train student`") from error


def train(
    corpus: Corpus, config: Config, run: Path, *, workers: int = 1
) -> Iterator[tuple[int, dict[str, float]]]:
    torch.manual_seed(config.seed)
    student = Student(len(RHYTHMS))
    optimiser = torch.optim.AdamW(student.parameters(), weight_decay=config.weight_decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, config.learning_rate, config.steps, pct_start=0.05, cycle_momentum=False
    )

    def losses(model: torch.nn.Module, groups: list[Group], step: int) -> loop.Losses:
        # Clips and windows have different statistics, so the last steps train on the shared ones.
        student.trunk.train(step < _FREEZE_FROM * config.steps)
        means = mean_losses([example_losses(model(*inputs), targets) for inputs, targets in groups])
        weighted = [config.loss_weights[task] * loss for task, loss in means.items()]
        return means | {"total": torch.stack(weighted).sum()}

    job = loop.Job(
        asdict(config),
        config.seed,
        config.steps,
        student,
        optimiser,
        Batches(corpus, config),
        losses,
        schedule,
        gradient_limit=2.0,
        save_every=_STEPS_PER_CHECKPOINT,
    )
    return loop.run_job(job, run, workers)
