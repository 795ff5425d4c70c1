"""Simulated segments, for what the recordings lack: children, deep sinus arrhythmia, slow and fast
breathing, and ectopy and tachycardia in windows longer than a clip."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ppg_sdk import frontend
from ppg_signals.simulator import rhythms
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.chance import log_uniform
from ppg_signals.simulator.pulse import Body, render
from ppg_signals.simulator.rhythms import Heartbeats, Origin
from ppg_training.data.references import Events
from ppg_training.student.examples.clean_segment import NO_BREATHING, CleanSegment, sample_times_s

Sequences = Mapping[str, Sequence[Heartbeats]]
_Labelled = tuple[Heartbeats, tuple[str, ...]]

_KINDS = {"sinus": 0.4, "swinging": 0.09, "ectopy": 0.07, "af": 0.04, "run": 0.06}
_KINDS |= {"real sinus": 0.13, "real swinging": 0.07, "real af": 0.11, "real other": 0.03}
_APNOEA_SHARE = 0.05
_TRIES = 40


class Heart(NamedTuple):
    beats: Heartbeats
    rhythms: tuple[str, ...]
    breathing: Breathing
    respiratory_rate_bpm: float


def _sinus(
    duration_s: int, rate_bpm: float, breathing: Breathing, rng: np.random.Generator
) -> Heartbeats:
    if rng.random() < 0.05:  # a pacemaker, or a patient simulator
        return rhythms.sinus(duration_s, rate_bpm, breathing, rng, arrhythmia=0, drift=0, jitter=0)
    vagal = min(1.0, (80 / rate_bpm) ** 2)  # variability fades as the rate rises
    return rhythms.sinus(
        duration_s,
        rate_bpm,
        breathing,
        rng,
        arrhythmia=vagal * log_uniform(0.004, 0.17, rng),
        drift=vagal * log_uniform(0.003, 0.07, rng),
        jitter=vagal * log_uniform(0.001, 0.025, rng),
    )


def _swinging(duration_s: int, breathing: Breathing, rng: np.random.Generator) -> Heartbeats:
    """The sinus arrhythmia of the young, which can be as uneven as AF."""
    return rhythms.sinus(
        duration_s,
        log_uniform(48, 100, rng),
        breathing,
        rng,
        arrhythmia=log_uniform(0.06, 0.3, rng),
        drift=rng.choice([0.003, rng.uniform(0, 0.09)]),
        jitter=log_uniform(0.001, 0.035, rng),
    )


def _name_ectopy(beats: Heartbeats, duration_s: int) -> _Labelled:
    """A beat at the window's edge may or may not be seen, so it allows either name."""
    start_s = max(0, duration_s - frontend.WINDOW_S)
    well_inside = (beats.times_s > start_s + 2.5) & (beats.times_s < duration_s - 2.5)
    near = (beats.times_s > start_s - 5) & (beats.times_s < duration_s)
    names = {Origin.ATRIAL: "pac", Origin.VENTRICULAR: "pvc"}
    possible = tuple(name for origin, name in names.items() if origin in beats.origins[near])
    return beats, possible if beats.origins[well_inside].any() else ("sinus", *possible)


def _run(beats: Heartbeats, duration_s: int, rng: np.random.Generator) -> _Labelled:
    origin = Origin(int(rng.integers(1, 3)))
    sustained = rng.random() < 0.4
    start_s = -3 if sustained else rng.uniform(0, duration_s - 5)
    usual_bpm = 60 / float(np.median(np.diff(beats.times_s)))
    rate_bpm = rng.uniform(165 if sustained else max(130, 1.5 * usual_bpm), 245)
    # The simulator cannot say how the two differ in a real pulse.
    return rhythms.with_run(beats, origin, start_s, duration_s + 3, rate_bpm), ("svt", "vt")


def _replay(
    stretches: Sequence[Heartbeats], duration_s: int, rng: np.random.Generator
) -> Heartbeats:
    beats = stretches[int(rng.integers(len(stretches)))]
    spare_s = max(0, beats.times_s[-1] - duration_s - 3)
    times_s = beats.times_s - 2 - rng.random() * spare_s
    return Heartbeats(times_s[times_s > -3], beats.origins[times_s > -3])


def _real_swinging(
    stretches: Sequence[Heartbeats], duration_s: int, rng: np.random.Generator
) -> Heartbeats:
    """A patient's own sinus arrhythmia, which is no sine, deepened to a young adult's."""
    for _ in range(_TRIES):
        beats = stretches[int(rng.integers(len(stretches)))]
        intervals_s = np.diff(beats.times_s)
        swings = np.log(intervals_s / np.median(intervals_s))
        is_sinus = not beats.origins.any() and abs(np.diff(swings)).max() < 0.3
        if is_sinus and np.median(abs(np.diff(swings))) > 0.025:
            break
    else:
        return _swinging(duration_s, Breathing(duration_s, 12, rng), rng)
    depth = np.clip(rng.uniform(0.06, 0.16) / swings.std(), 1, 3)
    intervals_s = 60 / log_uniform(50, 90, rng) * np.exp(depth * swings)
    deepened = Heartbeats(np.cumsum(intervals_s), beats.origins[1:])
    return _replay([deepened], duration_s, rng)


