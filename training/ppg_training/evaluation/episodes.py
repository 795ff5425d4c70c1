"""How soon an episode starts and ends, on recordings of different patients joined end to end."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ppg_sdk import analyze
from ppg_signals.arrays import Floats
from ppg_training.data import datasets
from ppg_training.data.datasets import Recording
from ppg_training.evaluation.metric import Metric, mean
from ppg_training.evaluation.streams import StreamEvaluation, finished_episodes

PIECE_S = 100
_STARTS_S = 100, 500, 900
_SOURCE = "joined patients"


class Joined(NamedTuple):
    """Three pieces end to end: no AF, then AF, then no AF."""

    ppg: Floats
    rate_hz: float


def _piece(recording: Recording, start_s: int) -> Floats:
    ppg = recording.ppg[round(start_s * recording.rate_hz) :][: round(PIECE_S * recording.rate_hz)]
    return np.asarray((ppg - np.nanmean(ppg)) / (np.nanstd(ppg) or 1))


def joined(patients: Sequence[Recording]) -> Iterator[Joined]:
    with_af = [patient for patient in patients if patient.rhythms == ("af",)]
    without = [patient for patient in patients if patient.rhythms != ("af",)]
    for af, other, start_s in product(with_af, without, _STARTS_S):
        pieces = _piece(other, start_s), _piece(af, start_s), _piece(other, start_s + PIECE_S)
        yield Joined(np.concatenate(pieces), af.rate_hz)


def metrics(evaluation: StreamEvaluation) -> Iterator[Metric]:
    spans_s = []
    for ppg, rate_hz in joined(
        datasets.load(evaluation.data, "mimic_perform_af", evaluation.split)
    ):
        times_s = [
            time_s
            for each in finished_episodes(analyze(ppg, rate_hz, model=evaluation.model))
            if each.rhythm == "af" and PIECE_S <= each.start_s < 2 * PIECE_S
            for time_s in (each.start_s, each.end_s or 0)
        ]
        spans_s.append((min(times_s), max(times_s)) if times_s else (np.nan, np.nan))
    delays_s = np.array(spans_s) - [PIECE_S, 2 * PIECE_S]
    found = np.isfinite(delays_s[:, 0])
    for name, column in zip(("onset", "end"), delays_s[found].T, strict=True):
        delay_s = float(np.median(column)) if len(column) else np.nan
        yield Metric(f"AF {name}, median delay s", _SOURCE, delay_s, len(found), mean(found))
