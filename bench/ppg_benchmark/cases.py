"""Each runtime with the shipped networks, in int8 and in float."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ppg_benchmark.results import single, spread
from ppg_sdk import bundle
from ppg_training.evaluation.results import Measure

Cases = dict[str, tuple[str, str | None]]
"""By label: a runtime, and a bundle's folder, or None for the shipped bundle."""


def _float_bundle(folder: Path) -> None:
    from ppg_export.formats import dequantise, tflite

    files = bundle.read(None, "onnx")
    manifest = json.loads(files.manifest_json)
    folder.mkdir()
    for name, int8 in files.by_name.items():
        network = dequantise.to_float(int8)
        for runtime, data in ("onnx", network), ("tflite", tflite.from_onnx(network)):
            (folder / f"{name}.{runtime}").write_bytes(data)
            manifest["sha256"][f"{name}.{runtime}"] = hashlib.sha256(data).hexdigest()
    (folder / bundle.MANIFEST_FILE).write_text(json.dumps(manifest))


def prepare(names: Sequence[str], scratch: Path) -> Cases:
    cases: Cases = {f"{name} int8": (name, None) for name in names}
    with suppress(ModuleNotFoundError):  # 32-bit Arm has no wheels to write the float files with
        _float_bundle(scratch / "float")
        cases |= {f"{name} float": (name, str(scratch / "float")) for name in names}
    return cases | {"no network": ("none", None)}


def stage_measures(
    by_case: Mapping[str, Mapping[str, Sequence[float]]], unit: str
) -> Iterator[Measure]:
    """The C stages are the same in every case, and are given once."""
    for name, costs in next(iter(by_case.values())).items():
        if name != "network":
            yield spread(f"Stage: {name}", costs, unit)
    for label, stages in by_case.items():
        yield spread(f"Stage: network, {label}", stages["network"], unit)


def file_sizes(cases: Cases) -> Iterator[Measure]:
    for label, (runtime, folder) in cases.items():
        if runtime != "none":
            size = sum(map(len, bundle.read(folder, runtime).networks))
            yield single(f"File, {label}", size / 1e3, "KB", note="all networks")
