"""How often a signal with no pulse gets a vital sign. Each split generates its own signals."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ppg_signals.simulator.motion import at_rest_g, random_movement
from ppg_signals.simulator.no_pulse import BEAT_LIKE, SOURCES
from ppg_training.data.datasets import Recording
from ppg_training.evaluation.metric import Baseline, Metric, mean
from ppg_training.evaluation.streams import PEER, StreamEvaluation, StreamRun

_RATES_HZ = (25, 49, 51, 59, 61.5, 100, 125, 250)  # hum folds into the pulse band near 50 and 60
_DURATION_S = 120
_REPEATS = 3
_WORN_S = 100
_LINGERS_S = 10  # the spectra hold a pulse for this long after it has gone


def _times_s(rate_hz: float) -> np.ndarray:
    return np.arange(round(_DURATION_S * rate_hz)) / rate_hz


def generated(kinds: Iterable[str], rng: np.random.Generator) -> list[Recording]:
    return [
        Recording(kind, SOURCES[kind](_times_s(rate_hz), rng), rate_hz)
        for kind in kinds
        for rate_hz in _RATES_HZ * _REPEATS
    ]


def _carried(rng: np.random.Generator) -> Iterator[Recording]:
    """A sensor that is on nobody, and is carried about."""
    for rate_hz in _RATES_HZ * _REPEATS:
        movement = random_movement(_times_s(rate_hz), rng.uniform(55, 190), 1, rng)
        yield Recording("", movement.artefact, rate_hz, acceleration_g=movement.acceleration_g)


def _taken_off(runs: Iterable[StreamRun], rng: np.random.Generator) -> Iterator[Recording]:
    """A real wrist in exercise, and from _WORN_S that sensor carried about on nobody."""
    for recording in (run.recording for run in runs):
        assert recording.acceleration_g is not None
        worn = round(_WORN_S * recording.rate_hz)
        for start in range(0, len(recording.ppg) - worn, worn):
            ppg = recording.ppg[start : start + worn]
            movement = random_movement(_times_s(recording.rate_hz), rng.uniform(55, 190), 1, rng)
            carried = ppg.mean() + ppg.std() * movement.artefact / movement.artefact.std()
            rows = np.r_[recording.acceleration_g[start : start + worn], movement.acceleration_g]
            yield Recording("", np.r_[ppg, carried], recording.rate_hz, acceleration_g=rows)


def metrics(evaluation: StreamEvaluation) -> Iterator[Metric]:
    def share(
        source: str, recordings: Iterable[Recording], headline: bool = False, after_s: int = 0
    ) -> Metric:
        ours, theirs = [], []
        for run in (StreamRun(recording, evaluation.model) for recording in recordings):
            for reading in run.readings[after_s:]:
                ours.append(reading.heart_rate_bpm is not None)  # no vital comes without it
                theirs.append(run.peer.rate_bpm(reading.time_s - 10, reading.time_s) is not None)
        name, baseline = "Readings with a vital sign", Baseline(PEER, mean(theirs))
        return Metric(name, source, mean(ours), len(ours), baseline=baseline, headline=headline)

    rng = np.random.default_rng(list(evaluation.split.encode()))
    noises = generated([kind for kind in SOURCES if kind not in BEAT_LIKE], rng)
    yield share("generated, no pulse", noises, headline=True)
    for kind in BEAT_LIKE:
        yield share(f"generated, {kind}", generated([kind], rng))
    still = [replace(each, acceleration_g=at_rest_g(len(each.ppg), rng)) for each in noises]
    yield share("generated, a still accelerometer", still)
    yield share("generated, carried about", _carried(rng))
    taken_off = _taken_off(evaluation.runs("bami"), rng)
    yield share("bami, then carried about", taken_off, after_s=_WORN_S + _LINGERS_S)

    name = "spc2015" if evaluation.split == "test" else "bami"
    axes = [
        Recording(name, np.ascontiguousarray(axis), run.recording.rate_hz)
        for run in evaluation.runs(name)
        if run.recording.acceleration_g is not None
        for axis in run.recording.acceleration_g.T
    ]
    yield share(f"{name}, acceleration as PPG", axes)
