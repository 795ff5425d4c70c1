"""What a stream makes of each window that has a reference pressure."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppg_sdk import Stream, frontend
from ppg_signals.arrays import Floats
from ppg_training.data import datasets
from ppg_training.data.datasets import Recording, Split

SOURCES = "vitaldb", "uci", "cinc2015", "outpatients"
WINDOW_S = 30


class Trace(NamedTuple):
    """One recording's reference windows. Pressures and outputs are systolic, then diastolic."""

    times_s: Floats
    true_mmhg: Floats
    outputs: Floats
    shapes: Floats
    source: str
    subject: str


def _rows(recording: Recording, bundle: Path) -> Floats:
    stream, rows = Stream(recording.rate_hz, model=bundle, hop_s=WINDOW_S), []
    step = WINDOW_S * recording.rate_hz
    for number in range(int(len(recording.ppg) / step)):
        for reading in stream.push(
            recording.ppg[round(number * step) : round((number + 1) * step)]
        ):
            true_mmhg = recording.pressure_mmhg(reading.time_s)
            if true_mmhg and reading.blood_pressure:
                rows.append([reading.time_s, *true_mmhg, *stream.pressure_inputs])
    return np.array(rows).reshape(-1, 5 + frontend.SHAPE_FEATURES)


def read(data: Path, split: Split, bundle: Path) -> list[Trace]:
    subjects = {(row["dataset"], row["record"]): row["subject"] for row in datasets.assignments()}
    traces = []
    for source in SOURCES:
        for recording in datasets.load(data, source, split):
            if (recording.arterial or recording.cuff_mmhg) and len(
                rows := _rows(recording, bundle)
            ):
                columns = rows[:, 0], rows[:, 1:3], rows[:, 3:5], rows[:, 5:]
                traces.append(Trace(*columns, source, subjects[source, recording.name]))
    return traces
