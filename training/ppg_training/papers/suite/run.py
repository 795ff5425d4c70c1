"""Scores one encoder on the tasks that have its signal."""

import math
import runpy
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import numpy as np

import ppg_command
from ppg_training.engine import loop
from ppg_training.errors import DataError
from ppg_training.evaluation.results import Measure, Results, write
from ppg_training.papers.suite.encoder import Encoder, published
from ppg_training.papers.suite.fitting import Budget, Fitting
from ppg_training.papers.suite.kinds import KINDS
from ppg_training.papers.suite.open_tasks import open_tasks
from ppg_training.papers.suite.task import Clips, Signal, Task

_QUICK_CLIPS = 64
_METHODS = "linear_probe", "fine_tuned"
_Plugged = TypeVar("_Plugged")


def _plug_in(name: str, kind: type[_Plugged]) -> _Plugged:
    file, _, variable = name.rpartition(":")
    found = runpy.run_path(file).get(variable)
    if not isinstance(found, kind):
        raise DataError(f"{file} has no {kind.__name__} named {variable}")
    return found


def find_encoder(name: str, signal: Signal) -> Encoder:
    return _plug_in(name, Encoder) if ".py:" in name else published(name, signal)


def find_tasks(names: Sequence[str], data: Path | None) -> list[Task]:
    """With no names, all of the suite's own."""
    ours = open_tasks(data)
    if unknown := [name for name in names if name not in ours and ".py:" not in name]:
        raise DataError(f"{unknown[0]!r} is neither FILE.py:NAME nor one of {', '.join(ours)}")
    tasks = [ours[name] if name in ours else _plug_in(name, Task) for name in names or ours]
    if len({task.name for task in tasks}) < len(tasks):
        raise DataError("two tasks have the same name")
    return tasks


def _subset(clips: Clips) -> Clips:
    rows = slice(None, None, np.size(clips.subjects) // _QUICK_CLIPS + 1)
    samples, rate_hz, targets, subjects = (np.asarray(field) for field in clips)
    return Clips(samples[rows], float(rate_hz), targets[rows], subjects[rows])


def _score_task(encoder: Encoder, task: Task, budget: Budget, out: Path, quick: bool) -> Measure:
    clips = task.splits(encoder.signal)
    if quick:
        clips, budget = (
            {split: _subset(each) for split, each in clips.items()},
            budget.for_quick_run(),
        )
    run = out / ("quick" if quick else "runs") / f"task-{quote(task.name, safe='')}"
    scores = Fitting(encoder, task, clips, budget, run).scores()
    if any(map(math.isnan, scores)):
        raise DataError(f"task {task.name} cannot be scored: its test clips all have one answer")
    return Measure(
        task.name,
        dict(zip(_METHODS, scores, strict=True)),
        labels={"kind": task.kind, "metric": KINDS[task.kind].metric_name},
        details={"test_patients": len(np.unique(clips["test"].subjects))},
    )


def _table(measures: Sequence[Measure]) -> str:
    body = [
        [
            measure.name,
            measure.labels["metric"],
            str(measure.details.get("test_patients", "")),
            *(f"{measure.values[method]:.3f}" for method in _METHODS),
        ]
        for measure in measures
    ]
    headings = "Task", "Metric", "Patients", "Linear probe", "Fine-tuned"
    return ppg_command.markdown_table(headings, body)


def run(encoder: Encoder, tasks: Sequence[Task], budget: Budget, out: Path, quick: bool) -> None:
    """Write `score.json`, and print it as a table."""
    scored = [task for task in tasks if encoder.signal in task.signals]
    if not scored:
        raise DataError(f"none of those tasks has a signal of the kind {encoder.signal!r}")
    measures = []
    for task in scored:
        ppg_command.note(f"Scoring {task.name}.")
        measures.append(_score_task(encoder, task, budget, out, quick))
    if not loop.accelerator().is_main_process:
        return
    means = {name: float(np.mean([each.values[name] for each in measures])) for name in _METHODS}
    measures.append(Measure("Score", means, labels={"metric": "mean"}))
    settings = asdict(budget.for_quick_run() if quick else budget)
    skipped = {"without_the_signal": [task.name for task in tasks if task not in scored]}
    # A quick run must not replace the score of a full one.
    file = out / ("quick/score.json" if quick and (out / "runs").exists() else "score.json")
    write(Results("ppg-train score", encoder.signal, measures, settings, skipped), file)
    print(_table(measures))
