"""The speed table for the machine that runs it."""

import json
import os
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from ppg_benchmark.workload import SECONDS, SIGNAL_VARIABLE
from ppg_sdk import PpgError, bundle
from ppg_signals.arrays import Floats

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Results(NamedTuple):
    machine: str
    rows: list[tuple[str, str, str]]
    """A measure, its value, and what that means."""


def _python(arguments: list[str], folder: Path, variables: dict[str, str]) -> str:
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise PpgError(f"a benchmark failed: {(done.stdout + done.stderr)[-400:]}")
    return done.stdout


def _timings(folder: Path, signal_file: Path) -> dict[str, Any]:
    (folder / "pytest.ini").write_text("[pytest]\npython_functions = bench_*\n")
    arguments = ["-m", "pytest", "-q", "-c", "pytest.ini", "--pyargs", "ppg_benchmark.timings"]
    arguments += ["--benchmark-timer=time.process_time", "--benchmark-json=timings.json"]
    _python(arguments, folder, _ONE_THREAD | {SIGNAL_VARIABLE: str(signal_file)})
    return dict(json.loads((folder / "timings.json").read_text()))


def _footprint(folder: Path, signal_file: Path) -> dict[str, float]:
    runs = [
        json.loads(
            _python(
                ["-m", "ppg_benchmark.footprint", str(time.time()), str(signal_file)], folder, {}
            )
        )
        for _ in range(3)
    ]
    return {name: median(run[name] for run in runs) for name in runs[0]}


def measure(samples: Floats) -> Results:
    with TemporaryDirectory() as name:
        folder, signal_file = Path(name), Path(name) / "signal.npy"
        np.save(signal_file, samples)
        timings, footprint = _timings(folder, signal_file), _footprint(folder, signal_file)

    costs_us = {
        case["name"].removeprefix("bench_"): 1e6
        * case["stats"]["median"]
        / case["extra_info"].get("updates", SECONDS)
        for case in timings["benchmarks"]
    }
    peer_us, update_us = costs_us["peer"], costs_us["update[onnx]"]
    rows = [("NeuroKit2, beats alone on the newest 30 s", f"{peer_us:.0f} us", "the peer")]
    for label, case in (("onnx, every vital sign", "update[onnx]"), ("none", "update[none]")):
        meaning = f"{peer_us / costs_us[case]:.1f}x faster than the peer"
        rows.append((f"An update, runtime {label}", f"{costs_us[case]:.0f} us", meaning))
    for label, case in (
        ("An update among 1,000 interleaved streams", "interleaved"),
        ("The same second, one sample at a time", "one_by_one"),
        ("An update while searching noise for a pulse", "searching"),
    ):
        rows.append(
            (label, f"{costs_us[case]:.0f} us", f"{costs_us[case] / update_us:.2f}x an update")
        )
    network_bytes = (bundle.SHIPPED / "student.onnx").stat().st_size
    rows += [
        ("Memory per further stream", f"{footprint['further_bytes'] / 1e3:.0f} KB", ""),
        ("Process with one stream", f"{footprint['one_bytes'] / 1e6:.0f} MB", "resident"),
        ("Process start to first push", f"{footprint['start_s']:.2f} s", "wall clock"),
        ("Shipped network, ONNX", f"{network_bytes / 1e3:.0f} KB", ""),
    ]
    host = timings["machine_info"]
    versions = [f"{name} {version(name)}" for name in ("numpy", "onnxruntime", "neurokit2")]
    cpu = host["cpu"].get("brand_raw", host["machine"])
    return Results(", ".join([cpu, f"Python {host['python_version']}", *versions]), rows)
