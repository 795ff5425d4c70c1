"""The options that several `ppg` commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ppg_bridge.decoders import WIRED
from ppg_sdk import SettingError

PROTOCOL_HELP = f"One of {', '.join(WIRED)}."


def parse_curve(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in text.strip("()[] ").split(",")]
    except ValueError as error:
        raise SettingError(
            f"--spo2-curve is three numbers, as in 0,-25,110, not {text!r}"
        ) from error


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
    float | None, typer.Option(metavar="HZ", help="The sample rate, in place of the file's own.")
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
RedOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The red light's column.", show_default="found by name"),
]
CurveOption = Annotated[
    str | None,
    typer.Option(metavar="A,B,C", help="The sensor's curve, for SpO2 = A R^2 + B R + C."),
]
LowRateOption = Annotated[
    float | None, typer.Option(metavar="BPM", help="The alarm's limit.", show_default="50")
]
HighRateOption = Annotated[
    float | None, typer.Option(metavar="BPM", help="The alarm's limit.", show_default="120")
]
PauseOption = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="The alarm's limit.", show_default="3")
]
LowSpo2Option = Annotated[
    float | None, typer.Option(metavar="PERCENT", help="The alarm's limit.", show_default="90")
]
DelimiterOption = Annotated[
    str | None, typer.Option(metavar="CHARACTER", help="What parts the cells; or tab, or space.")
]
DecimalOption = Annotated[str | None, typer.Option(metavar=".|,", help="The decimal mark.")]
CuffOption = Annotated[
    list[str] | None,
    typer.Option(metavar="M:SS=128/82", help="A cuff reading and its time. Repeat it."),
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


def given(**options: Any) -> dict[str, Any]:
    """Those that the user has set."""
    return {name: value for name, value in options.items() if value not in (None, "auto")}
