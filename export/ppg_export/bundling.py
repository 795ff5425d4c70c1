"""Writes a bundle."""

import hashlib
import json
import tomllib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from ppg_export import onnx_graph, pressure_fit
from ppg_sdk import runtimes
from ppg_sdk.bundle import MANIFEST_FILE
from ppg_sdk.manifest import FORMAT_VERSION, FRONT_END, PressureFit
from ppg_training.datasets import Recording
from ppg_training.examples.batches import Batches
from ppg_training.student import Student

_DECISIONS = Path(__file__).parent / "decisions.toml"
_CALIBRATION_STEPS = 6


def int8_network(student: Student, batches: Batches) -> bytes:
    groups = [group for step in range(_CALIBRATION_STEPS) for group in batches[step]]
    examples = list(onnx_graph.feeds(student, groups))
    graph = onnx_graph.to_onnx(student, examples[0])
    return bytes(onnx_graph.quantise(graph, examples).SerializeToString())


def fit_pressure(
    network: bytes, seen: Sequence[Recording], unseen: Sequence[Recording]
) -> list[PressureFit]:
    with TemporaryDirectory() as folder:
        write(Path(folder), network, pressure_fit.UNFITTED)
        traces = [[pressure_fit.trace(r, Path(folder)) for r in group] for group in (seen, unseen)]
    return [pressure_fit.fit(traces[0], traces[1], column) for column in (0, 1)]


def write(folder: Path, network: bytes, pressure: Sequence[PressureFit]) -> None:
    file_name = runtimes.file_name("onnx")
    manifest = {
        "format_version": FORMAT_VERSION,
        "front_end": FRONT_END,
        "sha256": {file_name: hashlib.sha256(network).hexdigest()},
        **tomllib.loads(_DECISIONS.read_text(encoding="utf-8")),
        "systolic": asdict(pressure[0]),
        "diastolic": asdict(pressure[1]),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / file_name).write_bytes(network)
    (folder / MANIFEST_FILE).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
