"""The whole `ppg-train` command. `finetune` is added here, since it trains and then exports."""

import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

import ppg_command
from ppg_sdk.errors import needs_extra
from ppg_training.cli import app
from ppg_training.cli.options import AccelerationOption, ColumnOption, ConfigOption, RateOption
from ppg_training.cli.training import show_training
from ppg_training.engine.config import FINETUNE, read
from ppg_training.errors import DataError
from ppg_training.student.config import Config


@app.command()
def finetune(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="With a labels.csv.")
    ],
    out: Annotated[Path, typer.Option(metavar="BUNDLE", help="A new folder.")],
    config: ConfigOption = FINETUNE,
    rate: RateOption = None,
    column: ColumnOption = None,
    acceleration: AccelerationOption = None,
) -> None:
    """Adapt the shipped model to your sensor or patients, and write it if it is no worse."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise DataError(f"{out} is not empty: name a new folder for the bundle")
    with needs_extra("train", "fine-tuning"):
        from ppg_export import finetuning
        from ppg_training.data.datasets.labelled import read_labels
        from ppg_training.evaluation import labelled, tables

    options: dict[str, Any] = {"rate_hz": rate, "column": column, "acceleration": acceleration}
    settings, labels = read(Config, config), read_labels(folder)
    if labels.unknown_columns:
        ppg_command.note(f"These columns are not used: {', '.join(labels.unknown_columns)}.")
    people = finetuning.split_people(labels)
    finetuning.judge(people.training, None, **options)  # which names any bad file or row
    before = finetuning.judge(people.held_out, None, **options)
    print(f"Before, on the held-out people\n\n{tables.of_metrics(labelled.metrics(before))}\n")

    corpus = finetuning.read_corpus(people.training, **options)
    with TemporaryDirectory() as scratch:
        show_training(finetuning.train(corpus, settings, Path(scratch)), settings.steps)
        with redirect_stdout(sys.stderr):  # NNCF's progress bars
            adapted = finetuning.write_bundle(corpus, Path(scratch))
        after = finetuning.judge(people.held_out, adapted, **options)
        print(f"After\n\n{tables.of_metrics(labelled.metrics(after))}", flush=True)
        if faults := list(finetuning.faults(before, after, adapted)):
            raise DataError(f"no bundle was written: {'; '.join(faults)}")
        shutil.copytree(adapted, out, dirs_exist_ok=True)
    ppg_command.note(f"The bundle is in {out}. Use it with --model, or Stream(model=...).")


def main() -> None:
    ppg_command.run(app)
