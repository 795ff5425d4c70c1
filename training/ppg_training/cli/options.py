"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

DataOption = Annotated[
    Path,
    typer.Option(envvar="PPG_DATA", exists=True, file_okay=False, help="The recordings' folder."),
]


RunOption = Annotated[Path, typer.Option(help="The run's folder.")]
ConfigOption = Annotated[Path, typer.Option(show_default="the shipped model's")]
WorkersOption = Annotated[int, typer.Option(min=0, help="Processes that make examples.")]
SplitOption = Annotated[
    Literal["validation", "test"], typer.Option(help="Make choices on validation alone.")
]

_FOR_A_FOLDER = "For a labelled folder, as in `ppg analyze`."
RateOption = Annotated[float | None, typer.Option(metavar="HZ", help=_FOR_A_FOLDER)]
ColumnOption = Annotated[str | None, typer.Option(metavar="NAME", help=_FOR_A_FOLDER)]
AccelerationOption = Annotated[str | None, typer.Option(metavar="X,Y,Z", help=_FOR_A_FOLDER)]
