"""The measures of the machine that runs this."""

import json
import os
import platform
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from ppg_benchmark import board, cases, probes, saved_files
from ppg_benchmark.probes import peers, recordings
from ppg_benchmark.results import run_results, single, spread
from ppg_benchmark.workload import SECONDS, Workload
from ppg_sdk import runtimes
from ppg_training.evaluation.results import Better, Measure, Results

_PACKAGES = "ppg-sdk numpy ai-edge-litert tflite-runtime onnxruntime neurokit2 heartpy"
_OTHER_USES = {
    "interleaved": "Update among 1,000 interleaved streams",
    "one by one": "Update, one sample at a time",
    "still": "Update with a still accelerometer",
    "moving": "Update in simulated motion, with acceleration and red",
    "searching": "Update while searching noise",
}


def _versions() -> dict[str, str]:
    found = {"Python": platform.python_version()}
    for name in _PACKAGES.split():
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def _speed(workload: Workload, scratch: Path, ours: cases.Cases, rounds: int) -> Iterator[Measure]:
    files = workload.saved(scratch), workload.others_saved(scratch)
    found = probes.run("speed", *files, json.dumps(ours), rounds)
    cpu_us, default = found["cpu_us"], next(iter(ours))

    def cost(name: str, label: str, better: Better = "lower", note: str = "") -> Measure:
        measure = spread(name, found["latencies_us"][label], "us", better, note)
        return replace(measure, values=measure.values | {"value": cpu_us[label]})

    def against_peer(label: str) -> list[str]:
        return [f"{cpu_us[peers.FASTEST] / cpu_us[label]:.1f}x faster"] if has_peer else []

    if has_peer := peers.FASTEST in cpu_us:
        ratio = cpu_us[peers.FASTEST] / cpu_us[default]
        yield single("Faster than NeuroKit2", ratio, "times", "higher", default)
    yield single("Streams a core", 1e6 / cpu_us[default], "streams", "higher", default)
    for label in ours:
        yield cost(f"Update, {label}", label, note="".join(against_peer(label)))
    for other in workload.others:
        label = f"Update on {other.name}"
        notes = [] if other.acceleration_g is None else ["with acceleration"]
        yield cost(label, label, note=", ".join(against_peer(label) + notes))
    for label, name in _OTHER_USES.items():
        notes = [f"{cpu_us[label] / cpu_us[default]:.2f}x an update"]
        yield cost(name, label, note=", ".join(against_peer(label) + notes))
    for label in cpu_us:
        if label not in ours and label not in _OTHER_USES and not label.startswith("Update"):
            yield cost(label, label, "neither", "on the newest 30 s")
    yield from cases.stage_measures(found["stages_us"], "us")


def _recordings(signal_file: Path, loops: list[int]) -> Iterator[Measure]:
    found: dict[str, list[float]] = probes.run("recordings", signal_file, *loops)
    plainest = f"ppg analyze on {saved_files.PLAINEST}"
    for name, times_s in found.items():
        for size, (count, time_s) in enumerate(zip(loops, times_s, strict=True)):
            note = ""
            if name == recordings.ANALYZE and recordings.PEER in found:
                note = f"{found[recordings.PEER][size] / time_s:.1f}x faster than ppg_process"
            elif name.startswith("ppg analyze on") and name != plainest:
                note = f"{time_s / found[plainest][size]:.2f}x {saved_files.PLAINEST}"
            better: Better = "neither" if name.startswith("NeuroKit2") else "lower"
            yield single(f"{name}, {count * SECONDS // 60} min", 1000 * time_s, "ms", better, note)


def _footprint(signal_file: Path, runtime: str, repeats: int) -> Iterator[Measure]:
    runs = [probes.run("footprint", time.time(), signal_file, runtime) for _ in range(repeats)]
    for name, key, scale, unit in (
        ("Memory a further stream", "further_bytes", 1e3, "KB"),
        ("Process with one stream", "one_bytes", 1e6, "MB"),
        ("Start to first push", "start_s", 1, "s"),
    ):
        yield single(f"{name}, {runtime}", median(run[key] for run in runs) / scale, unit)


def _gateway(signal_file: Path) -> Measure:
    found = probes.run("gateway", signal_file, 20)
    note = f"{found['answered']:.0%} with a heart rate"
    return single("200 ports of text at 100 Hz, to JSON", found["cores"], "cores", note=note)


def measure(target: str, workload: Workload, scratch: Path, quick: bool) -> Results:
    hardware = {"Processor": board.processor()}
    if name := board.raspberry_pi():
        hardware |= {"Board": name, "Temperature before": board.temperature()}
    ours, signal_file = cases.prepare(runtimes.installed(), scratch), workload.saved(scratch)
    with ExitStack() as stack:
        flags = stack.enter_context(board.sampling_throttling()) if name else []
        measures = list(_speed(workload, scratch, ours, 2 if quick else 15))
        measures += _recordings(signal_file, [1] if quick else [1, 15])
    if name:
        hardware |= {
            "Temperature after": board.temperature(),
            "Throttling": board.throttling(flags),
        }
    if os.name == "posix" and not quick:
        measures.append(_gateway(signal_file))
    for runtime in runtimes.installed():
        measures += _footprint(signal_file, runtime, 1 if quick else 3)
    measures += cases.file_sizes(ours)
    if find_spec("tflite_micro"):
        measures.append(single("TFLite Micro arena", probes.run("arena") / 1e3, "KB"))
    return run_results(target, "native", workload.name, hardware, _versions(), measures)
