"""The `bench` command line."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer

from ppg_benchmark import host, workload
from ppg_sdk import command
from ppg_sdk.errors import needs_extra

app = command.new_app("Measure what the SDK costs.")


@app.command()
def run(
    target: Annotated[Literal["host"], typer.Option(help="Where to measure.")] = "host",
    recording: Annotated[
        Path | None, typer.Option(help="Four minutes or more of PPG; else a simulated pulse.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="As for `ppg analyze`.")] = None,
    rate: Annotated[float | None, typer.Option(help="As for `ppg analyze`.")] = None,
) -> None:
    """Print CPU time, memory and size, with NeuroKit2 timed in the same run."""
    with needs_extra("bench", "benchmarking"):
        for name in ("pytest_benchmark", "neurokit2", "psutil"):
            import_module(name)
        samples = workload.signal(recording, column, rate)
    with command.progress_bar() as progress:
        progress.add_task(f"Measuring on the {target}", total=None)
        results = host.measure(samples)
    print(f"{results.machine}\nSignal: {recording.name if recording else 'simulated'}\n")
    print(command.markdown_table(("Measure", "Result", ""), results.rows))


def main() -> None:
    command.run(app)
