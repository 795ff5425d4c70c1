"""The `ppg` command line."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ppg_app import demo as demo_recording
from ppg_app.analysis import Format, report
from ppg_sdk import PpgError, Stream, command
from ppg_sdk.errors import needs_extra
from ppg_signals.files import RecordingError, open_recording

app = command.new_app("Vital signs from a photoplethysmogram (PPG).")

FormatOption = Annotated[
    Format, typer.Option("--format", help="A summary, or every reading as JSON lines or CSV.")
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


@app.command()
def analyze(
    file: Annotated[Path, typer.Argument(help="A WFDB record, or CSV or other delimited text.")],
    rate: Annotated[
        float | None, typer.Option(metavar="HZ", help="The sample rate, if the file lacks it.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The PPG's column, by name or from 1.")
    ] = None,
    output: FormatOption = "table",
    plot: PlotOption = None,
    polarity: PolarityOption = "auto",
    model: ModelOption = None,
) -> None:
    """Analyse a saved recording."""
    try:
        with needs_extra("files", f"reading {file.name}"):
            source = open_recording(file, column=column, rate_hz=rate)
        stream = Stream(source.rate_hz, polarity=polarity, model=model)
        command.note(f"Column {source.column!r} at {source.rate_hz:.5g} Hz, {source.rate_origin}.")
        report(file.name, source, stream, output, plot)
    except RecordingError as error:
        raise PpgError(f"{file}: {error}") from error


@app.command()
def demo(output: FormatOption = "table", plot: PlotOption = None) -> None:
    """Analyse a simulated recording: sinus rhythm, then AF, then no finger."""
    source = demo_recording.source()
    command.note(demo_recording.DESCRIPTION)
    report("Simulated recording", source, Stream(source.rate_hz), output, plot)


def main() -> None:
    command.run(app)
