"""Rhythm on patients whom a network has not met, without the test split."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ppg_command import markdown_table
from ppg_training.data import datasets
from ppg_training.data.rhythms import MEANINGS, RHYTHMS, members
from ppg_training.evaluation import rhythm, window_sets
from ppg_training.evaluation.metric import mean

_THRESHOLDS = 0.5, 0.6, 0.7, 0.8, 0.9, 0.95


def folds(count: int) -> list[list[str]]:
    """The training and validation patients of `liu2022`, dealt out in turn."""
    rows = datasets.assignments()
    names = sorted(r["record"] for r in rows if r["dataset"] == "liu2022" and r["split"] != "test")
    return [names[fold::count] for fold in range(count)]


def table(data: Path, runs: Sequence[Path]) -> str:
    """Pools each run's probabilities for the fold that it was trained without."""
    clips = datasets.load(data, "liu2022", "train") + datasets.load(data, "liu2022", "validation")
    each = []
    for run, names in zip(runs, folds(len(runs)), strict=True):
        held_out = window_sets.of_clips([clip for clip in clips if clip.name in names])
        each.append((held_out.six_rhythms(window_sets.load_model(str(run))), held_out.truths > 0))
    scores, truths = map(np.concatenate, zip(*each, strict=True))

    def cell(classes: Sequence[str], threshold: float) -> str:
        within = list(members(classes, RHYTHMS))
        given, true = scores[:, within].sum(1) >= threshold, truths[:, within].sum(1) > 0
        return f"{mean(true[given]):.3f} at {mean(given[true]):.3f}"

    rows = [(str(t), *(cell(classes, t) for classes in MEANINGS.values())) for t in _THRESHOLDS]
    area = mean([rhythm.auroc(*pair) for pair in zip(truths.T, scores.T, strict=True)])
    accuracy = mean(scores.argmax(1) == truths.argmax(1))
    return (
        f"Macro AUROC {area:.4f}, accuracy {accuracy:.4f}. Precision at sensitivity:"
        f"\n\n{markdown_table(('From', *MEANINGS), rows)}"
    )
