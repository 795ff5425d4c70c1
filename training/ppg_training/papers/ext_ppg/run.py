"""The whole benchmark: prepare, train, evaluate, report. Each stage resumes where it stopped."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import ppg_command
from ppg_training.data.benchmark_tasks import TASKS
from ppg_training.engine import loop
from ppg_training.evaluation.results import Measure, Results
from ppg_training.papers.ext_ppg import reader, recordings, report
from ppg_training.papers.ext_ppg.cache import Cache, prepare
from ppg_training.papers.ext_ppg.experiment import Experiment, Protocol, TaskData
from ppg_training.papers.ext_ppg.scoring import score
from ppg_training.papers.ext_ppg.segments import Record


def _source(data: Path, liu: Path | None) -> tuple[str, Iterable[Record]]:
    if (data / reader.METADATA).is_file():
        name, records = "segments in the layout of MIMIC-III-Ext-PPG", reader.records(data)
    elif recordings.has_open_sets(data):
        name, records = "the open recordings", recordings.open_records(data)
        if liu is None and (data / "liu2022").is_dir():
            liu = data / "liu2022"
    else:
        name, records = "a folder of WFDB records", recordings.wfdb_records(data)
    return name, chain(records, recordings.liu_records(liu) if liu else ())


def _prepared(records: Iterable[Record], folder: Path) -> Cache:
    devices = loop.accelerator()
    if devices.is_main_process:
        with ppg_command.progress_bar() as progress:
            task = progress.add_task("Preparing", total=None)
            for done in prepare(records, folder):
                progress.update(task, description=f"Prepared {done:,} records")
    devices.wait_for_everyone()
    return Cache(folder)


def _trained_and_scored(
    data: TaskData, model: str, protocol: Protocol, out: Path, workers: int
) -> list[Measure]:
    experiment, name = Experiment(data, model, protocol), f"{model}-{data.task.name}"
    with ppg_command.progress_bar() as progress:
        task = progress.add_task(name, total=experiment.steps)
        for done, shown in experiment.train(out / "runs" / name, workers):
            progress.update(task, completed=done)
            if "validation" in shown and loop.accelerator().is_main_process:
                ppg_command.note(f"{name}, step {done}: validation score {shown['validation']:.3f}")
    measures = []
    for split in ("test", "external"):
        if len(data.rows[split]):
            measures += score(data, model, split, experiment.predict(split), protocol.resamples)
    return measures


def run(
    data: Path,
    out: Path,
    protocol: Protocol,
    liu: Path | None,
    workers: int,
    prepare_only: bool = False,
) -> None:
    source, records = _source(data, liu)
    cache, is_main = _prepared(records, out / "cache"), loop.accelerator().is_main_process
    if is_main:
        ppg_command.note(
            f"{len(cache.labels):,} segments from {source}; "
            f"unreadable records: {len(cache.unreadable)}."
        )
        (out / "unreadable.txt").write_text(
            "".join(f"{line}\n" for line in cache.unreadable), "utf-8"
        )
    if prepare_only:
        return
    measures, untrained = [], []
    for name in protocol.tasks:
        task_data = TaskData(cache, TASKS[name], protocol)
        if task_data.empty_splits:
            untrained.append(f"{name}: no labels in {', '.join(task_data.empty_splits)}")
            continue
        for model in protocol.models:
            measures += _trained_and_scored(
                task_data, model, protocol, out / "quick" if protocol.quick else out, workers
            )
    if is_main:
        skipped = {"untrained": untrained, "unreadable": cache.unreadable}
        results = Results("ppg-train benchmark", source, measures, asdict(protocol), skipped)
        # A quick run must not replace the report of a full one.
        report.save(results, out / "quick" if protocol.quick and (out / "runs").exists() else out)
