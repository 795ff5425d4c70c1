"""The training of a student or a teacher, as a job for the loop."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import torch
from torch import Tensor, nn

from ppg_training.engine import loop
from ppg_training.errors import DataError
from ppg_training.student import losses
from ppg_training.student.config import Config
from ppg_training.student.distillation import Ensemble, TeacherOutputs, with_gaps_filled
from ppg_training.student.examples.batches import Batches, Corpus, Group
from ppg_training.student.runs import NETWORKS, load_student

_STEPS_PER_CHECKPOINT = 250
_FREEZE_NORMALISATION_FROM = 0.7  # of the steps


def _group_losses(
    model: nn.Module, group: Group, config: Config, taught: TeacherOutputs | None
) -> dict[str, Tensor]:
    if config.network == "teacher":
        return {"rhythm": losses.rhythm(model(group.waveforms).float(), group.targets[2])}
    outputs, readable = model(*group.inputs), group.readable
    if taught is None:
        return losses.example_losses(outputs, group.targets)
    soft = losses.soft(outputs.path_logits[readable], taught.sets, taught.log_odds[readable])
    return losses.example_losses(outputs, with_gaps_filled(group, taught)) | {"teachers": soft}


def train(
    corpus: Corpus,
    config: Config,
    run: Path,
    *,
    workers: int = 1,
    teachers: Ensemble | None = None,
    start_from: Path | None = None,
) -> Iterator[tuple[int, dict[str, float]]]:
    """`start_from` is a student's run, whose weights and normalisation are taken over."""
    if teachers:
        config = replace(config, classes=list(teachers.classes), teachers=teachers.ids)
    torch.manual_seed(config.seed)
    network = NETWORKS[config.network](len(config.classes))
    freeze_from = _FREEZE_NORMALISATION_FROM * config.steps
    if start_from:
        network, earlier = load_student(start_from)
        if earlier.classes != config.classes:
            raise DataError(f"{start_from} has other rhythm classes than the teachers")
        freeze_from = 0
    optimiser = torch.optim.AdamW(
        network.parameters(), weight_decay=config.weight_decay, foreach=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, config.learning_rate, config.steps, pct_start=0.05, cycle_momentum=False
    )

    taught_by_draw: dict[int, list[TeacherOutputs | None]] = {}

    def step_losses(model: nn.Module, groups: list[Group], step: int) -> loop.Losses:
        # Clips and windows have different batch statistics. The last steps use the running ones,
        # as the exported network does.
        network.trunk.train(step < freeze_from)
        if (draw := groups[0].draw) not in taught_by_draw:
            taught_by_draw[draw] = [teachers.outputs(g) if teachers else None for g in groups]
        pairs = zip(groups, taught_by_draw[draw], strict=True)
        means = losses.mean_losses([_group_losses(model, g, config, taught) for g, taught in pairs])
        weighted = [config.loss_weights[task] * loss for task, loss in means.items()]
        return means | {"total": torch.stack(weighted).sum()}

    job = loop.Job(
        asdict(config),
        config.seed,
        config.steps,
        network,
        optimiser,
        Batches(corpus, config),
        step_losses,
        schedule,
        gradient_limit=2.0,
        bfloat16=config.bfloat16,
        save_every=_STEPS_PER_CHECKPOINT,
    )
    return loop.run_job(job, run, workers)
