"""What users install works alone: outside the checkout, with no training libraries."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from functools import partial
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    """The working tree as a fresh repository, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("source") / "ppg-sdk"
    shutil.copytree(root, folder, ignore=shutil.ignore_patterns(".git", ".venv*", "build", "runs"))
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Snapshot"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def wheel(command, repository, tmp_path_factory):
    """By way of the source distribution."""
    folder = tmp_path_factory.mktemp("dist")
    command("python", "-m", "build", repository, "--outdir", folder)
    return next(folder.glob("*.whl"))


@pytest.fixture
def install(command, tmp_path):
    """Runs pip for a new, empty environment, and returns the folder of its commands."""
    venv.create(tmp_path / "env")
    programs = tmp_path / "env" / "bin"

    def pip(*arguments):
        command("python", "-m", "pip", "--python", programs / "python", *arguments)
        return programs

    return pip


def requirements(root, extra=None, **platform):
    """What pyproject.toml asks for on this machine, or on another platform."""
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    lines = project["optional-dependencies"][extra] if extra else project["dependencies"]
    return [r for r in map(Requirement, lines) if not r.marker or r.marker.evaluate(platform)]


@pytest.mark.parametrize(("python", "capped"), [("3.11", True), ("3.13", False)])
def test_32_bit_arm_holds_numpy_back_only_for_tflite_runtime(root, python, capped):
    needed = requirements(root, platform_machine="armv7l", python_version=python)
    assert ("tflite-runtime" in [each.name for each in needed]) == capped
    assert any("2.1" not in each.specifier for each in needed if each.name == "numpy") == capped


@pytest.mark.parametrize(("machine", "packages"), [("x86_64", []), ("arm64", ["ai-edge-litert"])])
def test_a_mac_is_asked_for_litert_only_where_it_has_a_wheel(root, machine, packages):
    for extra in None, "tflite":
        needed = requirements(root, extra, sys_platform="darwin", platform_machine=machine)
        assert [each.name for each in needed if "litert" in each.name] == packages


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the lowest numpy has no newer wheel")
def test_the_lowest_declared_versions_run_the_demo_and_an_old_bundle(
    command, root, wheel, install, tmp_path
):
    lowest = [f"{each.name}{each.specifier}".replace(">=", "==") for each in requirements(root)]
    programs = install("install", "--no-compile", wheel, *lowest)
    assert " af " in command(programs / "ppg", "demo", cwd=tmp_path).stdout
    stored = root / "tests" / "stored"
    arguments = stored / "bundle-1-samples.txt", "--rate", 25, "--model", stored / "bundle-1"
    assert "Heart rate" in command(programs / "ppg", "analyze", *arguments).stdout


def test_a_clean_install_from_git_runs_the_demo_and_names_each_extra(
    command, repository, install, tmp_path
):
    programs = install("install", f"git+file://{repository}")
    installed = " ".join(each.name for each in tmp_path.glob("env/lib/*/site-packages/*"))
    assert "onnxruntime" in installed
    assert "ai_edge_litert" in installed
    assert "torch" not in installed
    assert "scipy" not in installed
    assert " af " in command(programs / "ppg", "demo", cwd=tmp_path).stdout
    script = "import ppg_sdk.decisions.reporting as r, ppg_sdk as p; print(p.Stream(50).runtime, r)"
    assert re.match(r"tflite .*\.so'", command(programs / "python", "-c", script).stdout)
    for extra, arguments in (
        ("plot", ["ppg", "demo", "--plot", "out.png"]),
        ("files", ["ppg", "analyze", "record.hea"]),
        ("train", ["ppg-train", "evaluate", "--data", "."]),
        ("train", ["ppg-export", "bundle", ".", "--data", ".", "--out", "."]),
        ("bench", ["bench", "run"]),
        ("review", ["ppg", "review"]),
        ("review", ["ppg", "report", "record.csv", "--out", "page.html"]),
    ):
        done = command(programs / arguments[0], *arguments[1:], cwd=tmp_path, status=2)
        assert f"{programs / 'python'} -m pip install 'ppg-sdk[{extra}]'" in done.stderr
    install("install", "--no-compile", "ppg-sdk[plot]")  # as the hint says, with no clone at hand
    command(programs / "ppg", "demo", "--plot", "out.png", cwd=tmp_path)


