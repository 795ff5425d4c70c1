"""One bundle on one split: the recordings, and what the SDK and NeuroKit2 make of each."""

import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import neurokit2
import numpy as np

from ppg_sdk import Reading, analyze
from ppg_signals.arrays import Floats
from ppg_training import datasets
from ppg_training.datasets import Recording, Split
from ppg_training.references import Events
from ppg_training.screening import filled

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


class Run:
    def __init__(self, recording: Recording, model: Path | None) -> None:
        self.recording = recording
        self.readings = analyze(recording.ppg, recording.rate_hz, model=model)

    @cached_property
    def peer(self) -> Events:
        return peer_beats(self.recording.ppg, self.recording.rate_hz)

    def every(self, step_s: int, start_s: int) -> Iterator[tuple[float, Reading]]:
        return ((reading.time_s, reading) for reading in self.readings[start_s - 1 :: step_s])


class Trial:
    def __init__(self, data: Path, split: Split, model: Path | None = None) -> None:
        self.data, self.split, self.model = data, split, model
        self._runs: dict[str, list[Run]] = {}

    def runs(self, *names: str) -> list[Run]:
        for name in names:
            if name not in self._runs:
                recordings = datasets.load(self.data, name, self.split)
                self._runs[name] = [Run(recording, self.model) for recording in recordings]
        return [run for name in names for run in self._runs[name]]

    def patients(self, *, af: bool) -> list[Run]:
        """Of MIMIC PERform AF."""
        runs = self.runs("mimic_perform_af")
        return [run for run in runs if (run.recording.rhythms == ("af",)) == af]
