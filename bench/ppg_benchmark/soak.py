"""Long inputs at full speed: memory must stay flat, and beat times exact."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from ppg_benchmark.probes.costs import RATE_HZ
from ppg_benchmark.results import single
from ppg_benchmark.workload import SECONDS, Workload
from ppg_sdk import PpgError, Stream
from ppg_signals.simulator.lights import CURVE, lights
from ppg_signals.simulator.motion import at_rest_g
from ppg_training.evaluation.results import Measure

_SETTLED_S = 60  # the signal jumps where a loop starts, so its first beats are left out
_MOST_DRIFT_MS = 1.0
_MOST_GROWTH_KB = 1000


def stream(workload: Workload, days: float) -> Iterator[Measure]:
    """Loops the workload, with simulated red light and acceleration.

    In every later loop, the beats must fall where they do in loop two.
    """
    looped, process = Stream(RATE_HZ, spo2_curve=CURVE), psutil.Process()
    infrared, red = lights(workload.pulse, 97)
    still_g = at_rest_g(len(infrared), np.random.default_rng(0))

    def beats_s(loop: int) -> np.ndarray:
        readings = looped.push(infrared, red=red, acceleration_g=still_g)
        found_s = [t for r in readings for t in r.beat_times_s]
        return np.array([t - loop * SECONDS for t in found_s if t > loop * SECONDS + _SETTLED_S])

    beats_s(0)
    first_s, start_bytes, drift_ms = beats_s(1), process.memory_info().rss, 0.0
    for loop in range(2, max(round(days * 86_400 / SECONDS), 3)):
        found_s = beats_s(loop)
        if len(found_s) != len(first_s) or not len(found_s):
            raise PpgError(f"loop {loop} has {len(found_s)} beats, and the second {len(first_s)}")
        drift_ms = max(drift_ms, 1000 * abs(found_s - first_s).max())
    growth_kb = (process.memory_info().rss - start_bytes) / 1e3
    if drift_ms > _MOST_DRIFT_MS or growth_kb > _MOST_GROWTH_KB:
        raise PpgError(f"beats moved by {drift_ms:.3f} ms, and memory grew by {growth_kb:.0f} KB")
    yield single(f"Furthest beat from its place in {days:g} days", drift_ms, "ms")
    yield single(f"Growth of memory in {days:g} days", growth_kb, "KB")


def analysis(workload: Workload, hours: float, scratch: Path) -> Iterator[Measure]:
    """`ppg analyze` on a text file of that length."""
    text, file = "".join(f"{sample:.6g}\n" for sample in workload.samples), scratch / "long.csv"
    with file.open("w") as out:
        out.writelines([text] * max(round(hours * 3600 / SECONDS), 1))
    arguments = [Path(sys.executable).with_name("ppg"), "analyze", file, "--rate", str(RATE_HZ)]
    child = psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    start, peak_bytes = os.times(), 0
    while child.poll() is None:
        peak_bytes = max(peak_bytes, child.memory_info().rss)
        time.sleep(0.05)
    if child.returncode:
        raise PpgError(f"`ppg analyze` failed on {hours:g} h of the signal")
    cpu_s = sum(os.times()[2:4]) - sum(start[2:4])
    yield single(f"ppg analyze on {hours:g} h of text, CPU", cpu_s, "s")
    yield single(f"ppg analyze on {hours:g} h of text, memory", peak_bytes / 1e6, "MB")
