"""The suite's own tasks, from the open recordings."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ppg_signals.arrays import Floats
from ppg_training.data import datasets
from ppg_training.data.datasets import Recording, vitaldb_clips
from ppg_training.data.references import Events
from ppg_training.data.rhythms import RHYTHMS
from ppg_training.data.waveforms import is_clean
from ppg_training.errors import DataError
from ppg_training.evaluation.streams import peer_beats
from ppg_training.papers.suite.task import Clips, Signal, Task

_Label = Callable[[Recording, Signal, int, int], ArrayLike | None]
"""For the clip from a start to an end in seconds. None leaves it out."""

_SHORTEST_MARKED_CLIP = 286


def _rhythm(recording: Recording, signal: Signal, start_s: int, end_s: int) -> ArrayLike:
    return [name in recording.rhythms for name in RHYTHMS]


def _af(recording: Recording, signal: Signal, start_s: int, end_s: int) -> ArrayLike:
    return ["af" not in recording.rhythms, "af" in recording.rhythms]


def _rate(events: Events | None, start_s: int, end_s: int) -> ArrayLike | None:
    rate_bpm = events.rate_bpm(start_s, end_s) if events else None
    return [rate_bpm] if rate_bpm else None


def _heart_rate(recording: Recording, signal: Signal, start_s: int, end_s: int) -> ArrayLike | None:
    return _rate(recording.heartbeats, start_s, end_s)


def _breathing(recording: Recording, signal: Signal, start_s: int, end_s: int) -> ArrayLike | None:
    return _rate(recording.breaths, start_s, end_s)


def _pressure(recording: Recording, signal: Signal, start_s: int, end_s: int) -> ArrayLike | None:
    return recording.arterial.pressure_mmhg(end_s) if recording.arterial else None


def _beats(recording: Recording, signal: Signal, start_s: int, end_s: int) -> ArrayLike | None:
    """Where no pulse peaks are published, NeuroKit2's stand in if the ECG has as many beats."""
    heartbeats, rate_hz = recording.heartbeats, recording.rate_hz
    if heartbeats is None or heartbeats.intervals_s(start_s, end_s) is None:
        return None
    times_s = heartbeats.between(start_s, end_s).times_s
    if signal == "ppg" and recording.pulse_peaks_s is not None:
        times_s = Events.annotated(recording.pulse_peaks_s).between(start_s, end_s).times_s
    elif signal == "ppg":
        first_s = max(start_s - 2, 0)
        around = recording.ppg[round(first_s * rate_hz) : round((end_s + 2) * rate_hz)]
        found = Events.annotated(peer_beats(around, rate_hz).times_s + first_s)
        if abs(len(pulses_s := found.between(start_s, end_s).times_s) - len(times_s)) > 1:
            return None
        times_s = pulses_s
    is_beat = np.zeros((1, round((end_s - start_s) * rate_hz)))
    is_beat[0, np.round((times_s - start_s) * rate_hz).astype(int).clip(0, is_beat.size - 1)] = 1
    return is_beat


def _cut(
    recording: Recording, signal: Signal, clip_s: int, label: _Label
) -> Iterator[tuple[Floats, ArrayLike]]:
    samples, rate_hz = getattr(recording, signal), recording.rate_hz
    for end_s in range(clip_s, int(recording.duration_s) + 1, clip_s):
        clip = samples[int((end_s - clip_s) * rate_hz) :][: round(clip_s * rate_hz)]
        target = label(recording, signal, end_s - clip_s, end_s) if is_clean(clip) else None
        if target is not None:
            yield clip, target


def _marked_clips(data: Path, split: str, signal: Signal) -> Clips:
    """The middle of each, so that they stack."""
    found = vitaldb_clips.read_all(data / "vitaldb_clips", split)

    def middle(series: Floats) -> Floats:
        return series[(len(series) - _SHORTEST_MARKED_CLIP) // 2 :][:_SHORTEST_MARKED_CLIP]

    return Clips(
        np.array([middle(clip.ppg) for clip in found]),
        vitaldb_clips.RATE_HZ,
        np.array([middle(clip.abnormal)[None] for clip in found]),
        [clip.case for clip in found],
    )


def open_tasks(data: Path | None) -> dict[str, Task]:
    """Nothing is read until a task runs."""
    load = cache(datasets.load)
    subjects = {(row["dataset"], row["record"]): row["subject"] for row in datasets.assignments()}

    def folder() -> Path:
        if data is None:
            raise DataError("the suite's own tasks need the recordings: give --data")
        return data

    def read(
        source: str, clip_s: int, label: _Label, split: str, signal: Signal, tested_on: str = ""
    ) -> Clips:
        dataset = tested_on if tested_on and split == "test" else source
        recordings = load(folder(), dataset, split)
        rows = [
            (*example, subjects[dataset, recording.name])
            for recording in recordings
            for example in _cut(recording, signal, clip_s, label)
        ]
        samples, targets, patients = (np.array([row[i] for row in rows]) for i in range(3))
        return Clips(samples, recordings[0].rate_hz, targets, patients)

    both: tuple[Signal, ...] = "ppg", "ecg"
    tasks = (
        Task("rhythm", "classification", partial(read, "liu2022", 10, _rhythm)),
        Task("af", "choice", partial(read, "mimic_perform_af", 10, _af), both),
        Task("abnormal_beats", "segmentation", lambda *which: _marked_clips(folder(), *which)),
        Task("beats", "detection", partial(read, "bidmc", 10, _beats, tested_on="capnobase"), both),
        Task("heart_rate", "regression", partial(read, "bidmc", 10, _heart_rate), both),
        Task("respiratory_rate", "regression", partial(read, "bidmc", 30, _breathing), both),
        Task("pressure", "regression", partial(read, "vitaldb", 30, _pressure)),
    )
    return {task.name: task for task in tasks}
