"""The training loop, and the checkpoint that it resumes from."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from ppg_training.config import Config
from ppg_training.datasets import RHYTHMS
from ppg_training.errors import DataError
from ppg_training.examples.batches import Batches, Corpus
from ppg_training.losses import example_losses, mean_losses
from ppg_training.student import Student

_CHECKPOINT = "checkpoint.pt"
_STEPS_PER_CHECKPOINT = 250
_FREEZE_FROM = 0.7


def _read_checkpoint(run: Path) -> dict[str, Any]:
    try:
        return dict(torch.load(run / _CHECKPOINT, weights_only=True))
    except (OSError, RuntimeError, EOFError, UnpicklingError) as error:
        raise DataError(
            f"{run} holds no readable checkpoint; `ppg-train student` makes one"
        ) from error


def load_student(run: Path) -> tuple[Student, Config]:
    checkpoint = _read_checkpoint(run)
    student = Student(len(RHYTHMS))
    student.load_state_dict(checkpoint["student"])
    return student.eval(), Config(**checkpoint["config"])


def train(
    corpus: Corpus, config: Config, run: Path, *, workers: int = 1
) -> Iterator[tuple[int, dict[str, float]]]:
    """Train into the folder `run`, yielding the count of steps done and each step's losses."""
    torch.manual_seed(config.seed)
    student = Student(len(RHYTHMS))
    optimiser = torch.optim.AdamW(student.parameters(), weight_decay=config.weight_decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, config.learning_rate, config.steps, pct_start=0.05, cycle_momentum=False
    )
    parts: dict[str, Any] = {"student": student, "optimiser": optimiser, "schedule": schedule}
    if (run / _CHECKPOINT).exists():
        checkpoint = _read_checkpoint(run)
        if checkpoint["config"] != asdict(config):
            raise DataError(f"{run} was trained with another config: name a new folder")
        for name, part in parts.items():
            part.load_state_dict(checkpoint[name])
    run.mkdir(parents=True, exist_ok=True)

    steps = range(schedule.last_epoch, config.steps)
    loader = torch.utils.data.DataLoader(
        Batches(corpus, config), batch_size=None, sampler=steps, num_workers=workers
    )
    for done, groups in enumerate(loader, steps.start + 1):
        torch.manual_seed(config.seed + done)  # dropout, the same whether resumed or not
        # Clips and windows have different statistics, so the last steps train on the shared ones.
        student.trunk.train(done < _FREEZE_FROM * config.steps)
        losses = mean_losses(
            [example_losses(student(*inputs), targets) for inputs, targets in groups]
        )
        optimiser.zero_grad()
        weighted = [config.loss_weights[task] * loss for task, loss in losses.items()]
        torch.autograd.backward(torch.stack(weighted).sum())
        torch.nn.utils.clip_grad_norm_(student.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        if done % _STEPS_PER_CHECKPOINT == 0 or done == config.steps:
            states = {name: part.state_dict() for name, part in parts.items()}
            torch.save(states | {"config": asdict(config)}, run / "checkpoint.tmp")
            (run / "checkpoint.tmp").replace(run / _CHECKPOINT)
        yield done, {task: loss.item() for task, loss in losses.items()}