def heart(
    sequences: Sequences, kinds: Mapping[str, float], duration_s: int, rng: np.random.Generator
) -> Heart:
    """`kinds` gives the share of each. The real ones are left out if there are no sequences."""
    possible = [kind for kind in kinds if sequences or not kind.startswith("real")]
    shares = np.array([kinds[kind] for kind in possible])
    kind = rng.choice(possible, p=shares / shares.sum())
    rate_bpm = log_uniform(48, 115, rng)
    if kind == "sinus" and rng.random() < 0.4:
        rate_bpm = rng.triangular(95, 115, 200) if rng.random() < 0.75 else rng.uniform(20, 50)
    fastest_bpm = min(60, rate_bpm / (1.6 if rng.random() < 0.1 else 2.3))
    breaths_bpm = (
        rng.uniform(4, fastest_bpm) if rng.random() < 0.7 else log_uniform(4, fastest_bpm, rng)
    )
    unevenness = log_uniform(0.01, 0.22, rng)
    if kind == "swinging":  # people who are awake breathe unevenly
        breaths_bpm, unevenness = (
            rng.uniform(5, 22),
            rng.choice([unevenness, rng.uniform(0.1, 0.3)]),
        )
    breathing = Breathing(duration_s, breaths_bpm, rng, unevenness)

    beats: Heartbeats
    names: tuple[str, ...]
    beats, names = _sinus(duration_s, rate_bpm, breathing, rng), ("sinus",)
    if kind == "swinging":
        beats = _swinging(duration_s, breathing, rng)
    elif kind == "ectopy":
        origin, share = Origin(int(rng.integers(1, 3))), log_uniform(0.03, 0.55, rng)
        beats = _sinus(2 * duration_s, rate_bpm, breathing, rng)  # atrial beats shorten it
        beats, names = _name_ectopy(rhythms.with_ectopy(beats, origin, share, rng), duration_s)
        if names != ("sinus",):  # only real beat sequences may teach the two apart
            names = (*names, "pac", "pvc")
    elif kind == "af":
        spread = rng.uniform(0.13, 0.3)
        beats = rhythms.fibrillation(duration_s, log_uniform(50, 165, rng), rng, spread=spread)
        names = ("af",)
    elif kind == "run":
        beats, names = _run(beats, duration_s, rng)
    elif kind == "real sinus":
        beats, names = _name_ectopy(_replay(sequences["sinus"], duration_s, rng), duration_s)
    elif kind == "real swinging":
        beats = _real_swinging(sequences["sinus"], duration_s, rng)
    elif kind == "real af":
        beats, names = _replay(sequences["af"], duration_s, rng), ("af",)
    elif kind == "real other":  # flutter or pacing, which none of the six rhythms names
        beats, names = _replay(sequences["other"], duration_s, rng), ()

    breaths = Events.annotated(breathing.times_s)
    counted_bpm = breaths.rate_bpm(max(0, duration_s - frontend.WINDOW_S), duration_s)
    return Heart(beats, names, breathing, counted_bpm or breaths_bpm)


def _in_apnoea(duration_s: int, rng: np.random.Generator) -> tuple[Heart, Body]:
    """Only slow waves of the vessels and of the heart rate are left."""
    breathing, body = Breathing(duration_s, 15, rng), Body.random(rng)
    beats = rhythms.sinus(
        duration_s,
        log_uniform(48, 130, rng),
        breathing,
        rng,
        arrhythmia=0,
        drift=log_uniform(0.002, 0.03, rng),
        jitter=log_uniform(0.001, 0.015, rng),
    )
    body = replace(body, breath_in_baseline=0, breath_in_amplitude=0, breath_in_width=0)
    return Heart(beats, ("sinus",), breathing, NO_BREATHING), body


def segment(sequences: Sequences, duration_s: int, rng: np.random.Generator) -> CleanSegment:
    if rng.random() < _APNOEA_SHARE:
        drawn, body = _in_apnoea(duration_s, rng)
    else:
        drawn, body = heart(sequences, _KINDS, duration_s, rng), Body.random(rng)
    times_s, rate_hz = sample_times_s(duration_s, rng)
    return CleanSegment(
        render(drawn.beats, drawn.breathing, body, times_s, rng),
        rate_hz,
        Events.annotated(drawn.beats.times_s),
        drawn.rhythms,
        drawn.respiratory_rate_bpm,
    )
