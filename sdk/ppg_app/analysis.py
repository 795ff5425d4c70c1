"""A recording through a stream, and out in the form that was asked for."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from ppg_app import lines, tables
from ppg_app.summary import Summary
from ppg_sdk import Reading, Stream, command
from ppg_sdk.errors import needs_extra
from ppg_signals.files import RecordingError, Source

Format = Literal["table", "jsonl", "csv"]

_PUSH_S = 10  # short enough for the summary to see the waveform now and then


def _readings(source: Source, stream: Stream, summary: Summary, shown: bool) -> Iterator[Reading]:
    step = round(_PUSH_S * source.rate_hz)
    with command.progress_bar() as progress:
        task = progress.add_task("Analysing", total=1, visible=shown)
        for samples, share_read in source.pieces():
            for first in range(0, len(samples), step):
                readings = stream.push(samples[first : first + step])
                summary.add(readings, stream)
                yield from readings
            progress.update(task, completed=share_read)


def report(title: str, source: Source, stream: Stream, output: Format, plot: Path | None) -> None:
    if plot is not None:
        with needs_extra("plot", "--plot"):
            from ppg_app import plots
        plots.check_destination(plot)

    summary = Summary()
    write = lines.writer(output, stream.rhythm_classes) if output != "table" else None
    for reading in _readings(source, stream, summary, shown=not (write and sys.stdout.isatty())):
        if write:
            write(reading.to_dict())
    if summary.seconds == 0:
        raise RecordingError("it holds less than one second of samples")
    command.note(tables.describe_polarity(summary))
    if output == "table":
        tables.show(title, summary)
    if plot is not None:
        plots.draw(title, summary, plot)
