"""Alarms with their default limits: those that should come, and those that should not."""

from collections.abc import Iterator, Sequence

import numpy as np

from ppg_sdk import Alarm, AlarmKind, Alarms
from ppg_training.data import datasets
from ppg_training.evaluation import retimed
from ppg_training.evaluation.heart_rate import FAR_OFF_BPM
from ppg_training.evaluation.metric import Metric, mean
from ppg_training.evaluation.streams import StreamEvaluation, StreamRun

QUIET_SOURCES = {"test": ["capnobase", "marsh", "bidmc"], "validation": ["bidmc"]}

_ALARM_S = 300
_MATCHED_FROM_S, _MATCHED_TO_S = 280, 305
_STOPS = AlarmKind.PAUSE, AlarmKind.PULSE_LOST
_MATCHES = {
    "Bradycardia": (AlarmKind.BRADYCARDIA, *_STOPS),
    "Tachycardia": (AlarmKind.TACHYCARDIA,),
}
_LIMITS_BPM = {AlarmKind.BRADYCARDIA: 50, AlarmKind.TACHYCARDIA: 120}
_KINDS = {
    "Asystole": "asystole",
    "Bradycardia": "bradycardia",
    "Tachycardia": "tachycardia",
    "Ventricular_Tachycardia": "VT",
    "Ventricular_Flutter_Fib": "VF",
}


def _each_second(run: StreamRun) -> list[list[Alarm]]:
    alarms = Alarms()
    return [alarms.update(reading) for reading in run.readings]


def _is_matched(run: StreamRun) -> bool:
    seconds = _each_second(run)[_MATCHED_FROM_S - 1 : _MATCHED_TO_S]
    kinds = _MATCHES[run.recording.true_alarm]
    return any(alarm.kind in kinds for alarms in seconds for alarm in alarms)


def _reassures(run: StreamRun) -> bool:
    label = run.readings[_ALARM_S - 1].rhythm or ""
    return label.startswith("sinus") and not _each_second(run)[_ALARM_S - 1]


def true_alarms(evaluation: StreamEvaluation) -> Iterator[Metric]:
    """There are so few that the splits up to this one are pooled."""
    splits: Sequence[datasets.Split] = ["train", "validation", "test"]
    runs = [
        StreamRun(recording, evaluation.model)
        for split in splits[: splits.index(evaluation.split) + 1]
        for recording in datasets.load(evaluation.data, "cinc2015", split)
        if recording.true_alarm
    ]
    by_kind = {kind: [run for run in runs if run.recording.true_alarm == kind] for kind in _KINDS}
    for kind in _MATCHES:
        matched = list(map(_is_matched, by_kind[kind]))
        source = f"cinc2015, {_KINDS[kind]}"
        yield Metric("True alarms that are matched", source, mean(matched), len(matched))
    name = "True alarms with a sinus label and no alarm"
    yield Metric(name, "cinc2015, all kinds", mean(list(map(_reassures, runs))), len(runs))
    for kind, some in by_kind.items():
        yield Metric(
            name, f"cinc2015, {_KINDS[kind]}", mean(list(map(_reassures, some))), len(some)
        )


def pauses(evaluation: StreamEvaluation) -> Iterator[Metric]:
    named = []
    for place, source in enumerate(retimed.steady_beats(evaluation.runs("bidmc"))):
        lengths_s = np.roll(np.linspace(3, 6, 6), place)
        steady_s = np.full(round(22 / source.interval_s), source.interval_s)
        intervals_s = np.concatenate([np.r_[steady_s, length_s] for length_s in lengths_s])
        feet_s = np.cumsum(np.r_[0, intervals_s, steady_s, steady_s])
        alarms = StreamRun(source.at(feet_s), evaluation.model).alarms
        for start_s, length_s in zip(feet_s[:-1][np.diff(feet_s) > 2.9], lengths_s, strict=True):
            near = [a for a in alarms if a.kind is AlarmKind.PAUSE and abs(a.start_s - start_s) < 1]
            named.append(any(abs((alarm.extreme or 0) - length_s) <= 0.2 for alarm in near))
    yield Metric("Pauses of 3 to 6 s that are named", "bidmc, re-timed", mean(named), len(named))


def _is_contradicted(alarm: Alarm, run: StreamRun) -> bool:
    """No 5 s of the ECG, from 10 s before the alarm to its end, comes near the limit."""
    heartbeats = run.recording.heartbeats
    if alarm.kind not in _LIMITS_BPM or heartbeats is None:
        return False
    ends_s = np.arange(alarm.start_s - 5, (alarm.end_s or run.recording.duration_s) + 1)
    rates_bpm = [bpm for end_s in ends_s if (bpm := heartbeats.rate_bpm(end_s - 5, end_s))]
    if len(rates_bpm) < len(ends_s) / 2:
        return False
    if alarm.kind is AlarmKind.BRADYCARDIA:
        return min(rates_bpm) > _LIMITS_BPM[alarm.kind] + FAR_OFF_BPM
    return max(rates_bpm) < _LIMITS_BPM[alarm.kind] - FAR_OFF_BPM


def false_alarms(evaluation: StreamEvaluation) -> Iterator[Metric]:
    for names in QUIET_SOURCES[evaluation.split], ["cinc2015"]:
        runs = evaluation.runs(*names)
        alarms = [(alarm, run) for run in runs for alarm in run.alarms]
        counts = {f"{kind} alarms": sum(a.kind is kind for a, _ in alarms) for kind in _STOPS}
        counts["Rate alarms that the ECG contradicts"] = sum(_is_contradicted(*a) for a in alarms)
        counts["no_signal alarms"] = sum(a.kind is AlarmKind.NO_SIGNAL for a, _ in alarms)
        seconds = sum(len(run.readings) for run in runs)
        for name, count in counts.items():
            yield Metric(f"{name}, an hour", ", ".join(names), 3600 * count / seconds, seconds)
