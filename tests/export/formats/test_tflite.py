import numpy as np
import onnx
import pytest

from ppg_export.formats import dequantise, tflite
from ppg_sdk import bundle, frontend, runtimes
from ppg_sdk.network import FULL_WINDOW, QUALITY_OUTPUTS, Network, Shared
from ppg_sdk.rate_network import RateNetwork, SharedRateNetwork
from ppg_signals.simulator import simulate

ONNX, TFLITE = (bundle.read(None, runtime).by_name for runtime in ("onnx", "tflite"))
LOST_BEATS = QUALITY_OUTPUTS.index("lost_beats")
FIRST_OUTPUTS = {"trunk": "judgements", "heads": "estimates", "tracker": "rates"}


class Micro:
    """TFLite Micro as a runtime. It reuses its inputs' memory, so they are set for each run."""

    def __init__(self, name):
        network, first_output = TFLITE[name], FIRST_OUTPUTS[name]
        runtime = pytest.importorskip("tflite_micro.python.tflite_micro.runtime")
        self._interpreter = runtime.Interpreter.from_bytes(network, arena_size=32_000)
        self.ports = {n: port.copy() for n, port in runtimes.load("tflite", network).ports.items()}
        self._first_output = list(self.ports).index(first_output)

    def run(self):
        ports = list(self.ports.values())
        for index, port in enumerate(ports[: self._first_output]):
            self._interpreter.set_input(port, index)
        self._interpreter.invoke()
        for index, port in enumerate(ports[self._first_output :]):
            port[...] = self._interpreter.get_output(index)


def outputs(load):
    core, rows = frontend.Core(100), []
    network = Network(Shared(load("trunk"), load("heads")), core)
    for _ in frontend.analyse_recording(core, simulate("af", 45, 100), 45):
        core.summarize(FULL_WINDOW)
        network.step(FULL_WINDOW)
        network.estimate()
        rows.append(np.r_[network.quality_outputs, network.estimates, network.breathing])
    return np.array(rows)


def assert_like_onnx(load, least_lost_beats_log=-np.inf):
    found, expected = outputs(load), outputs(lambda name: runtimes.load("onnx", ONNX[name]))
    for each in found, expected:
        each[:, LOST_BEATS] = np.maximum(each[:, LOST_BEATS], least_lost_beats_log)
    errors = abs(found - expected)
    assert errors.max() < 0.6
    assert errors.mean() < 0.02


def test_the_shipped_files_are_the_shipped_onnx_networks():
    assert {name: tflite.from_onnx(network) for name, network in ONNX.items()} == TFLITE
    assert_like_onnx(lambda name: runtimes.load("tflite", TFLITE[name]))


def test_the_student_runs_in_tflite_micro_in_arenas_of_32_kb():
    assert_like_onnx(Micro)


def test_so_does_the_rate_tracker():
    core, samples = frontend.Core(100), simulate("sinus", 20, 100)
    both = runtimes.load("onnx", ONNX["tracker"]), Micro("tracker")
    networks = [RateNetwork(SharedRateNetwork(runtime), core) for runtime in both]
    for _ in frontend.analyse_recording(core, samples, 20):
        np.testing.assert_allclose(*(each.step(0)[0] for each in networks), atol=0.03)


def test_the_float_networks_that_are_timed_are_the_same_network():
    floats = {name: dequantise.to_float(network) for name, network in ONNX.items()}
    for network in floats.values():
        assert b"QuantizeLinear" not in network
        names = [node.name for node in onnx.load_from_string(network).graph.node]
        assert len(set(names) - {""}) == len(names)
    none = np.log(0.01)  # rounding moves the log of a smaller count far, and no decision reads it
    assert_like_onnx(lambda name: runtimes.load("onnx", floats[name]), none)
    assert_like_onnx(lambda name: runtimes.load("tflite", tflite.from_onnx(floats[name])), none)


@pytest.mark.parametrize(
    ("operator", "cause"),
    [
        ("Erf (x)", "Erf cannot be written"),
        ("Transpose <perm = [1, 0, 2, 3]> (x)", "Transpose .* except round convolutions"),
        ("Softmax <axis = 2> (x)", "Softmax .* except on the last axis"),
    ],
)
def test_an_operator_that_cannot_be_written_is_refused_by_name(operator, cause):
    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["": 18]>'
        f"graph (float[1, 1, 4, 4] x) => (float[1, 1, 4, 4] y) {{ y = {operator} }}"
    )
    with pytest.raises(tflite.ExportError, match=cause):
        tflite.from_onnx(model.SerializeToString())


PRINTER = """
#include <stdint.h>
#include <stdio.h>
#include "ppg_network.h"
int main(int argc, char **argv) {
    FILE *file = fopen(argv[argc - 1], "wb");
    fwrite(ppg_trunk, 1, sizeof ppg_trunk, file);
    fwrite(ppg_heads, 1, sizeof ppg_heads, file);
    fwrite(ppg_rate_tracker, 1, PPG_RATE_TRACKER_BYTES, file);
    return fclose(file) || (uintptr_t)ppg_heads % 16;
}
"""


def test_the_c_array_compiles_to_the_file(command, tmp_path):
    command("ppg-export", "c-array", "--out", tmp_path)
    (tmp_path / "main.c").write_text(PRINTER)
    flags = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    command("/usr/bin/env", "cc", *flags, "main.c", "ppg_network.c", cwd=tmp_path)
    command(tmp_path / "a.out", tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == b"".join(TFLITE.values())


def test_a_bundle_of_format_1_keeps_its_one_array(command, root, tmp_path):
    old = root / "tests" / "stored" / "bundle-1"
    command("ppg-export", "c-array", "--out", tmp_path, "--model", old)
    assert "ppg_network[PPG_NETWORK_BYTES]" in (tmp_path / "ppg_network.h").read_text()
