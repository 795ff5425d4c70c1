"""Steady beats laid at new times: pauses, heart block, and beats that are nearly too weak to see.

No recording with a PPG has many of these. They teach that a long interval holds a lost beat only
where the wave shows one.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ppg_sdk import frontend
from ppg_signals.arrays import Floats
from ppg_signals.simulator import rhythms
from ppg_signals.simulator.breathing import Breathing
from ppg_signals.simulator.chance import log_uniform
from ppg_signals.simulator.pulse import Body, render
from ppg_training.data import retiming
from ppg_training.data.datasets import Recording
from ppg_training.data.references import Events
from ppg_training.student.examples.analysis import Analysis
from ppg_training.student.examples.clean_segment import CleanSegment, sample_times_s
from ppg_training.student.examples.recorded import sampled

_KINDS = {"pauses": 0.2, "sick sinus": 0.19, "block": 0.19, "weak early": 0.18}
_KINDS |= {"alternans": 0.07, "slowing": 0.08, "steady": 0.09}
_SOURCE_S, _SOURCE_HZ = 14, 50
_SLOWEST_SOURCE_BPM, _FASTEST_SOURCE_BPM = 40, 180
_SOURCE_TIMES_S = np.arange(_SOURCE_S * _SOURCE_HZ + 1) / _SOURCE_HZ
_LEAD_S = 12  # the beats start this much earlier, so that a pattern starts at any point
_NOT_SINUS = "pac", "pvc"  # a blocked premature beat leaves the same pulse


def _steady_beats(
    recordings: Sequence[Recording], rate_bpm: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Some clean beats at about that rate, recorded if a few tries find any, and their feet."""
    for _ in range(4 if recordings and rng.random() < 0.8 else 0):
        recording = recordings[int(rng.integers(len(recordings)))]
        start_s, beats = rng.uniform(0, recording.duration_s - 2 * _SOURCE_S), recording.heartbeats
        if beats is None or not beats.looks_sinus(start_s, start_s + 2 * _SOURCE_S):
            continue
        own_bpm = beats.rate_bpm(start_s, start_s + _SOURCE_S) or rate_bpm
        speed = float(np.clip((rate_bpm / own_bpm) ** rng.uniform(0, 0.7), 0.8, 1.4))
        pulse = sampled(recording, start_s + speed * _SOURCE_TIMES_S)
        analysis = Analysis(pulse, _SOURCE_HZ, _SOURCE_S, sign=1)
        intervals_s = np.diff(analysis.found_s)
        if len(intervals_s) > 6 and np.isfinite(pulse).all() and np.ptp(intervals_s) < 0.15:
            return pulse, retiming.feet_s(pulse, _SOURCE_HZ, analysis.found_s)
    breathing = Breathing(_SOURCE_S, 15, rng)
    steady = rhythms.sinus(_SOURCE_S, rate_bpm, breathing, rng)
    pulse = render(steady, breathing, Body.random(rng), _SOURCE_TIMES_S, rng)
    return pulse, steady.times_s[(steady.times_s > 2) & (steady.times_s < _SOURCE_S)]


def with_real_beats(
    recordings: Sequence[Recording],
    feet_s: Floats,
    heights: Floats,
    times_s: Floats,
    rng: np.random.Generator,
) -> Floats:
    """A pulse with a beat of each height at each foot."""
    rate_bpm = max(60 / float(np.quantile(np.diff(feet_s), 0.8)), _SLOWEST_SOURCE_BPM)
    source, own_feet_s = _steady_beats(recordings, min(rate_bpm, _FASTEST_SOURCE_BPM), rng)
    if rng.random() < 0.3:  # a lopsided gain sharpens the peaks, or rounds them
        source = (source - source.min()) / (np.ptp(source) + 1e-9)
        source = source ** log_uniform(0.6, 1.8, rng)
    return retiming.retimed(
        source,
        _SOURCE_HZ,
        own_feet_s,
        feet_s,
        times_s,
        heights=heights,
        unchanged_share=rng.uniform(0.4, 0.9),
        squeeze=rng.choice([0, rng.random(), 1]),
    )


def _beats(
    kind: str, duration_s: int, rate_bpm: float, breathing: Breathing, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each heartbeat's time, and the height of its pulse."""
    swing = log_uniform(0.002, 0.04, rng)
    beats = rhythms.sinus(duration_s + 2 * _LEAD_S, rate_bpm, breathing, rng, arrhythmia=swing)
    if kind == "pauses":
        pause_s = max(log_uniform(1.6, 8, rng), 1.7 * 60 / rate_bpm)
        beats = rhythms.with_pauses(beats, int(log_uniform(3, 25, rng)), pause_s)
    elif kind == "sick sinus":
        intervals_s = np.diff(beats.times_s, prepend=0)
        paused = rng.random(len(intervals_s)) < rng.uniform(0.1, 0.5)
        intervals_s[paused] = 1.5 * 3 ** (rng.random(paused.sum()) ** 2)
        beats = rhythms.Heartbeats(np.cumsum(intervals_s), beats.origins)
    elif kind == "slowing":
        since_s = beats.times_s - rng.uniform(0, duration_s + _LEAD_S)
        done = np.clip(since_s / log_uniform(0.5, 12, rng), 0, 1)
        slowed = (rate_bpm / rng.uniform(18, 45)) ** done
        intervals_s = np.diff(beats.times_s, prepend=0) * slowed
        beats = rhythms.Heartbeats(np.cumsum(intervals_s), beats.origins)
    elif kind == "block":
        beats = rhythms.with_block(beats, int(log_uniform(3, 9, rng)))
    times_s, heights = beats.times_s - rng.uniform(2, _LEAD_S), np.ones(len(beats.times_s))
    if kind == "weak early":
        every = rng.choice([2, 2, 3, 4])
        times_s[1::every] -= rng.uniform(0.15, 0.4) * 60 / rate_bpm
        heights[1::every] = log_uniform(0.07, 0.4, rng)
    elif kind == "alternans":
        heights[1::2] = log_uniform(0.1, 0.8, rng)
    return times_s, heights


def segment(
    recordings: Sequence[Recording], duration_s: int, rng: np.random.Generator
) -> CleanSegment:
    kind, rate_bpm = rng.choice(list(_KINDS), p=list(_KINDS.values())), log_uniform(55, 125, rng)
    if kind == "steady":  # or the network would take any re-timed beats for a block
        rate_bpm = log_uniform(22, 110, rng)
    breathing = Breathing(duration_s + 2 * _LEAD_S, log_uniform(8, 25, rng), rng)
    feet_s, heights = _beats(kind, duration_s, rate_bpm, breathing, rng)
    times_s, rate_hz = sample_times_s(duration_s, rng)
    pulse = with_real_beats(recordings, feet_s, heights, times_s, rng)
    if rng.random() < 0.5:
        pulse += log_uniform(0.01, 0.3, rng) * breathing.wave(times_s)
    found = CleanSegment(
        pulse, rate_hz, Events.annotated(feet_s), is_retimed=True, suits_teachers=False
    )
    if kind == "steady":
        return replace(found, rhythms=("sinus",))
    if kind == "slowing":
        return found
    seen_s = feet_s[(feet_s > max(1, duration_s - frontend.WINDOW_S)) & (feet_s < duration_s - 1)]
    uneven = len(seen_s) > 2 and np.ptp(np.diff(seen_s)) > 0.25 * 60 / rate_bpm
    return replace(found, rhythms=_NOT_SINUS if uneven else ())
