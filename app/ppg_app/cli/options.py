"""The options that several `ppg` commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ppg_bridge.decoders import PROTOCOLS

PROTOCOL_HELP = f"One of {', '.join(PROTOCOLS)}."

Format = Literal["table", "jsonl", "csv"]
FormatOption = Annotated[
    Format, typer.Option("--format", help="For people, or every reading as JSON lines or CSV.")
]
PlotOption = Annotated[
    Path | None, typer.Option(metavar="FILE.png", help="Also draw the vital signs over time.")
]
PolarityOption = Annotated[
    Literal["auto", "upright", "inverted"],
    typer.Option(help="Upright if the signal rises with each beat."),
]
ModelOption = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="A bundle in place of the shipped one.")
]
FileRateOption = Annotated[
    float | None, typer.Option(metavar="HZ", help="The sample rate, if the file lacks it.")
]
ColumnOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The PPG's column, by name or from 1.")
]
AccelerationOption = Annotated[
    str | None,
    typer.Option(
        metavar="X,Y,Z",
        help="The accelerometer's columns, then g, mg or m/s2 if nothing tells the unit; or none.",
        show_default="found by name",
    ),
]
BaudOption = Annotated[int | None, typer.Option(help="In place of the usual baud rates.")]

ArchiveOption = Annotated[
    Path, typer.Option(envvar="PPG_ARCHIVE", metavar="FILE", help="The SQLite archive.")
]
DEFAULT_ARCHIVE = Path(typer.get_app_dir("ppg-sdk", roaming=False)) / "archive.sqlite"
UNetOption = Annotated[
    Path | None, typer.Option(metavar="FILE.onnx", help="From `ppg-export unet`, to add masks.")
]
NotesOption = Annotated[
    Path | None, typer.Option(metavar="FILE.toml", help="Guideline notes of your own.")
]
LlmUrlOption = Annotated[
    str | None,
    typer.Option(
        envvar="PPG_LLM_URL",
        metavar="URL",
        help="An OpenAI-compatible endpoint to write the narrative. Any key is in PPG_LLM_KEY.",
    ),
]
LlmModelOption = Annotated[
    str, typer.Option(envvar="PPG_LLM_MODEL", metavar="NAME", help="The model at that endpoint.")
]
LlmTimeoutOption = Annotated[
    float, typer.Option(metavar="SECONDS", min=0.1, max=3600, help="How long to wait for it.")
]
