"""The commands that measure a model."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

import ppg_command
from ppg_sdk.errors import needs_extra
from ppg_training.cli.options import DataOption, SplitOption


def evaluate(
    data: DataOption,
    split: SplitOption = "validation",
    model: Annotated[
        Path | None, typer.Option(help="A bundle in place of the shipped one.")
    ] = None,
    table: Annotated[
        Literal["main", "sensors", "subgroups"],
        typer.Option(help="Every measure; some under a poor sensor; or some by age and sex."),
    ] = "main",
) -> None:
    """Print the accuracy tables, measured through Stream, with NeuroKit2 beside it."""
    with needs_extra("train", "evaluation"):
        from ppg_training.evaluation import tables
        from ppg_training.evaluation.streams import StreamEvaluation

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