@pytest.mark.parametrize(
    "runtime",
    [
        ["ai-edge-litert"],
        pytest.param(
            ["tflite-runtime", "numpy==1.24.2"],  # what 32-bit Raspberry Pi OS has
            marks=pytest.mark.skipif(sys.version_info >= (3, 12), reason="it has no newer wheel"),
        ),
    ],
    ids=lambda packages: packages[0],
)
def test_the_demo_runs_on_tflite_with_no_onnxruntime(command, wheel, install, tmp_path, runtime):
    install("install", "--no-deps", wheel)
    programs = install("install", "pyserial", "rich", "typer", *runtime)
    assert not list(tmp_path.glob("env/lib/*/site-packages/onnxruntime"))
    assert " af " in command(programs / "ppg", "demo", cwd=tmp_path).stdout


def test_a_wheel_carries_what_the_firmware_is_built_from(command, needs, wheel, install, tmp_path):
    needs("arm-none-eabi-gcc", "qemu-system-arm")
    programs = install("install", "--no-compile", wheel, "matplotlib", "psutil", "cmake")
    done = command(programs / "bench", "run", "--target", "cortex-m4", "--quick", cwd=tmp_path)
    assert "| Flash" in done.stdout


_EVERY_PATH = """
import json, sys
import numpy as np
from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.session import Event, Session, Settings, repair
from ppg_bridge.simulated_sensor import as_device_samples
from ppg_sdk import Alarms, CalibrationError, Stream
from ppg_sdk.decisions import rhythm
from ppg_signals.simulator import simulate
from ppg_signals.simulator.lights import CURVE, lights

kinds = "sinus", "af", "no_finger", "ectopy", "run", "pause", "pulse_lost", "bradycardia"
samples = np.concatenate([simulate(kind, 80, 50) for kind in kinds])
shaking_g = np.random.default_rng(0).normal([0, 0, 1], 0.2, (4000, 3))
for runtime in "onnx", "none":
    stream = Stream(50, runtime=runtime)
    readings = stream.push(samples[:2000])
    for cuff in ("high", None), (np.float32(130), 80):
        try:
            stream.calibrate_blood_pressure(*cuff)
            stream.restore_calibration(stream.save_calibration("a"), "a")
        except CalibrationError as error:
            print(json.dumps(str(error)))
    readings += stream.push(samples[2000:]) + stream.skip(12, "sensor_off")
    readings += stream.push(samples[:4000], acceleration_g=shaking_g) + stream.flush()
    print(json.dumps([reading.to_dict() for reading in readings]))
    infrared, red = lights(samples[:4000], 85)
    readings += Stream(50, runtime=runtime, spo2_curve=CURVE).push(infrared, red=red)
    print(json.dumps([alarm.to_dict() for alarm in Alarms().over(readings)]))

rng = np.random.default_rng(0)
for name, protocol in PROTOCOLS.items():
    rate_hz, session = protocol.rate_hz or 50, Session("bed", Settings())
    wave = simulate("sinus", 60, rate_hz)
    wave[round(40 * rate_hz) :][:100] = np.nan
    sent = as_device_samples([wave], name, 96)
    frames = [protocol.encode(sample, index, rate_hz) for index, sample in enumerate(sent)]
    frames[round(25 * rate_hz)] = rng.bytes(30)
    for end in range(10, len(frames), 10):
        event = Event(end / rate_hz, 1e9 + end / rate_hz, b"".join(frames[end - 10 : end]))
        print(json.dumps([update.to_dict() for update in session.receive(event)]))
    print(len(protocol.decoder().feed(rng.bytes(20_000))))
print(rhythm.__file__, repair.__file__, file=sys.stderr)
"""


def test_a_wheels_compiled_modules_give_the_readings_of_their_source(
    command, wheel, install, tmp_path
):
    def readings(done):
        rounded = partial(json.loads, parse_float=lambda text: round(float(text), 1))
        return list(map(rounded, done.stdout.splitlines()))

    same = [f"{name}=={version(name)}" for name in ("numpy", "onnxruntime", "ai-edge-litert")]
    programs = install("install", "--no-compile", wheel, *same)
    compiled = command(programs / "python", "-c", _EVERY_PATH, cwd=tmp_path)
    source = command("python", "-c", _EVERY_PATH, cwd=tmp_path)
    for done, ending in (compiled, ".so"), (source, ".py"):
        assert [file[-3:] for file in done.stderr.split()[-2:]] == [ending, ending]
    assert readings(compiled) == readings(source)
