import platform

import numpy as np
import pytest

from ppg_sdk import frontend
from ppg_signals.simulator import simulate

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(ppg 0.1 REQUIRED)
add_executable(beats beats.c)
target_link_libraries(beats PRIVATE ppg::ppg)
"""

BEATS = """
#include <ppg.h>
#include <stdio.h>
int main(void) {
    static double memory[PPG_CORE_BYTES / sizeof(double)];
    ppg_core *core = ppg_init(memory, sizeof memory, 100);
    ppg_second second;
    for (double sample; scanf("%lf", &sample) == 1;) {
        const uint64_t before = ppg_seconds(core);
        ppg_push(core, &sample, 1);
        if (before < PPG_ACQUIRE_S) ppg_acquire(core, PPG_AUTO);
        while (ppg_step(core, &second))
            for (int i = 0; i < second.beat_count; i++) printf("%f\\n", second.beat_times_s[i]);
    }
}
"""
SAMPLES = simulate("af", 120, 100)


def beats_here_s():
    core = frontend.Core(100)
    return [t for _ in frontend.analyse_recording(core, SAMPLES, 120) for t, _, _ in core.beats]


@pytest.mark.parametrize(
    ("toolchain", "triple", "emulator"),
    [
        (None, None, []),
        (None, None, ["qemu-x86_64", "-cpu", "qemu64"]),  # no AVX
        ("aarch64", "aarch64-linux-gnu", ["qemu-aarch64", "-cpu", "cortex-a72"]),
        ("armv7", "arm-linux-gnueabihf", ["qemu-arm", "-cpu", "cortex-a7"]),
    ],
    ids=["host", "oldest x86-64", "aarch64", "armv7"],
)
def test_the_installed_package_links_and_finds_the_same_beats(
    command, needs, root, tmp_path, toolchain, triple, emulator
):
    needs(*emulator[:1], *([f"{triple}-gcc"] if triple else []))
    if "qemu-x86_64" in emulator and platform.machine() != "x86_64":
        emulator = []
    cross = ["--toolchain", root / "cmake" / f"{toolchain}.cmake"] if toolchain else []
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    (tmp_path / "beats.c").write_text(BEATS)
    for arguments in (
        ["-S", root, "-B", "core", *cross],
        ["--build", "core", "--target", "ppg"],
        ["--install", "core", "--prefix", "prefix"],
        ["-S", ".", "-B", "user", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix", *cross],
        ["--build", "user"],
    ):
        command("cmake", *arguments, cwd=tmp_path)
    libraries = ["-L", f"/usr/{triple}"] if triple else []
    text = "\n".join(map(repr, SAMPLES.tolist()))
    done = command("/usr/bin/env", *emulator, *libraries, tmp_path / "user/beats", input=text)
    assert np.array(done.stdout.split(), float) == pytest.approx(beats_here_s(), abs=1e-3)
