import json
import os

import pytest

PROBE = """
import json, os, sys
before = set(sys.modules)
import ppg_sdk
ppg_sdk.Stream(100, runtime=sys.argv[1]).push([0.0] * 1000)
loaded = {name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names
print(json.dumps([sorted(loaded), os.environ.get("ORT_DISABLE_TELEMETRY")]))
"""


def test_the_sdk_loads_numpy_and_its_runtime_alone_with_telemetry_off(command):
    env = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    found = [
        command("python", "-c", PROBE, runtime, env=env).stdout for runtime in ("none", "onnx")
    ]
    assert json.loads(found[0])[0] == ["numpy", "ppg_sdk"]
    assert json.loads(found[1]) == [["numpy", "onnxruntime", "ppg_sdk"], "1"]


def test_the_default_runtime_loads_no_other_and_says_nothing(command):
    done = command("python", "-c", PROBE, "auto")
    assert json.loads(done.stdout)[0] == ["ai_edge_litert", "numpy", "ppg_sdk"]
    assert done.stderr == ""


WITHOUT = "import sys, ppg_sdk; sys.modules[{!r}] = None; print(ppg_sdk.Stream(100, {}).runtime)"


@pytest.mark.parametrize(
    ("package", "runtime", "other"),
    [("onnxruntime", "onnx", "tflite"), ("ai_edge_litert", "tflite", "onnx")],
)
def test_a_missing_runtime_names_its_extra_and_auto_takes_the_other(
    command, package, runtime, other
):
    script = WITHOUT.format(package, f"runtime={runtime!r}")
    error = command("python", "-c", script, status=1).stderr.splitlines()[-1]
    assert "MissingDependencyError" in error
    assert f"-m pip install 'ppg-sdk[{runtime}]'" in error
    assert command("python", "-c", WITHOUT.format(package, "")).stdout == f"{other}\n"
