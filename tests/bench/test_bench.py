"""Counts and sizes are held to their limits here. Times are not."""

import json
import re
import time
from dataclasses import replace

import numpy as np
import pytest

from ppg_benchmark import agreement, arm_system, board, results
from ppg_benchmark.saved_files import FORMATS
from ppg_sdk import PpgError
from ppg_signals.simulator import simulate
from ppg_training.evaluation.results import write


def measured(command, folder, target, *options):
    done = command("bench", "run", "--target", target, "--quick", *options, cwd=folder)
    [file] = folder.glob(f"bench-{target}-*.json")
    assert file.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    found = results.load(file)
    assert "Signal: simulated" in done.stdout
    assert all(measure.name in done.stdout for measure in found.measures)
    return found, {measure.name: measure for measure in found.measures}


def test_the_host_is_measured_for_each_runtime_beside_the_peers(command, tmp_path):
    rows = np.c_[np.arange(12_500) / 50, simulate("af", 250, 50), np.tile([0, 0, 1], (12_500, 1))]
    np.savetxt(tmp_path / "af.csv", rows, delimiter=",", header="time_s,ppg,ax,ay,az")
    found, by_name = measured(command, tmp_path, "host", "--also", "af.csv")
    assert "with acceleration" in by_name["Update on af.csv"].note
    for name in "analyze", "Alarms", "ppg report", *(f"ppg analyze on {f}" for f in FORMATS):
        assert by_name[f"{name}, 4 min"].value > 0
    assert found.method == "native"
    ours = [f"Update, {r} {p}" for r in ("tflite", "onnx") for p in ("int8", "float")]
    for name in [*ours, "NeuroKit2, beats alone", "XResNet1d101, untrained, onnx"]:
        values = by_name[name].values
        assert 0 < values["median"] <= values["p99"] <= values["worst"]
    assert by_name["Memory a further stream, tflite"].value > 15


def test_the_arm_code_runs_as_a_cortex_a72_and_no_time_passes_for_measured(
    command, needs, tmp_path
):
    needs(*set(arm_system.TOOLS) - {"cmake"})
    found, by_name = measured(command, tmp_path, "rpi")
    if found.method == "emulated":
        assert all("estimate" in m.note for m in found.measures if m.unit in ("us", "streams"))
        assert by_name["Update, tflite int8"].value > by_name["Stage: network, tflite int8"].value
        assert by_name["Stage: network, tflite int8"].value > 100_000
        assert by_name["Rhythm as on the host, onnx"].value == 100


def test_the_cortex_m4_build_is_within_its_limits(command, needs, tmp_path):
    needs("arm-none-eabi-gcc", "qemu-system-arm")
    _, by_name = measured(command, tmp_path, "cortex-m4")
    assert 10 < by_name["Flash"].value <= 32
    assert 10 < by_name["RAM a stream"].value <= 16
    assert 50_000 < by_name["A second of signal"].values["worst"] <= 300_000


@pytest.mark.parametrize(
    ("target", "package"), [("rpi", "qemu-user"), ("cortex-m4", "gcc-arm-none-eabi")]
)
def test_a_missing_tool_gives_the_line_that_installs_it(command, tmp_path, target, package):
    done = command("bench", "run", "--target", target, status=2, env={"PATH": ""}, cwd=tmp_path)
    [line] = done.stderr.splitlines()
    assert package in line.partition("sudo apt install")[2].split()


@pytest.mark.parametrize("theirs_s", [[1, 2.002], [1], [1, 2, 3]])
def test_other_beats_than_the_hosts_fail_the_run(theirs_s):
    assert agreement.beats([1, 2.0005], [1, 2], "it").value == pytest.approx(0.5)
    with pytest.raises(PpgError):
        agreement.beats(theirs_s, [1, 2], "it")


