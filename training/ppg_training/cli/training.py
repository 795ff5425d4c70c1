"""The commands that train the student and its teachers."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import ppg_command
from ppg_sdk.errors import needs_extra
from ppg_training.cli.options import ConfigOption, DataOption, RunOption, WorkersOption
from ppg_training.engine.config import DISTIL, STUDENT, TEACHER, TRACKER, read
from ppg_training.errors import DataError
from ppg_training.student.config import Config
from ppg_training.tracker.config import Config as TrackerConfig


def show_training(steps: Iterator[tuple[int, dict[str, float]]], total: int) -> None:
    with ppg_command.progress_bar() as progress:
        task = progress.add_task("Training", total=total)
        for done, losses in steps:
            progress.update(task, completed=done)
            if done % 500 == 0:
                shown = ", ".join(f"{name} {loss:.3f}" for name, loss in losses.items())
                ppg_command.note(f"Step {done}: {shown}")


def _train(
    data: Path,
    out: Path,
    settings: Config,
    workers: int,
    teachers: list[Path],
    start_from: Path | None = None,
) -> None:
    with needs_extra("train", "training"):
        from ppg_training.student.distillation import Ensemble
        from ppg_training.student.examples.batches import Corpus
        from ppg_training.student.training import train

    if teachers and "teachers" not in settings.loss_weights:
        raise DataError("the config needs a weight for `teachers` under loss_weights")
    ensemble = Ensemble(teachers) if teachers else None
    ppg_command.note("Reading the recordings.")
    corpus = Corpus.load(data, settings)
    steps = train(corpus, settings, out, workers=workers, teachers=ensemble, start_from=start_from)
    show_training(steps, settings.steps)
    ppg_command.note(f"The checkpoint is in {out}.")


def student(
    data: DataOption,
    out: RunOption = Path("runs/student"),
    config: ConfigOption = STUDENT,
    workers: WorkersOption = 1,
) -> None:
    """Train a student on labels alone. Run it again to resume."""
    _train(data, out, replace(read(Config, config), network="student"), workers, [])


def teacher(
    data: DataOption,
    out: RunOption = Path("runs/teacher"),
    config: ConfigOption = TEACHER,
    workers: WorkersOption = 1,
) -> None:
    """Train a rhythm teacher on whole waveforms. Run it again to resume."""
    _train(data, out, replace(read(Config, config), network="teacher"), workers, [])


def distil(
    teachers: Annotated[
        list[Path], typer.Argument(help="Runs of `teacher`, `student` or `benchmark`.")
    ],
    data: DataOption,
    out: RunOption = Path("runs/distilled"),
    config: ConfigOption = DISTIL,
    workers: WorkersOption = 1,
    start_from: Annotated[
        Path | None,
        typer.Option(metavar="RUN", help="A trained student, to go on from its weights."),
    ] = None,
) -> None:
    """Train a student on labels and on its teachers' outputs. Run it again to resume."""
    _train(
        data, out, replace(read(Config, config), network="student"), workers, teachers, start_from
    )


def cross_validate(
    data: DataOption,
    out: RunOption = Path("runs/folds"),
    config: ConfigOption = STUDENT,
    workers: WorkersOption = 1,
    folds: Annotated[int, typer.Option(min=2, max=10)] = 4,
) -> None:
    """Train a student without each fold of the rhythm patients, and score it on that fold."""
    with needs_extra("train", "training"):
        from ppg_training.evaluation import cross_validation

    settings = replace(read(Config, config), validation_trains=["liu2022"])
    runs = [out / str(fold) for fold in range(folds)]
    for run, names in zip(runs, cross_validation.folds(folds), strict=True):
        _train(data, run, replace(settings, held_out=names), workers, [])
    print(cross_validation.table(data, runs))


def tracker(
    data: DataOption,
    out: RunOption = Path("runs/tracker"),
    config: ConfigOption = TRACKER,
    workers: WorkersOption = 1,
) -> None:
    """Train the rate tracker. Run it again to resume."""
    with needs_extra("train", "training"):
        from ppg_training.tracker.batches import read_scenes
        from ppg_training.tracker.training import train

    settings = read(TrackerConfig, config)
    ppg_command.note("Reading the recordings.")
    steps = train(read_scenes(data, settings), settings, out, workers=workers)
    show_training(steps, settings.steps)
    ppg_command.note(f"The checkpoint is in {out}.")
