"""The `bench` command line."""

from datetime import datetime
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

import ppg_command
from ppg_benchmark import comparison, results, workload
from ppg_sdk import SettingError
from ppg_sdk.errors import needs_extra
from ppg_training.evaluation.results import Results, write

app = ppg_command.new_app("Measure what the SDK costs.")

RecordingOption = Annotated[
    Path | None, typer.Option(help="Four minutes or more of PPG; else a simulated pulse.")
]
ColumnOption = Annotated[str | None, typer.Option(help="As for `ppg analyze`.")]
RateOption = Annotated[float | None, typer.Option(help="As for `ppg analyze`.")]


@app.command()
def run(
    target: Annotated[
        Literal["host", "rpi", "cortex-m4"],
        typer.Option(help="This machine, or a board. A board that this is not is emulated."),
    ] = "host",
    recording: RecordingOption = None,
    column: ColumnOption = None,
    rate: RateOption = None,
    also: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Another recording, for a row of its own. Repeat it."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.json", help="A plot goes beside it.", show_default="a new file here"
        ),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Fewer rounds, short files, and no serial ports.")
    ] = False,
) -> None:
    """Print time or instructions, memory and size, and save them as JSON and as a plot."""
    out = out or Path(f"bench-{target}-{datetime.now():%Y%m%d-%H%M%S}.json")
    if out.suffix.lower() != ".json" or not out.parent.is_dir():
        raise SettingError(f"--out must be a .json file in a folder that exists, not {out}")
    with needs_extra("bench", "benchmarking"):
        from ppg_benchmark import plot

        import_module("psutil")
        measure = import_module(f"ppg_benchmark.{target.replace('-', '_')}").measure
        others = tuple(workload.read(each, None, None) for each in also or ())
        signal = workload.read(recording, column, rate)._replace(others=others)
    with ppg_command.progress_bar() as progress, TemporaryDirectory() as scratch:
        progress.add_task(f"Measuring for {target}", total=None)
        found: Results = measure(target, signal, Path(scratch), quick)
    print(f"{results.heading(found)}\n\n{results.table(found)}")
    write(found, out)
    plot.draw(found, out.with_suffix(".png"))
    ppg_command.note(f"The results are in {out}, and the plot in {out.with_suffix('.png')}.")


@app.command()
def compare(
    before: Path,
    after: Path,
    tolerance: Annotated[
        float, typer.Option(metavar="PERCENT", min=0, help="A smaller change is taken as noise.")
    ] = 15,
) -> None:
    """Compare two runs' JSON files. The exit status is 1 if anything got worse."""
    old, new = results.load(before), results.load(after)
    changes = comparison.changes(old, new)
    if old.hardware.get("Processor") != new.hardware.get("Processor"):
        ppg_command.note("The runs are from different processors.")
    print(comparison.table(changes, tolerance / 100))
    raise typer.Exit(any(change.is_regression(tolerance / 100) for change in changes))


@app.command()
def soak(
    days: Annotated[float, typer.Option(min=0, max=3650, help="Of signal, in one stream.")] = 30,
    recording: RecordingOption = None,
    column: ColumnOption = None,
    rate: RateOption = None,
) -> None:
    """Check that memory stays flat and beat times exact, and time `ppg analyze` on up to a day."""
    with needs_extra("bench", "the soak"):
        from ppg_benchmark import soak as long_runs

        signal = workload.read(recording, column, rate)
    with ppg_command.progress_bar() as progress, TemporaryDirectory() as scratch:
        progress.add_task("Soaking", total=None)
        measures = list(long_runs.stream(signal, days))
        for hours in 6, 24:
            measures += long_runs.analysis(signal, hours * min(days, 1), Path(scratch))
    body = [(each.name, results.number(each.value), each.unit) for each in measures]
    print(
        f"Signal: {signal.name}\n\n{ppg_command.markdown_table(('Measure', 'Value', 'Unit'), body)}"
    )


def main() -> None:
    ppg_command.run(app)
