"""How often a signal with no pulse gets a vital sign. Each split generates its own signals."""

from collections.abc import Iterator

import numpy as np

from ppg_sdk import analyze
from ppg_signals.simulator.no_pulse import SOURCES
from ppg_training.evaluation.metric import Baseline, Metric, mean
from ppg_training.evaluation.streams import PEER, StreamEvaluation, peer_beats

_RATES_HZ = (25, 49, 51, 59, 61.5, 100, 125, 250)  # hum folds into the pulse band near 50 and 60
_DURATION_S = 120
_REPEATS = 3


def metrics(evaluation: StreamEvaluation) -> Iterator[Metric]:
    rng = np.random.default_rng(list(evaluation.split.encode()))
    ours, theirs = [], []
    for source in SOURCES.values():
        for rate_hz in _RATES_HZ * _REPEATS:
            samples = source(np.arange(round(_DURATION_S * rate_hz)) / rate_hz, rng)
            peer = peer_beats(samples, rate_hz)
            for reading in analyze(samples, rate_hz, model=evaluation.model):
                ours.append(reading.heart_rate_bpm is not None)  # no vital comes without it
                theirs.append(peer.rate_bpm(reading.time_s - 10, reading.time_s) is not None)
    yield Metric(
        "Readings with a vital sign",
        "generated, no pulse",
        mean(ours),
        len(ours),
        baseline=Baseline(PEER, mean(theirs)),
        headline=True,
    )
