"""A Raspberry Pi: the board itself if this is one, and otherwise its processor under QEMU."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ppg_benchmark import agreement, board, cases, host, tools
from ppg_benchmark.probes import costs
from ppg_benchmark.results import run_results, single, spread
from ppg_benchmark.workload import Workload
from ppg_sdk import PpgError, Reading, analyze, runtimes
from ppg_sdk.errors import needs_extra
from ppg_training.evaluation.results import Measure, Results

_PI_4_HZ = 1.5e9
_ASSUMPTION = "an estimate: one instruction a cycle, at 1.5 GHz"
_LEAST_AGREEMENT = 0.9


def _agreement(theirs: Sequence[Any], ours: Sequence[Reading], label: str) -> Iterator[Measure]:
    found_s = [time_s for reading in theirs for time_s in reading["beat_times_s"]]
    yield agreement.beats(found_s, [t for reading in ours for t in reading.beat_times_s], label)
    alike = np.mean(
        [one["rhythm"] == other.rhythm for one, other in zip(theirs, ours, strict=True)]
    )
    if alike < _LEAST_AGREEMENT:
        raise PpgError(f"{label} gave this machine's rhythm in only {alike:.0%} of readings")
    yield single(f"Rhythm as on the host, {label}", 100 * float(alike), "%", "neither")


def measure(target: str, workload: Workload, scratch: Path, quick: bool) -> Results:
    if board.raspberry_pi():
        return host.measure(target, workload, scratch, quick)
    with needs_extra("bench", "emulating a Raspberry Pi"):
        from ppg_benchmark import arm_system
    tools.require(arm_system.TOOLS)
    system, workload = arm_system.ArmSystem(scratch), workload.first(45 if quick else 120)
    ours = cases.prepare(runtimes.NAMES, scratch)
    found = json.loads(
        system.python(
            costs.__file__, workload.saved(scratch), system.counter_file, json.dumps(ours)
        )
    )

    unit = "instructions"
    measures = [spread(f"Update, {label}", found[label]["updates"], unit) for label in ours]
    best = min(measures[: len(runtimes.NAMES)], key=lambda update: update.value)
    stages = {label: each["stages"] for label, each in found.items() if "stages" in each}
    measures += cases.stage_measures(stages, unit)
    measures += [
        single(f"{best.name}, on a Pi 4", 1e6 * best.value / _PI_4_HZ, "us", note=_ASSUMPTION),
        single("Streams a core of a Pi 4", _PI_4_HZ / best.value, "streams", "higher", _ASSUMPTION),
        *cases.file_sizes(ours),
    ]
    readings = analyze(workload.samples, costs.RATE_HZ)
    for runtime in runtimes.NAMES:
        measures += _agreement(found[f"{runtime} int8"]["readings"], readings, runtime)
    versions = {name: tools.version(name) for name in ("aarch64-linux-gnu-g++", "qemu-aarch64")}
    versions = {"Python": "3.11"} | system.versions | versions
    hardware = {"Processor": "Cortex-A72, emulated by QEMU"}
    return run_results(target, "emulated", workload.name, hardware, versions, measures)
