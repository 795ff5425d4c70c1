"""A recording through a stream, and out in the form that was asked for."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ppg_app import lines, tables
from ppg_app.summary import Summary
from ppg_bridge import Update
from ppg_sdk import Reading, Stream, command
from ppg_sdk.errors import needs_extra
from ppg_signals.files import RecordingError, Source

Format = Literal["table", "jsonl", "csv"]

_PUSH_S = 10  # short enough for the summary to see the waveform now and then


class Progress(NamedTuple):
    readings: Sequence[Reading]
    origin: Stream | Update
    share_read: float


def through_stream(source: Source, stream: Stream) -> Iterator[Progress]:
    step = round(_PUSH_S * source.rate_hz)
    for samples, share_read in source.pieces():
        for first in range(0, len(samples), step):
            yield Progress(stream.push(samples[first : first + step]), stream, share_read)


def report(
    title: str, steps: Iterable[Progress], rhythms: Sequence[str], output: Format, plot: Path | None
) -> None:
    if plot is not None:
        with needs_extra("plot", "--plot"):
            from ppg_app import plots
        plots.check_destination(plot)

    summary = Summary()
    write = lines.writer(output, rhythms) if output != "table" else None
    with command.progress_bar() as bar:
        task = bar.add_task("Analysing", total=1, visible=not (write and sys.stdout.isatty()))
        for readings, origin, share_read in steps:
            summary.add(readings, origin)
            bar.update(task, completed=share_read)
            if write:
                for each in [origin] if isinstance(origin, Update) else readings:
                    write(each.to_dict())
    if summary.seconds == 0:
        raise RecordingError("it holds less than one second of samples")
    command.note(tables.describe_polarity(summary))
    if output == "table":
        tables.show(title, summary)
    if plot is not None:
        plots.draw(title, summary, plot)
