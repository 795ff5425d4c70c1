"""The `ppg-export` command line."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from ppg_sdk import command
from ppg_sdk.errors import needs_extra
from ppg_training.cli import DataOption

app = command.new_app("Turn a checkpoint into a model bundle.")


@app.command()
def bundle(
    run: Annotated[Path, typer.Argument(help="The folder that `ppg-train student` wrote.")],
    data: DataOption,
    out: Annotated[Path, typer.Option(help="The bundle's folder.")],
) -> None:
    """Quantise the student to int8, fit its blood pressure ranges, and write a bundle."""
    with needs_extra("train", "export"):
        from ppg_export import bundling
        from ppg_training import datasets
        from ppg_training.examples.batches import Batches, Corpus
        from ppg_training.training import load_student

    student, config = load_student(run)
    command.note("Reading the recordings.")
    corpus = Corpus.load(data, config)
    with redirect_stdout(sys.stderr):  # NNCF's progress bars
        network = bundling.int8_network(student, Batches(corpus, config))
    command.note("Fitting blood pressure.")
    seen, unseen = (datasets.load(data, "vitaldb", split) for split in ("train", "validation"))
    bundling.write(out, network, bundling.fit_pressure(network, seen, unseen))
    command.note(f"The bundle is in {out}; its network takes {len(network) / 1000:.0f} KB.")


def main() -> None:
    command.run(app)
