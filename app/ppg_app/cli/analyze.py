"""`ppg analyze` and `ppg demo`: saved recordings, in the form that was asked for."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import ppg_command
from ppg_analysis.steps import Options, steps_of
from ppg_app import demo as demo_recording
from ppg_app import typed
from ppg_app.cli.inputs import name_of, opened
from ppg_app.cli.options import (
    AccelerationOption,
    ColumnOption,
    CuffOption,
    CurveOption,
    DecimalOption,
    DelimiterOption,
    FileRateOption,
    Format,
    FormatOption,
    HighRateOption,
    LowRateOption,
    LowSpo2Option,
    ModelOption,
    PauseOption,
    PlotOption,
    PolarityOption,
    RedOption,
    given,
    parse_curve,
)
from ppg_app.terminal import lines, tables
from ppg_app.terminal.notices import Notices
from ppg_app.terminal.summary import Summary
from ppg_bridge import Replay, Update
from ppg_sdk import Alarms, SettingError
from ppg_sdk.errors import needs_extra
from ppg_signals.files import RecordingError, Source


def analyze(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Text, WFDB, EDF, BIDS, Parquet, .npy, .mat, .vital or a --record file; - is "
            "standard input.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write each file's readings, and a summary of all."),
    ] = None,
    rate: FileRateOption = None,
    column: ColumnOption = None,
    red: RedOption = None,
    acceleration: AccelerationOption = None,
    delimiter: DelimiterOption = None,
    decimal: DecimalOption = None,
    output: FormatOption = "table",
    plot: PlotOption = None,
    polarity: PolarityOption = "auto",
    model: ModelOption = None,
    spo2_curve: CurveOption = None,
    cuff: CuffOption = None,
    low_bpm: LowRateOption = None,
    high_bpm: HighRateOption = None,
    pause: PauseOption = None,
    low_spo2: LowSpo2Option = None,
) -> None:
    """Analyse saved recordings."""
    limits = given(low_bpm=low_bpm, high_bpm=high_bpm, pause_s=pause, low_spo2_percent=low_spo2)
    options = Options(
        *(rate, column, red, acceleration, delimiter, decimal),
        *(polarity, model, parse_curve(spo2_curve)),
        cuffs=[typed.timed_cuff(text) for text in cuff or ()],
        limits=limits,
    )
    Alarms(**limits)  # this checks them
    if out is None and len(files) > 1:
        raise SettingError("several files need --out FOLDER")
    if out is None:
        with opened(files[0], options) as recording:
            show(name_of(files[0]), recording, options, output, plot)
        return
    if plot or (cuff and len(files) > 1):
        raise SettingError("--plot is not for --out, and --cuff is for one file")
    from ppg_app.cli import batch

    batch.run(files, out, options, "jsonl" if output == "jsonl" else "csv")


def demo(output: FormatOption = "table", plot: PlotOption = None) -> None:
    """Analyse a simulated recording: sinus rhythm, then AF, then no finger."""
    ppg_command.note(demo_recording.DESCRIPTION)
    show("Simulated recording", demo_recording.source(), Options(), output, plot)


def show(
    title: str, recording: Source | Replay, options: Options, output: Format, plot: Path | None
) -> None:
    if plot is not None:
        with needs_extra("plot", "--plot"):
            from ppg_app.terminal import plots
        plots.check_destination(plot)

    summary, notices = Summary(), Notices()
    started = recording.started if isinstance(recording, Source) else None
    write = None if output == "table" else lines.writer(output, options.rhythm_classes)
    lines_on_screen = write is not None and sys.stdout.isatty()
    with ppg_command.progress_bar() as bar:
        task, shown = bar.add_task("Analysing", total=1, visible=not lines_on_screen), 0.0
        for step in steps_of(recording, options):
            summary.add(step)
            if step.share_read > shown:
                bar.update(task, completed=(shown := step.share_read))
            if isinstance(step.origin, Update):
                notices.tell(step.origin)
            if write:
                for record in lines.records(step, started):
                    write(record)
    if summary.seconds == 0:
        raise RecordingError("it holds less than one second of samples")
    ppg_command.note(tables.describe_polarity(summary))
    if output == "table":
        tables.show(title, summary)
    if plot is not None:
        plots.draw(title, summary, plot)
