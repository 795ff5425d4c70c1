import os

import pytest

OPT_OUTS = "ORT_DISABLE_TELEMETRY NNCF_CI OPENVINO_TELEMETRY_OPTOUT HF_HUB_DISABLE_TELEMETRY"

# Prints the variables as they stand when the first library that reads one is imported.
WATCH = f"""
import os, sys

def report():
    print(*(os.environ.get(name) for name in {OPT_OUTS!r}.split()), flush=True)
    os._exit(0)

class Watch:
    def find_spec(self, name, *_):
        if name in ("onnxruntime", "nncf", "transformers", "huggingface_hub"):
            report()

sys.meta_path.insert(0, Watch())
"""


def variables_at_import(command, script, *arguments):
    unset = {name: value for name, value in os.environ.items() if name not in OPT_OUTS.split()}
    return command("python", "-c", WATCH + script, *arguments, env=unset).stdout.split()


def test_the_bundle_command_opts_out_before_it_imports_nncf(command, tmp_path):
    arguments = "bundle", tmp_path, "--data", tmp_path, "--out", tmp_path
    script = "from ppg_export.cli import main; main()"
    assert variables_at_import(command, script, *arguments) == ["1"] * 4


@pytest.mark.parametrize("package", ["ppg_training", "ppg_export", "ppg_benchmark"])
def test_each_package_opts_out_before_any_of_its_modules_runs(command, package):
    assert variables_at_import(command, f"import {package}; report()") == ["1"] * 4
