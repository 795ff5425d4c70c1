"""The firmware example, built for a Cortex-M4F and run on QEMU's mps2-an386."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from ppg_benchmark import agreement, tools
from ppg_benchmark.probes.costs import RATE_HZ, WARM_UP_S
from ppg_benchmark.results import run_results, single, spread
from ppg_benchmark.workload import Workload
from ppg_bridge.decoders.framed import Framed
from ppg_sdk import PpgError, frontend
from ppg_signals.arrays import Floats
from ppg_training.evaluation.results import Results

_TOOLS = {
    "arm-none-eabi-gcc": "gcc-arm-none-eabi libnewlib-arm-none-eabi",
    "qemu-system-arm": "qemu-system-arm",
    "cmake": "cmake",
    "make": "make",
}
_INSTRUCTIONS_A_TICK = 40  # QEMU is told to take 1 ns for each, and the board's clock is 25 MHz
_END_OF_INPUT = b"\x04"
_WAVE_GAIN = 10_000

_Second = dict[str, list[int]]


def _build(folder: Path) -> Path:
    toolchain = tools.C_SOURCES / "cmake" / "cortex-m4.cmake"
    tools.output("cmake", "-S", tools.C_SOURCES, "-B", folder, "--toolchain", toolchain)
    tools.output("cmake", "--build", folder)
    return folder / "ppg_m4.elf"


def _emulate(image: Path, counts: Floats) -> tuple[bytes, list[_Second]]:
    """The frames, and the log cut into seconds. What follows the last second comes last."""
    log = image.with_suffix(".log")
    lines = b"".join(b"%d\n" % count if count == count else b"\n" for count in counts)
    frames = tools.output(
        *["qemu-system-arm", "-M", "mps2-an386", "-kernel", image, "-icount", "shift=0"],
        *["-display", "none", "-monitor", "none", "-nic", "none", "-no-reboot"],
        *["-serial", "stdio", "-serial", f"file:{log}"],
        given=lines + _END_OF_INPUT,
        timeout_s=600,
    )
    seconds: list[_Second] = [defaultdict(list)]
    for name, value in map(str.split, log.read_text().splitlines()):
        seconds[-1][name].append(int(value))
        if name == "ticks":
            seconds.append(defaultdict(list))
    if len(seconds) - 1 != len(counts) // RATE_HZ:
        raise PpgError(f"the firmware stopped after {len(seconds) - 1} s of signal")
    return frames, seconds


def _on_the_host(counts: Floats) -> tuple[list[float], Floats]:
    """The beats and the waveform, from the same lock in this machine's build of the core."""
    core, lock, beats_s = frontend.Core(RATE_HZ), frontend.Lock(0), []
    seconds = counts.reshape(-1, RATE_HZ)
    waves = np.zeros((len(seconds), frontend.RATE_HZ), np.float32)
    for samples, wave in zip(seconds, waves, strict=True):
        core.push(samples, 0)
        if core.follow(lock):
            beats_s += [time_s for time_s, _, _ in lock.beats]
        if lock.analysed:
            core.waveform(wave)
    return beats_s, _WAVE_GAIN * waves.ravel().astype(float)


def measure(target: str, workload: Workload, scratch: Path, quick: bool) -> Results:
    tools.require(_TOOLS)
    samples = workload.first(45 if quick else 120).samples
    counts = np.round(10_000 * (samples - np.nanmean(samples)) / np.nanstd(samples))
    image = _build(scratch / "build")
    frames, (*seconds, end) = _emulate(image, counts)

    beats_s, wave = _on_the_host(counts)
    sent = [sample.value for sample in Framed().feed(frames)]
    if len(sent) != len(wave) or not np.allclose(sent, wave, 0.01, 0.01 * _WAVE_GAIN):
        raise PpgError("the firmware's frames do not hold the waveform that this machine finds")
    found_s = [time_us / 1e6 for second in seconds for time_us in second["beat_us"]]

    text, data = map(int, tools.output("arm-none-eabi-size", image).splitlines()[1].split()[:2])
    costs = [_INSTRUCTIONS_A_TICK * second["ticks"][0] for second in seconds[WARM_UP_S:]]
    pulse_bpm = np.median([rate for second in seconds for rate in second["pulse_bpm"]] or 0)
    measures = [
        spread("A second of signal", costs, "instructions", note=f"at {pulse_bpm:.0f} bpm"),
        single("Flash", (text + data) / 1e3, "KB", note="the whole image"),
        single("RAM a stream", end["state_bytes"][0] / 1e3, "KB"),
        single("RAM for results", end["result_bytes"][0] / 1e3, "KB", note="for all streams"),
        single("Deepest stack", end["stack_bytes"][0] / 1e3, "KB", note="for all streams"),
        agreement.beats(found_s, beats_s, "Cortex-M4"),
    ]
    versions = {name: tools.version(name) for name in ("arm-none-eabi-gcc", "qemu-system-arm")}
    hardware = {"Processor": "Cortex-M4F on mps2-an386, emulated by QEMU"}
    return run_results(target, "emulated", workload.name, hardware, versions, measures)
