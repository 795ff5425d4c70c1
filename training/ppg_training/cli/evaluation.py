"""The commands that measure a model."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import ppg_command
from ppg_sdk.errors import needs_extra
from ppg_training.cli.options import (
    AccelerationOption,
    ColumnOption,
    DataOption,
    RateOption,
    SplitOption,
)
from ppg_training.errors import DataError


def _evaluate_folder(folder: Path, split: str | None, model: Path | None, **options: Any) -> None:
    with needs_extra("train", "evaluation"):
        from ppg_training.data.datasets.labelled import read_labels
        from ppg_training.evaluation import labelled, tables

    labels = read_labels(folder)
    split, by_file = labelled.choose(labels, split)
    if labels.unknown_columns:
        ppg_command.note(f"These columns are not scored: {', '.join(labels.unknown_columns)}.")
    judged = []
    with ppg_command.progress_bar() as progress:
        for file, rows in progress.track(by_file.items(), description="Evaluating"):
            judged += labelled.judge(file, rows, model, **options)
    which = "all rows" if split == "all" else f"the {split} split"
    print(f"Accuracy on {which} of {folder.resolve().name}\n")
    print(tables.of_metrics(labelled.metrics(judged)))


def evaluate(
    data: Annotated[
        Path,
        typer.Option(
            envvar="PPG_DATA",
            exists=True,
            file_okay=False,
            help="The public recordings' folder, or any folder with a labels.csv.",
        ),
    ],
    split: Annotated[
        Literal["validation", "test", "train", "all"] | None,
        typer.Option(help="Make choices on validation alone.", show_default="validation"),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="A bundle in place of the shipped one.")
    ] = None,
    table: Annotated[
        Literal["main", "sensors", "subgroups"],
        typer.Option(help="Every measure; some under a poor sensor; or some by age and sex."),
    ] = "main",
    rate: RateOption = None,
    column: ColumnOption = None,
    acceleration: AccelerationOption = None,
) -> None:
    """Print the accuracy tables, measured through Stream, or those of a labelled folder."""
    with needs_extra("train", "evaluation"):
        from ppg_training.evaluation import tables
        from ppg_training.evaluation.streams import StreamEvaluation

    if (data / "labels.csv").is_file():
        if table != "main":
            raise DataError(f"--table {table} is for the public recordings, and not for {data}")
        _evaluate_folder(data, split, model, rate_hz=rate, column=column, acceleration=acceleration)
        return
    if not (data / "bidmc").is_dir():
        raise DataError(
            f"{data} has no labels.csv, nor the recordings that `ppg-train data fetch` gets"
        )
    if split == "train" or split == "all" or rate or column or acceleration:
        raise DataError(
            "--split train, --split all, --rate, --column and --acceleration are for a labelled "
            f"folder, and {data} has no labels.csv"
        )
    split = split or "validation"
    with ppg_command.progress_bar() as progress:
        progress.add_task(f"Evaluating on the {split} split", total=None)
        if table == "sensors":
            text = tables.by_sensor_fault(partial(StreamEvaluation, data, split, model))
        elif table == "subgroups":
            text = tables.by_subgroup(StreamEvaluation(data, split, model))
        else:
            text = tables.by_topic(StreamEvaluation(data, split, model))
    print(f"Accuracy on the {split} split\n\n{text}")


def compare(
    networks: Annotated[
        list[str], typer.Argument(help="Bundles, runs, or runs joined by + into an ensemble.")
    ],
    data: DataOption,
    split: SplitOption = "validation",
) -> None:
    """Print a table of networks alone, on whole windows, with nothing withheld."""
    with needs_extra("train", "evaluation"):
        from ppg_training.evaluation import tables
        from ppg_training.evaluation.window_sets import WindowSets, load_model

    models = {name: load_model(name) for name in networks}
    windows = WindowSets.read(data, split)
    print(tables.by_network({name: windows.metrics(model) for name, model in models.items()}))
