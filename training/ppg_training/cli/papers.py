"""The commands that reproduce published work."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from ppg_sdk.errors import needs_extra
from ppg_training.cli.options import DataOption, SplitOption
from ppg_training.engine.config import PAPER, PRESSURE, SUITE, UNET, read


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
        from ppg_training.papers.ext_ppg.experiment import Protocol
        from ppg_training.papers.ext_ppg.run import run

    protocol = read(Protocol, config)
    run(data, out, protocol.for_quick_run() if quick else protocol, liu, workers, prepare_only)


def score(
    encoder: Annotated[
        str, typer.Argument(help="A benchmark run's folder, a network's name, or FILE.py:NAME.")
    ],
    out: Annotated[Path, typer.Option(help="For the runs and score.json.")],
    data: Annotated[
        Path | None,
        typer.Option(envvar="PPG_DATA", exists=True, help="The recordings' folder."),
    ] = None,
    task: Annotated[
        list[str] | None,
        typer.Option(help="A task's name or FILE.py:NAME. Repeat it.", show_default="the suite's"),
    ] = None,
    signal: Annotated[
        Literal["ppg", "ecg"], typer.Option(help="What it reads, unless it is a plug-in.")
    ] = "ppg",
    config: Annotated[Path, typer.Option(show_default="the published budget")] = SUITE,
    quick: Annotated[bool, typer.Option("--quick", help="Train for only a few steps.")] = False,
) -> None:
    """Score an encoder on the suite, by linear probe and by fine-tuning. Run it again to resume."""
    with needs_extra("train", "the suite"):
        from ppg_training.papers.suite.fitting import Budget
        from ppg_training.papers.suite.run import find_encoder, find_tasks, run

    run(
        find_encoder(encoder, signal),
        find_tasks(task or [], data),
        read(Budget, config),
        out,
        quick,
    )


def pressure(
    data: DataOption,
    out: Annotated[Path, typer.Option(help="For the report.")],
    config: Annotated[Path, typer.Option(show_default="the published figures'")] = PRESSURE,
    quick: Annotated[bool, typer.Option("--quick", help="Few windows, and no search.")] = False,
) -> None:
    """Estimate blood pressure from pulse features, split by window and by patient."""
    with needs_extra("train", "the pressure study"):
        from ppg_training.papers.pressure.run import Study, run

    study = read(Study, config)
    run(data, out, study.for_quick_run() if quick else study)


def unet(
    data: DataOption,
    out: Annotated[Path, typer.Option(help="For the runs and the tables.")] = Path("runs/unet"),
    config: Annotated[Path, typer.Option(show_default="the published figures'")] = UNET,
    split: SplitOption = "validation",
    text_encoder: Annotated[
        str | None, typer.Option(help="A BERT's name or folder.", show_default="Bio_ClinicalBERT")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Narrow, and an epoch or two.")] = False,
) -> None:
    """Train the CLIP U-Net and its baselines, and print their tables. Run it again to resume."""
    with needs_extra("train", "the U-Net"):
        from ppg_training.papers.unet.run import run
        from ppg_training.papers.unet.training import Settings

        settings = read(Settings, config)
        settings = replace(settings, text_encoder=text_encoder or settings.text_encoder)
        run(data / "vitaldb_clips", out, settings.for_quick_run() if quick else settings, split)
