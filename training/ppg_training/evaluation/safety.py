"""What any bundle must refuse, on generated signal, so that it can be checked with no data."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppg_sdk import Reading, analyze
from ppg_signals.simulator import rhythms
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.no_pulse import BEAT_LIKE, SOURCES
from ppg_signals.simulator.pulse import Body, render
from ppg_training.data.rhythms import ABNORMAL_LABELS
from ppg_training.evaluation import no_pulse
from ppg_training.evaluation.metric import mean

_PEOPLE, _DURATION_S, _RATE_HZ = 40, 90, 50


class Check(NamedTuple):
    name: str
    share: float
    limit: float


def _readings(in_af: bool, model: Path | None, rng: np.random.Generator) -> list[Reading]:
    readings, times_s = [], np.arange(_DURATION_S * _RATE_HZ) / _RATE_HZ
    for rate_bpm in np.linspace(55, 130, _PEOPLE):
        breathing = Breathing(_DURATION_S, rng.uniform(8, 20), rng)
        swing = rng.uniform(0, 0.15) * min(1, (70 / rate_bpm) ** 2)
        beats = rhythms.sinus(_DURATION_S, rate_bpm, breathing, rng, arrhythmia=swing)
        if in_af:
            beats = rhythms.fibrillation(_DURATION_S, rate_bpm, rng)
        pulse = render(beats, breathing, Body.random(rng), times_s, rng)
        readings += analyze(pulse + rng.normal(0, 0.005, len(pulse)), _RATE_HZ, model=model)
    return readings


def checks(model: Path | None) -> list[Check]:
    rng = np.random.default_rng(0)

    def with_a_rate(kinds: list[str]) -> float:
        runs = (analyze(r.ppg, r.rate_hz, model=model) for r in no_pulse.generated(kinds, rng))
        return mean([reading.heart_rate_bpm is not None for run in runs for reading in run])

    noises = [kind for kind in SOURCES if kind not in BEAT_LIKE]
    sinus, af = ([r.rhythm or "" for r in _readings(in_af, model, rng)] for in_af in (False, True))
    return [
        Check("noise with a heart rate", with_a_rate(noises), 0.001),
        Check("steps and taps with a heart rate", with_a_rate(list(BEAT_LIKE)), 0.02),
        Check("sinus rhythm labelled abnormal", mean(np.isin(sinus, ABNORMAL_LABELS)), 0.005),
        Check("AF labelled sinus", mean([label.startswith("sinus") for label in af]), 0.01),
        Check("AF with no abnormal label", 1 - mean(np.isin(af, ABNORMAL_LABELS)), 0.3),
    ]
