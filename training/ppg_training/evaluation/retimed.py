"""A record's own beats laid at chosen times, for rhythms of which there is no PPG."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ppg_signals.arrays import Floats
from ppg_training.data import retiming
from ppg_training.data.datasets import Recording
from ppg_training.data.references import Events
from ppg_training.evaluation.streams import StreamRun

DURATION_S = 180

_FIRST_S = 20
_SOURCE_S = 30


class SteadyBeats(NamedTuple):
    recording: Recording
    feet_s: Floats

    def at(self, new_feet_s: Floats) -> Recording:
        ppg, rate_hz = self.recording.ppg, self.recording.rate_hz
        times_s = np.arange(DURATION_S * rate_hz) / rate_hz
        laid = retiming.retimed(ppg, rate_hz, self.feet_s, new_feet_s, times_s)
        return Recording(
            self.recording.name, laid, rate_hz, heartbeats=Events.annotated(new_feet_s)
        )

    @property
    def interval_s(self) -> float:
        return float(np.median(np.diff(self.feet_s)))


def steady_beats(runs: Sequence[StreamRun]) -> Iterator[SteadyBeats]:
    """Of each record, the first half minute in which the ECG and the peer's pulses are steady."""
    for run in runs:
        recording, heartbeats = run.recording, run.recording.heartbeats
        for start_s in range(_FIRST_S, int(recording.duration_s) - _SOURCE_S, 5):
            span_s = start_s, start_s + _SOURCE_S
            if heartbeats and heartbeats.looks_sinus(*span_s) and run.peer.looks_sinus(*span_s):
                peaks_s = run.peer.between(*span_s).times_s
                yield SteadyBeats(
                    recording, retiming.feet_s(recording.ppg, recording.rate_hz, peaks_s)
                )
                break
