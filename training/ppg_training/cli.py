"""The `ppg-train` command line. Heavy libraries are imported by the commands that need them."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

import ppg_command
from ppg_sdk.errors import needs_extra
from ppg_training.config import DISTIL, PAPER, PRESSURE, STUDENT, SUITE, TEACHER, UNET, Config, read
from ppg_training.errors import DataError

app = ppg_command.new_app("Get the recordings, train the student, and measure models.")
data_app = ppg_command.new_app("The public recordings.")
app.add_typer(data_app, name="data")

DataOption = Annotated[
    Path,
    typer.Option(envvar="PPG_DATA", exists=True, file_okay=False, help="The recordings' folder."),
]


RunOption = Annotated[Path, typer.Option(help="The run's folder.")]
ConfigOption = Annotated[Path, typer.Option(show_default="the shipped model's")]
WorkersOption = Annotated[int, typer.Option(min=0, help="Processes that make examples.")]
SplitOption = Annotated[
    Literal["validation", "test"], typer.Option(help="Make choices on validation alone.")
]


def _train(data: Path, out: Path, settings: Config, workers: int, teachers: list[Path]) -> None:
    with needs_extra("train", "training"):
        from ppg_training.distillation import Ensemble
        from ppg_training.examples.batches import Corpus
        from ppg_training.training import train

    if teachers and "teachers" not in settings.loss_weights:
        raise DataError("the config needs a weight for `teachers` under loss_weights")
    ensemble = Ensemble(teachers) if teachers else None
    ppg_command.note("Reading the recordings.")
    corpus = Corpus.load(data, settings)
    with ppg_command.progress_bar() as progress:
        task = progress.add_task("Training", total=settings.steps)
        for done, losses in train(corpus, settings, out, workers=workers, teachers=ensemble):
            progress.update(task, completed=done)
            if done % 500 == 0:
                shown = ", ".join(f"{name} {loss:.3f}" for name, loss in losses.items())
                ppg_command.note(f"Step {done}: {shown}")
    ppg_command.note(f"The checkpoint is in {out}.")


@app.command()
def student(
    data: DataOption,
    out: RunOption = Path("runs/student"),
    config: ConfigOption = STUDENT,
    workers: WorkersOption = 1,
) -> None:
    """Train a student on labels alone. Run it again to resume."""
    _train(data, out, replace(read(Config, config), network="student"), workers, [])


@app.command()
def teacher(
    data: DataOption,
    out: RunOption = Path("runs/teacher"),
    config: ConfigOption = TEACHER,
    workers: WorkersOption = 1,
) -> None:
    """Train a rhythm teacher on whole waveforms. Run it again to resume."""
    _train(data, out, replace(read(Config, config), network="teacher"), workers, [])


@app.command()
def distil(
    teachers: Annotated[
        list[Path], typer.Argument(help="Runs of `teacher`, `student` or `benchmark`.")
    ],
    data: DataOption,
    out: RunOption = Path("runs/distilled"),
    config: ConfigOption = DISTIL,
    workers: WorkersOption = 1,
) -> None:
    """Train a student on labels and on its teachers' opinions. Run it again to resume."""
    _train(data, out, replace(read(Config, config), network="student"), workers, teachers)


@app.command()
def evaluate(
    data: DataOption,
    split: SplitOption = "validation",
    model: Annotated[
        Path | None, typer.Option(help="A bundle in place of the shipped one.")
    ] = None,
    table: Annotated[
        Literal["main", "sensors", "subgroups"],
        typer.Option(help="Every measure; some under a poor sensor; or some by age and sex."),
    ] = "main",
) -> None:
    """Print the accuracy table, measured through Stream, with NeuroKit2 beside it."""
    with needs_extra("train", "evaluation"):
        from ppg_training import evaluation
        from ppg_training.evaluation import subgroups
        from ppg_training.evaluation.faults import FAULTS
        from ppg_training.evaluation.table import markdown, side_by_side

    with ppg_command.progress_bar() as progress:
        progress.add_task(f"Evaluating on the {split} split", total=None)
        trial = partial(evaluation.Trial, data, split, model)
        if table == "sensors":
            text = side_by_side({name: list(evaluation.withstood(trial(name))) for name in FAULTS})
        else:
            text = markdown(
                (evaluation.evaluate if table == "main" else subgroups.figures)(trial())
            )
    print(f"Accuracy on the {split} split\n\n{text}")


