"""Blood pressure against a reference: with no calibration, and with a cuff every 15 minutes."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ppg_sdk import BloodPressure, CalibrationError, Stream
from ppg_training.data import datasets
from ppg_training.data.datasets import Recording
from ppg_training.evaluation.metric import Metric, columns, mean, mean_absolute_error
from ppg_training.evaluation.streams import StreamEvaluation

_CUFF_EVERY_S = 900
_SOURCES = {
    "test": ["vitaldb", "uci", "outpatients"],
    "validation": ["vitaldb", "uci", "cinc2015"],
}

_Pair = tuple[float, float]
_Window = tuple[_Pair, BloodPressure | None, _Pair]
"""The true pressures, the stream's, and the baseline's."""


def _references(recording: Recording) -> Iterator[tuple[int, _Pair]]:
    first_s = 60 if recording.duration_s > _CUFF_EVERY_S else 30
    for end_s in range(first_s, int(recording.duration_s) + 1, 30):
        if true_mmhg := recording.pressure_mmhg(end_s):
            yield end_s, true_mmhg


def _with_cuff(recording: Recording, model: Path | None) -> Iterator[_Window]:
    """A cuff reading that is refused is tried again in the next window. Neither is scored."""
    stream = Stream(recording.rate_hz, model=model)
    position, due_s, cuff_mmhg = 0, 0, (math.nan, math.nan)
    for end_s, true_mmhg in _references(recording):
        end = math.ceil(end_s * recording.rate_hz)
        given = stream.push(recording.ppg[position:end])[-1].blood_pressure
        position = end
        if end_s >= due_s:
            with suppress(CalibrationError):
                stream.calibrate_blood_pressure(*true_mmhg)
                due_s, cuff_mmhg = end_s + _CUFF_EVERY_S, true_mmhg
                continue
        yield true_mmhg, given if given and given.calibrated else None, cuff_mmhg


def _score(windows: list[_Window], source: str, mode: str, baseline: str) -> Iterator[Metric]:
    for column, side in enumerate(("systolic", "diastolic")):
        rows = [
            (
                true[column],
                beside[column],
                getattr(given, f"{side}_mmhg", None),
                *getattr(given, f"{side}_range_mmhg", (None, None)),
            )
            for true, given, beside in windows
        ]
        truths, baselines, estimates, lows, highs = columns(rows, 5)
        measure = f"{side.capitalize()}, {mode}, MAE mmHg"
        error = mean_absolute_error(measure, source, truths, estimates, (baseline, baselines))
        yield replace(error, headline=source == "vitaldb")
        if (side, source) == ("systolic", "vitaldb"):
            for edge, at in (
                ("systolic under 90", truths < 90),
                ("systolic over 160", truths > 160),
            ):
                yield mean_absolute_error(
                    measure, edge, truths[at], estimates[at], (baseline, baselines[at])
                )
        inside = mean(((lows <= truths) & (truths <= highs))[np.isfinite(estimates)])
        measure = f"{side.capitalize()}, {mode}, in range"
        yield Metric(measure, source, inside, len(rows), error.answered)


def _one_median_for_all(data: Path) -> _Pair:
    """The middle one of the sources' medians."""
    medians = [
        np.median(
            [p for r in datasets.load(data, name, "train") for _, p in _references(r)], axis=0
        )
        for name in _SOURCES["test"]
    ]
    systolic, diastolic = np.median(medians, axis=0)
    return systolic, diastolic


def metrics(evaluation: StreamEvaluation) -> Iterator[Metric]:
    median_mmhg = _one_median_for_all(evaluation.data)
    for source in _SOURCES[evaluation.split]:
        windows: list[_Window] = [
            (true_mmhg, run.readings[end_s - 1].blood_pressure, median_mmhg)
            for run in evaluation.runs(source)
            for end_s, true_mmhg in _references(run.recording)
        ]
        yield from _score(windows, source, "no cuff", "one median")
    runs = evaluation.runs("vitaldb")
    windows = [window for run in runs for window in _with_cuff(run.recording, evaluation.model)]
    yield from _score(windows, "vitaldb", "cuff", "last cuff")
