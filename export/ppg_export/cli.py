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
    tracker: Annotated[
        Path | None,
        typer.Option(help="A run of `ppg-train tracker`.", show_default="the shipped one"),
    ] = None,
    weights: Annotated[
        Path | None, typer.Option(metavar="FILE.safetensors", help="Also save the float weights.")
    ] = None,
) -> None:
    """Quantise the networks to int8, check them, fit the decisions, and write a bundle."""
    with needs_extra("train", "export"):
        from ppg_export import bundling
        from ppg_training.data import datasets
        from ppg_training.evaluation import window_sets
        from ppg_training.student.examples.batches import Batches, Corpus
        from ppg_training.student.runs import load_student
        from ppg_training.student.shipped import write_weights
        from ppg_training.tracker import batches as tracker_batches
        from ppg_training.tracker.training import load_tracker

    student, config = load_student(run)
    trained = load_tracker(tracker) if tracker else None
    ppg_command.note("Reading the recordings.")
    corpus = Corpus.load(data, config)
    with redirect_stdout(sys.stderr):  # NNCF's progress bars
        if trained is None:
            rate_network = bundling.shipped_tracker()
        else:
            rate_tracker, settings = trained
            scenes = tracker_batches.read_scenes(data, settings)
            rate_batches = tracker_batches.Batches(scenes, settings.mix, settings.seed)
            rate_network = bundling.int8_tracker(rate_tracker, rate_batches)
        trunk, heads = bundling.int8_student(student, Batches(corpus, config))
    networks = bundling.Networks(trunk, heads, rate_network)
    ppg_command.note("Checking int8 against float.")
    manifest = bundling.unfitted(networks, config.classes)
    validation = window_sets.WindowSets.read(data, "validation")
    with bundling.draft(networks, manifest) as folder:
        models = window_sets.from_student(student, config.classes), window_sets.from_bundle(folder)
    bundling.check_int8(*map(validation.metrics, models))
    ppg_command.note("Fitting the decisions.")
    clips = datasets.load(data, "liu2022", "validation")
    manifest = bundling.confirm_labels(networks, manifest, clips)
    bundling.write(out, networks, bundling.fit_pressure(networks, manifest, data))
    if weights:
        write_weights(student, weights)
    size_kb = sum(map(len, networks)) / 1000
    ppg_command.note(f"The bundle is in {out}; its ONNX files take {size_kb:.0f} KB.")


@app.command()
def c_array(
    out: Annotated[Path, typer.Option(help="A folder for ppg_network.c and ppg_network.h.")],
    model: Annotated[
        Path | None, typer.Option(help="A bundle in place of the shipped one.")
    ] = None,
) -> None:
    """Write a bundle's TFLite networks as C arrays, for TFLite Micro."""
    c_source.write(model, out)
    ppg_command.note(f"The arrays and their header are in {out}.")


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