def test_a_pi_tells_its_board_temperature_and_throttling(tmp_path):
    assert (board.raspberry_pi(tmp_path), board.temperature(tmp_path)) == (None, "unknown")
    for name, text in {
        "proc/device-tree/model": "Raspberry Pi 4 Model B Rev 1.4\0",
        "sys/class/thermal/thermal_zone0/temp": "61348\n",
        "sys/devices/platform/soc/soc:firmware/get_throttled": "50001\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    assert board.raspberry_pi(tmp_path) == "Raspberry Pi 4 Model B Rev 1.4"
    assert board.temperature(tmp_path) == "61 C"
    with board.sampling_throttling(tmp_path) as samples:
        (tmp_path / name).write_text("0\n")  # as the kernel clears it
        while samples[-1] != 0:
            time.sleep(0.05)
    assert re.fullmatch(
        r"under-voltage in 1 of \d+ samples, throttled between samples or before the run",
        board.throttling(samples),
    )
    assert (board.throttling([0]), board.throttling([None])) == ("none", "unknown")


def saved(path, update, streams, peer, signal="simulated"):
    measures = [
        results.single("Update", update, "us"),
        results.single("Streams", streams, "streams", "higher"),
        results.single("Peer", peer, "us", "neither"),
    ]
    write(results.run_results("host", "native", signal, {}, {}, measures), path)
    return path


@pytest.mark.parametrize(
    ("after", "worse"),
    [
        ((44, 95, 9000), []),
        ((20, 200, 10), []),
        ((50, 100, 1), ["Update"]),
        ((40, 80, 1), ["Streams"]),
    ],
)
def test_compare_shows_only_our_own_regressions(command, tmp_path, after, worse):
    files = saved(tmp_path / "a.json", 40, 100, 1000), saved(tmp_path / "b.json", *after)
    lines = command("bench", "compare", *files, status=len(worse)).stdout.splitlines()
    assert [line.split()[1] for line in lines if "REGRESSION" in line] == worse


def test_compare_refuses_what_cannot_be_compared(command, tmp_path):
    first, other = saved(tmp_path / "a.json", 1, 1, 1), saved(tmp_path / "b.json", 1, 1, 1, "x.csv")
    assert "signal" in command("bench", "compare", first, other, status=2).stderr
    other.write_text(json.dumps({"format_version": 3}))
    assert "format version is 3" in command("bench", "compare", first, other, status=2).stderr


def test_compare_takes_a_file_of_format_1_against_a_new_one(command, root, tmp_path):
    released = root / "tests" / "training" / "evaluation" / "format_1"
    old = results.load(released / "bench.json")
    slower = [
        replace(m, values={"value": 2 * m.value}) if m.name == "Update, tflite int8" else m
        for m in old.measures
    ]
    write(replace(old, measures=slower), new := tmp_path / "new.json")
    lines = command("bench", "compare", released / "bench.json", new, status=1).stdout.splitlines()
    assert len(lines) == 2 + len(old.measures)
    assert [line.split("|")[1].strip() for line in lines if "REGRESSION" in line] == [
        "Update, tflite int8"
    ]
    refusal = command("bench", "compare", released / "score.json", new, status=2).stderr
    assert "`ppg-train score`" in refusal


def test_bench_imports_nothing_from_the_train_extra(command):
    script = "import sys, ppg_benchmark.cli, ppg_benchmark.host; print(*sys.modules)"
    loaded = command("python", "-c", script).stdout.split()
    assert not {"torch", "sklearn", "wfdb", "nncf", "accelerate"} & set(loaded)


def test_a_short_soak_keeps_its_beats_in_place(command):
    row = command("bench", "soak", "--days", 0.05).stdout.splitlines()[4].split("|")
    assert "Furthest beat" in row[1]
    assert float(row[2]) < 0.01


@pytest.mark.parametrize(("count", "cause"), [(500, "shorter than"), (30_000, "no pulse")])
def test_a_recording_that_cannot_be_measured_is_refused(command, tmp_path, count, cause):
    np.savetxt(tmp_path / "noise.csv", np.random.default_rng(0).normal(size=count))
    done = command("bench", "run", "--recording", tmp_path / "noise.csv", "--rate", 100, status=2)
    assert cause in done.stderr
