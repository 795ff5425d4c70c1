"""Accuracy through the public `Stream`. docs/results.md gives each protocol in words."""

from collections.abc import Iterator

from ppg_training.evaluation import breathing, pressure, pulse, rhythm, silence
from ppg_training.evaluation.figure import Figure
from ppg_training.evaluation.trial import Trial

__all__ = ["Figure", "Trial", "evaluate"]


def evaluate(trial: Trial) -> Iterator[Figure]:
    for part in (pulse, breathing, rhythm, silence, pressure):
        yield from part.figures(trial)
