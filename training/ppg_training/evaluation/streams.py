"""One bundle on one split: the recordings, and what `Stream` and NeuroKit2 find in each."""

import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import neurokit2
import numpy as np

from ppg_sdk import Alarm, Alarms, Episode, Reading, Stream
from ppg_signals.arrays import Floats
from ppg_training.data import datasets
from ppg_training.data.datasets import Recording, Split
from ppg_training.data.references import Events
from ppg_training.data.screening import filled
from ppg_training.evaluation.faults import FAULTS

PEER = "NeuroKit2"


def peer_beats(samples: Floats, rate_hz: float) -> Events:
    """NeuroKit2's default recipe, on the whole recording at once."""
    with warnings.catch_warnings(action="ignore"):
        clean = neurokit2.ppg_clean(filled(samples), sampling_rate=rate_hz)
        try:
            peaks = neurokit2.ppg_findpeaks(clean, sampling_rate=rate_hz)["PPG_Peaks"]
        except IndexError:  # how it reports a signal with no wave in it
            peaks = []
    return Events.annotated(np.asarray(peaks) / rate_hz)


def finished_episodes(readings: Iterable[Reading]) -> list[Episode]:
    return [each for reading in readings for each in reading.episodes if each.end_s is not None]


class StreamRun:
    def __init__(self, recording: Recording, model: Path | None) -> None:
        self.recording = recording
        stream = Stream(recording.rate_hz, model=model)
        self.readings = stream.push(recording.ppg, acceleration_g=recording.acceleration_g)
        self.episodes = finished_episodes(self.readings + stream.flush())

    @cached_property
    def peer(self) -> Events:
        return peer_beats(self.recording.ppg, self.recording.rate_hz)

    @cached_property
    def alarms(self) -> list[Alarm]:
        return Alarms().over(self.readings)

    def every(self, step_s: int, start_s: int) -> Iterator[tuple[float, Reading]]:
        return ((reading.time_s, reading) for reading in self.readings[start_s - 1 :: step_s])


class StreamEvaluation:
    def __init__(
        self, data: Path, split: Split, model: Path | None = None, fault: str = ""
    ) -> None:
        """`fault` is a key of FAULTS, which is then applied to every recording."""
        self.data, self.split, self.model, self.fault = data, split, model, fault
        self._runs: dict[str, list[StreamRun]] = {}

    def runs(self, *names: str) -> list[StreamRun]:
        for name in names:
            if name not in self._runs:
                recordings = datasets.load(self.data, name, self.split)
                if self.fault:
                    recordings = list(map(FAULTS[self.fault], recordings))
                self._runs[name] = [StreamRun(recording, self.model) for recording in recordings]
        return [run for name in names for run in self._runs[name]]

    def subject(self, recording: Recording) -> str:
        """Some patients have several records."""
        return next(r["subject"] for r in datasets.assignments() if r["record"] == recording.name)

    def patients(self, *, af: bool) -> list[StreamRun]:
        """The patients of MIMIC PERform AF who have AF, or those who do not."""
        runs = self.runs("mimic_perform_af")
        return [run for run in runs if (run.recording.rhythms == ("af",)) == af]
