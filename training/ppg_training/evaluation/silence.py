"""No pulse, no number. The signals are generated, and each split draws its own."""

from collections.abc import Iterator

import numpy as np

from ppg_sdk import analyze
from ppg_signals.simulator.no_pulse import SOURCES
from ppg_training.evaluation.figure import Figure, Floor, mean
from ppg_training.evaluation.trial import PEER, Trial, peer_beats

_RATES_HZ = (25, 49, 51, 59, 61.5, 100, 125, 250)  # hum folds into the pulse band near 50 and 60
_DURATION_S = 120
_REPEATS = 3


def figures(trial: Trial) -> Iterator[Figure]:
    rng = np.random.default_rng(list(trial.split.encode()))
    ours, theirs = [], []
    for source in SOURCES.values():
        for rate_hz in _RATES_HZ * _REPEATS:
            samples = source(np.arange(round(_DURATION_S * rate_hz)) / rate_hz, rng)
            peer = peer_beats(samples, rate_hz)
            for reading in analyze(samples, rate_hz, model=trial.model):
                ours.append(reading.heart_rate_bpm is not None)  # no vital comes without it
                theirs.append(peer.rate_bpm(reading.time_s - 10, reading.time_s) is not None)
    yield Figure(
        "Readings with a vital sign",
        "generated, no pulse",
        mean(ours),
        len(ours),
        rival=(PEER, mean(theirs)),
        floor=Floor(at_most=0.001),
    )