@app.command()
def compare(
    networks: Annotated[
        list[str], typer.Argument(help="Bundles, runs, or runs joined by + into an ensemble.")
    ],
    data: DataOption,
    split: SplitOption = "validation",
) -> None:
    """Print a table of networks alone, on whole windows, with nothing withheld."""
    with needs_extra("train", "evaluation"):
        from ppg_training.evaluation.exam import Exam, candidate
        from ppg_training.evaluation.table import number

    sitters, exam = list(map(candidate, networks)), Exam.read(data, split)
    marks = list(map(exam.marks, sitters))
    body = [(name, *map(number, row.values())) for name, row in zip(networks, marks, strict=True)]
    print(ppg_command.markdown_table(("Network", *marks[0]), body))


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


@app.command()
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
        from ppg_training.suite.fitting import Budget
        from ppg_training.suite.run import find_encoder, find_tasks, run

    run(
        find_encoder(encoder, signal),
        find_tasks(task or [], data),
        read(Budget, config),
        out,
        quick,
    )


@app.command()
def pressure(
    data: DataOption,
    out: Annotated[Path, typer.Option(help="For the report.")],
    config: Annotated[Path, typer.Option(show_default="the published figures'")] = PRESSURE,
    quick: Annotated[bool, typer.Option("--quick", help="Few windows, and no search.")] = False,
) -> None:
    """Estimate blood pressure from pulse features, split by window and by patient."""
    with needs_extra("train", "the pressure study"):
        from ppg_training.pressure_study.run import Study, run

    study = read(Study, config)
    run(data, out, study.quickened() if quick else study)


@app.command()
def unet(
    data: DataOption,
    out: Annotated[Path, typer.Option(help="For the runs and the tables.")] = Path("runs/unet"),
    config: Annotated[Path, typer.Option(show_default="the published figures'")] = UNET,
    split: SplitOption = "validation",
    text_encoder: Annotated[
        str | None, typer.Option(help="A BERT's name or folder.", show_default="BioBERT")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Narrow, and an epoch or two.")] = False,
) -> None:
    """Train the CLIP U-Net and its baselines, and print their tables. Run it again to resume."""
    with needs_extra("train", "the U-Net"):
        from ppg_training.unet.run import run
        from ppg_training.unet.training import Settings

        settings = read(Settings, config)
        settings = replace(settings, text_encoder=text_encoder or settings.text_encoder)
        run(data / "vitaldb_clips", out, settings.quickened() if quick else settings, split)


@data_app.command()
def fetch(
    data: Annotated[
        Path, typer.Option(envvar="PPG_DATA", file_okay=False, help="The recordings' folder.")
    ],
    names: Annotated[list[str] | None, typer.Argument(show_default="every dataset")] = None,
    mirror: Annotated[
        str | None, typer.Option(help="A URL that serves each file under its host and path.")
    ] = None,
) -> None:
    """Download the open datasets, and say where the others are. Run it again to resume."""
    with needs_extra("train", "fetching"):
        from ppg_training.fetching import fetch, sources

    known = [*sources.OPEN, *sources.BY_HAND]
    if unknown := set(names or ()) - set(known):
        raise DataError(f"{unknown.pop()!r} is not one of {', '.join(known)}")
    failures = []
    for name in names or known:
        if name in sources.BY_HAND:
            print(f"{name}: by hand, into {data / name}. {sources.BY_HAND[name]}")
            continue
        with ppg_command.progress_bar() as progress:
            task = progress.add_task(name, total=None)
            try:
                for done, total in fetch.fetch(name, data, mirror):
                    progress.update(task, completed=done, total=total)
                print(f"{name}: in {data / name}")
            except DataError as error:  # the other publishers may still answer
                print(f"{name}: incomplete")
                failures.append(error)
    if failures:
        raise failures[0]


def main() -> None:
    ppg_command.run(app)
