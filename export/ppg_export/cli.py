"""The `ppg-export` command line."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

import ppg_command
from ppg_export.formats import c_array as c_source
from ppg_sdk.errors import needs_extra
from ppg_training.cli.options import DataOption

app = ppg_command.new_app("Turn a checkpoint into a model bundle or an ONNX file.")


@app.command()
def bundle(
    run: Annotated[Path, typer.Argument(help="The folder that `ppg-train distil` wrote.")],
    data: DataOption,
    out: Annotated[Path, typer.Option(help="The bundle's folder.")],
) -> None:
    """Quantise the student to int8, check it, fit its decisions, and write a bundle."""
    with needs_extra("train", "export"):
        from ppg_export import bundling
        from ppg_training.data import datasets
        from ppg_training.evaluation import window_sets
        from ppg_training.student.examples.batches import Batches, Corpus
        from ppg_training.student.runs import load_student

    student, config = load_student(run)
    ppg_command.note("Reading the recordings.")
    corpus = Corpus.load(data, config)
    with redirect_stdout(sys.stderr):  # NNCF's progress bars
        network = bundling.int8_network(student, Batches(corpus, config))
    ppg_command.note("Checking int8 against float.")
    manifest = bundling.unfitted(network, config.classes)
    validation = window_sets.WindowSets.read(data, "validation")
    with bundling.draft(network, manifest) as folder:
        models = window_sets.from_student(student, config.classes), window_sets.from_bundle(folder)
    bundling.check_int8(*map(validation.metrics, models))
    ppg_command.note("Fitting the decisions.")
    patients = datasets.load(data, "mimic_perform_af", "validation")
    manifest = bundling.fit_rhythm(network, manifest, validation, patients)
    clips = datasets.load(data, "liu2022", "validation")
    manifest = bundling.confirm_labels(network, manifest, clips)
    seen, unseen = (datasets.load(data, "vitaldb", split) for split in ("train", "validation"))
    bundling.write(out, network, bundling.fit_pressure(network, manifest, seen, unseen))
    ppg_command.note(f"The bundle is in {out}; its ONNX file takes {len(network) / 1000:.0f} KB.")


@app.command()
def c_array(
    out: Annotated[Path, typer.Option(help="A folder for ppg_network.c and ppg_network.h.")],
    model: Annotated[
        Path | None, typer.Option(help="A bundle in place of the shipped one.")
    ] = None,
) -> None:
    """Write a bundle's TFLite network as a C array, for TFLite Micro."""
    c_source.write(model, out)
    ppg_command.note(f"The array and its header are in {out}.")


@app.command()
def unet(
    run: Annotated[Path, typer.Argument(help="A run of `ppg-train unet`, like augmented-0.")],
    out: Annotated[Path, typer.Option(metavar="FILE.onnx", help="For `ppg review --unet`.")],
) -> None:
    """Write a trained U-Net and its clinical encoder as one ONNX file."""
    with needs_extra("train", "export"):
        from ppg_export.formats.unet import write

    write(run, out)
    ppg_command.note(f"The U-Net is in {out}.")


def main() -> None:
    ppg_command.run(app)
