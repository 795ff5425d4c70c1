"""From trained networks to a bundle: quantise, check, and fit the decisions on validation."""

import hashlib
import json
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from ppg_export.fitting import pressure_traces, pressure_weights
from ppg_export.formats import onnx_graph, quantise, tflite
from ppg_sdk import analyze, bundle
from ppg_sdk.bundle import MANIFEST_FILE
from ppg_sdk.manifest import (
    FORMAT_VERSION,
    FRONT_END,
    NEVER,
    Manifest,
    RhythmClass,
    Thresholds,
    TrackerThresholds,
)
from ppg_training.data.datasets import Recording, ppg_bp
from ppg_training.data.rhythms import MEANINGS
from ppg_training.errors import DataError
from ppg_training.models.student import Student
from ppg_training.models.tracker import RateTracker
from ppg_training.student.examples.batches import Batches
from ppg_training.tracker.batches import Batches as TrackerBatches

_DECISIONS = Path(__file__).parent / "decisions.toml"
_CALIBRATION_STEPS = 6
_LEAST_PRECISION = 0.8
_MOST_AUROC_LOST = 0.005
_MOST_ERROR_GAINED = 0.03


class Networks(NamedTuple):
    """As ONNX files."""

    trunk: bytes
    heads: bytes
    tracker: bytes


def int8_student(student: Student, batches: Batches) -> tuple[bytes, bytes]:
    """Its trunk and its heads."""
    groups = [group for step in range(_CALIBRATION_STEPS) for group in batches[step]]
    for_trunk, for_heads = onnx_graph.feeds(student, groups)
    return (
        quantise.to_int8(onnx_graph.trunk_to_onnx(student, for_trunk[0]), for_trunk),
        quantise.to_int8(onnx_graph.heads_to_onnx(student, for_heads[0]), for_heads),
    )


def int8_tracker(tracker: RateTracker, batches: TrackerBatches) -> bytes:
    each_step = (batches[step].spectra for step in range(_CALIBRATION_STEPS))
    examples = [feed for each in each_step for feed in onnx_graph.tracker_feeds(tracker, each)]
    return quantise.to_int8(onnx_graph.tracker_to_onnx(tracker, examples[0]), examples)


def shipped_tracker() -> bytes:
    return bundle.read(None, "onnx").by_name["tracker"]


@lru_cache(maxsize=2)
def _files(networks: Networks) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for name, network in networks._asdict().items():
        files |= {f"{name}.onnx": network, f"{name}.tflite": tflite.from_onnx(network)}
    return files


def unfitted(networks: Networks, classes: Sequence[str]) -> Manifest:
    """A manifest with the decisions of decisions.toml, and no pressure fitted yet."""
    decisions = tomllib.loads(_DECISIONS.read_text(encoding="utf-8"))

    def rhythm_class(name: str, label: str) -> RhythmClass:
        labels = decisions["labels"]
        return RhythmClass(name, label, **labels.get(label, labels["usual"]))

    return Manifest(
        FORMAT_VERSION,
        FRONT_END,
        {name: hashlib.sha256(data).hexdigest() for name, data in _files(networks).items()},
        decisions["activation"],
        decisions["temperature"],
        [rhythm_class(name, decisions["classes"][name]) for name in classes],
        Thresholds(**decisions["thresholds"]),
        pressure_weights.UNFITTED[0],
        pressure_weights.UNFITTED[1],
        TrackerThresholds(**decisions["tracker"]),
        rhythm_class("arrhythmia", "arrhythmia"),
    )


def write(folder: Path, networks: Networks, manifest: Manifest) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in _files(networks).items():
        (folder / name).write_bytes(data)
    (folder / MANIFEST_FILE).write_text(json.dumps(asdict(manifest), indent=2) + "\n", "utf-8")


@contextmanager
def draft(networks: Networks, manifest: Manifest) -> Iterator[Path]:
    """A temporary bundle, so that a stream can run it while it is being fitted."""
    with TemporaryDirectory() as folder:
        write(Path(folder), networks, manifest)
        yield Path(folder)


def check_int8(in_float: dict[str, float], in_int8: dict[str, float]) -> None:
    """Refuses an int8 network whose metrics on the window sets are much worse than in float."""
    for name, before in in_float.items():
        after = in_int8[name]
        if (name.endswith("AUROC") and not after >= before - _MOST_AUROC_LOST) or (
            name.endswith("MAE") and not after <= before * (1 + _MOST_ERROR_GAINED)
        ):
            raise DataError(
                f"no bundle was written: int8 takes {name} from {before:.4f} to {after:.4f}, "
                f"past the limit of {_MOST_AUROC_LOST} AUROC or {_MOST_ERROR_GAINED:.0%} MAE"
            )


def confirm_labels(networks: Networks, manifest: Manifest, clips: Sequence[Recording]) -> Manifest:
    """Withdraws each abnormal label that a stream gets wrong too often on those clips."""
    right = defaultdict(list)
    with draft(networks, manifest) as folder:
        for clip in clips:
            label = analyze(clip.ppg, clip.rate_hz, model=folder)[-1].rhythm
            if label in MEANINGS:
                right[label].append(clip.rhythms[0] in MEANINGS[label])

    def confirmed(rhythm: RhythmClass) -> RhythmClass:
        given = right[rhythm.label]
        if rhythm.abnormal and sum(given) < _LEAST_PRECISION * len(given):
            return replace(rhythm, start=NEVER)
        return rhythm

    unclear = manifest.arrhythmia and confirmed(manifest.arrhythmia)
    return replace(manifest, classes=list(map(confirmed, manifest.classes)), arrhythmia=unclear)


def fit_pressure(networks: Networks, manifest: Manifest, data: Path) -> Manifest:
    with draft(networks, manifest) as folder:
        seen = pressure_traces.read(data, "train", folder)
        unseen = pressure_traces.read(data, "validation", folder)
    awake_mmhg = np.array([each.cuff_mmhg for each in ppg_bp.read_all(data / "ppg_bp")])
    systolic, diastolic = (pressure_weights.fit(seen, unseen, awake_mmhg, side) for side in (0, 1))
    return replace(manifest, systolic=systolic, diastolic=diastolic)
