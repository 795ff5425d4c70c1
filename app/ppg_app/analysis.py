"""A recording through a stream, and out in the form that was asked for."""

import math
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import ppg_command
from ppg_app import lines, tables
from ppg_app.cuffs import TimedCuff
from ppg_app.summary import Summary
from ppg_bridge import Update
from ppg_sdk import CalibrationError, Reading, Stream
from ppg_sdk.errors import needs_extra
from ppg_signals.files import RecordingError, Source

Format = Literal["table", "jsonl", "csv"]

_PUSH_S = 10  # short enough for the summary to see the waveform now and then


class Progress(NamedTuple):
    readings: Sequence[Reading]
    origin: Stream | Update
    share_read: float


def _calibrate(stream: Stream, cuff: TimedCuff) -> None:
    try:
        stream.calibrate_blood_pressure(*cuff.pressures_mmhg)
    except CalibrationError:
        ppg_command.note(
            f"The cuff reading at {tables.clock(cuff.time_s)} is unused: no usable pulse."
        )


def through_stream(
    source: Source, stream: Stream, cuffs: Iterable[TimedCuff] = ()
) -> Iterator[Progress]:
    step, waiting, pushed = round(_PUSH_S * source.rate_hz), deque(sorted(cuffs)), 0

    def until_cuff() -> float:
        return math.ceil(waiting[0].time_s * source.rate_hz) - pushed if waiting else math.inf

    for samples, share_read in source.pieces():
        while len(samples):
            count = int(min(step, len(samples), until_cuff()))
            yield Progress(stream.push(samples[:count]), stream, share_read)
            samples, pushed = samples[count:], pushed + count
            while until_cuff() == 0:
                _calibrate(stream, waiting.popleft())
    for cuff in waiting:
        ppg_command.note(
            f"The cuff reading at {tables.clock(cuff.time_s)} is unused: it is past the end."
        )
    yield Progress(stream.flush(), stream, 1)


def report(
    title: str, steps: Iterable[Progress], rhythms: Sequence[str], output: Format, plot: Path | None
) -> None:
    if plot is not None:
        with needs_extra("plot", "--plot"):
            from ppg_app import plots
        plots.check_destination(plot)

    summary = Summary()
    write = lines.writer(output, rhythms) if output != "table" else None
    with ppg_command.progress_bar() as bar:
        task = bar.add_task("Analysing", total=1, visible=not (write and sys.stdout.isatty()))
        for readings, origin, share_read in steps:
            summary.add(readings, origin)
            bar.update(task, completed=share_read)
            if write:
                for each in [origin] if isinstance(origin, Update) else readings:
                    write(each.to_dict())
    if summary.seconds == 0:
        raise RecordingError("it holds less than one second of samples")
    ppg_command.note(tables.describe_polarity(summary))
    if output == "table":
        tables.show(title, summary)
    if plot is not None:
        plots.draw(title, summary, plot)
