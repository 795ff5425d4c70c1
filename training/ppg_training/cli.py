"""The `ppg-train` command line. Heavy libraries are imported by the commands that need them."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ppg_sdk import command
from ppg_sdk.errors import needs_extra
from ppg_training.config import PAPER, SHIPPED, Config, read

app = command.new_app("Train the student, measure a bundle's accuracy, or run the benchmark.")

DataOption = Annotated[
    Path,
    typer.Option(envvar="PPG_DATA", exists=True, file_okay=False, help="The recordings' folder."),
]


@app.command()
def student(
    data: DataOption,
    out: Annotated[Path, typer.Option(help="The run's folder.")] = Path("runs/student"),
    config: Annotated[Path, typer.Option(show_default="the shipped model's")] = SHIPPED,
    workers: Annotated[int, typer.Option(min=0, help="Processes that make examples.")] = 1,
) -> None:
    """Train the student. Run it again to resume."""
    with needs_extra("train", "training"):
        from ppg_training.examples.batches import Corpus
        from ppg_training.training import train

    settings = read(Config, config)
    command.note("Reading the recordings.")
    corpus = Corpus.load(data, settings)
    with command.progress_bar() as progress:
        task = progress.add_task("Training", total=settings.steps)
        for done, losses in train(corpus, settings, out, workers=workers):
            progress.update(task, completed=done)
            if done % 500 == 0:
                command.note(
                    f"Step {done}: " + ", ".join(f"{k} {v:.3f}" for k, v in losses.items())
                )
    command.note(f"The checkpoint is in {out}.")


@app.command()
def evaluate(
    data: DataOption,
    split: Annotated[
        Literal["validation", "test"], typer.Option(help="Make choices on validation alone.")
    ] = "validation",
    model: Annotated[
        Path | None, typer.Option(help="A bundle in place of the shipped one.")
    ] = None,
) -> None:
    """Print the accuracy table, measured through Stream, with NeuroKit2 beside it."""
    with needs_extra("train", "evaluation"):
        from ppg_training import evaluation
        from ppg_training.evaluation.table import markdown

    with command.progress_bar() as progress:
        progress.add_task(f"Evaluating on the {split} split", total=None)
        figures = list(evaluation.evaluate(evaluation.Trial(data, split, model)))
    print(f"Accuracy on the {split} split\n\n{markdown(figures)}")


@app.command()
def benchmark(
    data: DataOption,
    out: Annotated[Path, typer.Option(help="For the cache, the runs and the report.")],
    config: Annotated[Path, typer.Option(show_default="the paper's protocol")] = PAPER,
    liu: Annotated[
        Path | None, typer.Option(exists=True, help="liu2022's folder, for external validation.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Train for only a few steps.")] = False,
    prepare_only: Annotated[
        bool, typer.Option("--prepare-only", help="Only fill the cache.")
    ] = False,
    workers: Annotated[int, typer.Option(min=0, help="Processes that load segments.")] = 1,
) -> None:
    """Run the MIMIC-III-Ext-PPG benchmark. Run it again to resume."""
    with needs_extra("train", "the benchmark"):
        from ppg_training.benchmark.experiment import Protocol
        from ppg_training.benchmark.run import run

    protocol = read(Protocol, config)
    run(data, out, protocol.quickened() if quick else protocol, liu, workers, prepare_only)


def main() -> None:
    command.run(app)
