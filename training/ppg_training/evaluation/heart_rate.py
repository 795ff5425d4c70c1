"""The heart rate where it is hard: in intensive care, in motion, on hobby sensors and in pauses."""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from ppg_sdk import bundle
from ppg_signals.arrays import Floats
from ppg_training.data.datasets import Recording, beat_annotations
from ppg_training.evaluation import retimed
from ppg_training.evaluation.faults import HOBBY_SENSORS
from ppg_training.evaluation.metric import Baseline, Metric, columns, mean, mean_absolute_error
from ppg_training.evaluation.streams import PEER, StreamEvaluation, StreamRun

FAR_OFF_BPM = 10
WRISTS = {
    "test": ["spc2015", "bami", "wrist_exercise"],
    "validation": ["bami", "galaxy", "wrist_exercise"],
}

_FIRST_S = 20


class Rates(NamedTuple):
    true_bpm: Floats
    given_bpm: Floats
    peer_bpm: Floats

    @property
    def answered(self) -> float:
        return mean(np.isfinite(self.given_bpm))

    def error(self, source: str, headline: bool = False) -> Metric:
        true_bpm, given_bpm, peer_bpm = self
        name = "Heart rate, MAE bpm"
        return mean_absolute_error(name, source, true_bpm, given_bpm, (PEER, peer_bpm), headline)

    def far_off(self, source: str, *, only_high: bool = False) -> Metric:
        errors_bpm = (np.array(self[1:]) - self.true_bpm)[:, np.isfinite(self.given_bpm)]
        ours, theirs = map(mean, (errors_bpm if only_high else abs(errors_bpm)) > FAR_OFF_BPM)
        name = f"Over {FAR_OFF_BPM} bpm {'high' if only_high else 'off'}"
        return Metric(name, source, ours, len(self.true_bpm), self.answered, Baseline(PEER, theirs))


def references(recording: Recording) -> Iterator[tuple[int, int, float]]:
    """Each window's start and end, and the true rate. A set's own windows are 8 s long."""
    if recording.heart_rate_trace:
        for end_s, rate_bpm in zip(*recording.heart_rate_trace, strict=True):
            if _FIRST_S <= end_s <= recording.duration_s:
                yield int(end_s) - 8, int(end_s), rate_bpm
    elif recording.heartbeats:
        for end_s in range(_FIRST_S, int(recording.duration_s) + 1):
            if true_bpm := recording.heartbeats.rate_bpm(end_s - 10, end_s):
                yield end_s - 10, end_s, true_bpm


def rates(runs: Sequence[StreamRun]) -> Rates:
    rows = [
        (true_bpm, run.readings[end_s - 1].heart_rate_bpm, run.peer.rate_bpm(start_s, end_s))
        for run in runs
        for start_s, end_s, true_bpm in references(run.recording)
    ]
    return Rates(*columns(rows, 3))


def _rerun(recordings: Sequence[Recording], model: Path | None) -> Rates:
    return rates([StreamRun(recording, model) for recording in recordings])


def _with_nothing_withheld(recordings: Sequence[Recording], model: Path | None) -> Rates:
    """The tracker's rate at any confidence, and where there is still none, the last one given."""
    with TemporaryDirectory() as folder:
        copy = shutil.copytree(model or bundle.SHIPPED, Path(folder) / "bundle")
        manifest = json.loads((copy / bundle.MANIFEST_FILE).read_bytes())
        if manifest.get("tracker"):
            manifest["tracker"] |= {"with_acceleration": 0, "to_start": 0}
        (copy / bundle.MANIFEST_FILE).write_text(json.dumps(manifest))
        each = [_rerun([recording], copy) for recording in recordings]
    for _, given_bpm, _ in each:
        places = np.where(np.isfinite(given_bpm), np.arange(len(given_bpm)), 0)
        given_bpm[:] = given_bpm[np.maximum.accumulate(places)]
    return Rates(*np.concatenate(each, axis=1))


def in_motion(evaluation: StreamEvaluation) -> Iterator[Metric]:
    for name in WRISTS[evaluation.split]:
        runs = evaluation.runs(name)
        recordings = [run.recording for run in runs]
        with_acceleration = rates(runs)
        yield with_acceleration.error(name, headline=name in ("spc2015", "bami"))
        yield with_acceleration.far_off(name)
        if name == "spc2015":
            yield _with_nothing_withheld(recordings, evaluation.model).error(
                f"{name}, none withheld"
            )
        bare = [replace(recording, acceleration_g=None) for recording in recordings]
        yield _rerun(bare, evaluation.model).far_off(f"{name}, no acceleration")


def with_pauses(
    evaluation: StreamEvaluation, runs: Sequence[StreamRun]
) -> dict[str, list[Recording]]:
    sick_sinus_s = beat_annotations.beat_times_s(evaluation.data / "beat_annotations/mitdb/232.atr")
    beats = np.arange(3 * retimed.DURATION_S)
    found: dict[str, list[Recording]] = {"MIT-BIH 232": [], "4:3 block": []}
    sources = list(retimed.steady_beats(runs))
    for place, source in enumerate(sources):
        start_s = place * retimed.DURATION_S % (sick_sinus_s[-1] - retimed.DURATION_S)
        found["MIT-BIH 232"].append(source.at(sick_sinus_s - start_s))
        atrial_bpm = 70 + 40 * (place + 0.5) / len(sources)
        found["4:3 block"].append(source.at(beats[beats % 4 != 3] * 60 / atrial_bpm))
    return found


def at_the_bedside(evaluation: StreamEvaluation) -> Iterator[Metric]:
    intensive_care = rates(evaluation.runs("cinc2015"))
    yield intensive_care.error("cinc2015")
    yield intensive_care.far_off("cinc2015")
    runs = evaluation.runs("bidmc")
    for name, fault in HOBBY_SENSORS.items():
        yield _rerun([fault(run.recording) for run in runs], evaluation.model).error(
            f"bidmc, {name}"
        )
    for name, recordings in with_pauses(evaluation, runs).items():
        yield _rerun(recordings, evaluation.model).far_off(f"bidmc as {name}", only_high=True)
