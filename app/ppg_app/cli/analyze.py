"""`ppg analyze` and `ppg demo`: a saved recording, in the form that was asked for."""

import math
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

import ppg_command
from ppg_app import demo as demo_recording
from ppg_app.cli import cuffs
from ppg_app.cli.cuffs import TimedCuff
from ppg_app.cli.inputs import errors_naming, opened
from ppg_app.cli.options import (
    AccelerationOption,
    ColumnOption,
    FileRateOption,
    Format,
    FormatOption,
    ModelOption,
    PlotOption,
    PolarityOption,
)
from ppg_app.terminal import lines, tables
from ppg_app.terminal.notices import with_notices
from ppg_app.terminal.summary import Summary
from ppg_app.wording import clock
from ppg_bridge import Update
from ppg_bridge.recordings import Replay, is_recording
from ppg_sdk import CalibrationError, PpgError, Reading, Stream
from ppg_sdk.errors import needs_extra
from ppg_signals.files import RecordingError, Source, pieces_with_acceleration

_PUSH_S = 10  # the summary sees the waveform once a push, so a push must not be long


class Step(NamedTuple):
    """Some readings, and how far through the recording they are."""

    readings: Sequence[Reading]
    origin: Stream | Update
    """What gave them. Either kind has the polarity and the waveform."""
    share_read: float


def analyze(
    file: Annotated[
        Path,
        typer.Argument(help="Delimited text, WFDB, EDF, .npy, .mat, .vital or a --record file."),
    ],
    rate: FileRateOption = None,
    column: ColumnOption = None,
    acceleration: AccelerationOption = None,
    output: FormatOption = "table",
    plot: PlotOption = None,
    polarity: PolarityOption = "auto",
    model: ModelOption = None,
    cuff: Annotated[
        list[str] | None,
        typer.Option(metavar="M:SS=128/82", help="A cuff reading and its time. Repeat it."),
    ] = None,
) -> None:
    """Analyse a saved recording."""
    timed_cuffs = [cuffs.parse_timed(text) for text in cuff or ()]
    if is_recording(file):
        if timed_cuffs:
            raise PpgError("--cuff is for sample files: this replays the readings given live")
        if acceleration not in (None, "none"):
            raise PpgError("--acceleration is for sample files: this recording holds one channel")
        options = {"rate_hz": rate, "column": column, "polarity": polarity, "model": model}
        given = {name: value for name, value in options.items() if value not in (None, "auto")}
        replay = Replay(file, **given)
        with errors_naming(file):
            show(file.name, _through_replay(replay), replay.settings.rhythm_classes, output, plot)
        return
    with opened(file, column, rate, acceleration) as source:
        stream = Stream(source.rate_hz, polarity=polarity, model=model)
        steps = through_stream(source, stream, timed_cuffs)
        show(file.name, steps, stream.rhythm_classes, output, plot)


def demo(output: FormatOption = "table", plot: PlotOption = None) -> None:
    """Analyse a simulated recording: sinus rhythm, then AF, then no finger."""
    source = demo_recording.source()
    stream = Stream(source.rate_hz)
    ppg_command.note(demo_recording.DESCRIPTION)
    show("Simulated recording", through_stream(source, stream), stream.rhythm_classes, output, plot)


def _through_replay(replay: Replay) -> Iterator[Step]:
    for update in with_notices(replay):
        yield Step([update.reading], update, replay.share_read)


def _calibrate(stream: Stream, cuff: TimedCuff) -> None:
    try:
        stream.calibrate_blood_pressure(*cuff.pressures_mmhg)
    except CalibrationError:
        ppg_command.note(f"The cuff reading at {clock(cuff.time_s)} is unused: no usable pulse.")


def through_stream(
    source: Source, stream: Stream, timed_cuffs: Iterable[TimedCuff] = ()
) -> Iterator[Step]:
    """Push the whole source, and stop at the time of each cuff reading to calibrate."""
    push_size = round(_PUSH_S * source.rate_hz)
    waiting = deque(sorted(timed_cuffs))
    pushed = 0

    def samples_until_cuff() -> float:
        return math.ceil(waiting[0].time_s * source.rate_hz) - pushed if waiting else math.inf

    for samples, acceleration_g, share_read in pieces_with_acceleration(source):
        start = 0
        while start < len(samples):
            end = start + int(min(push_size, len(samples) - start, samples_until_cuff()))
            rows = None if acceleration_g is None else acceleration_g[start:end]
            yield Step(stream.push(samples[start:end], acceleration_g=rows), stream, share_read)
            start, pushed = end, pushed + end - start
            while samples_until_cuff() == 0:
                _calibrate(stream, waiting.popleft())
    for cuff in waiting:
        ppg_command.note(f"The cuff reading at {clock(cuff.time_s)} is unused: it is past the end.")
    yield Step(stream.flush(), stream, 1)


def show(
    title: str, steps: Iterable[Step], rhythms: Sequence[str], output: Format, plot: Path | None
) -> None:
    if plot is not None:
        with needs_extra("plot", "--plot"):
            from ppg_app.terminal import plots
        plots.check_destination(plot)

    summary = Summary()
    write = lines.writer(output, rhythms) if output != "table" else None
    lines_on_screen = write is not None and sys.stdout.isatty()
    with ppg_command.progress_bar() as bar:
        task = bar.add_task("Analysing", total=1, visible=not lines_on_screen)
        for readings, origin, share_read in steps:
            alarms = summary.add(readings, origin)
            bar.update(task, completed=share_read)
            if write and isinstance(origin, Update):
                write(origin.to_dict())
            elif write:
                for reading, some in zip(readings, alarms, strict=True):
                    write(reading.to_dict() | {"alarms": [alarm.to_dict() for alarm in some]})
    if summary.seconds == 0:
        raise RecordingError("it holds less than one second of samples")
    ppg_command.note(tables.describe_polarity(summary))
    if output == "table":
        tables.show(title, summary)
    if plot is not None:
        plots.draw(title, summary, plot)
