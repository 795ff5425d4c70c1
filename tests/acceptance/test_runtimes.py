from collections import Counter

import numpy as np
import onnx
import onnxruntime
import pytest

from ppg_sdk import Stream, bundle
from ppg_sdk.runtimes.onnx import session_options
from ppg_training.data import datasets


def test_the_runtimes_agree_on_the_rhythm_of_the_test_recordings(data):
    for name in "liu2022", "mimic_perform_af", "capnobase":
        alike = [
            one.rhythm == other.rhythm
            for each in datasets.load(data, name, "test")
            for one, other in zip(
                *(Stream(each.rate_hz, runtime=r).push(each.ppg)[9:] for r in ("onnx", "tflite")),
                strict=True,
            )
        ]
        assert len(alike) > 3000
        assert np.mean(alike) >= 0.995, name


def test_every_convolution_runs_in_int8(tmp_path):
    options = session_options()
    options.optimized_model_filepath = str(tmp_path / "optimised.onnx")
    onnxruntime.InferenceSession(bundle.SHIPPED / "student.onnx", options)
    stored, run = (
        Counter(node.op_type for node in onnx.load(file).graph.node)
        for file in (bundle.SHIPPED / "student.onnx", tmp_path / "optimised.onnx")
    )
    assert run["QLinearConv"] == stored["Conv"] > 0


@pytest.mark.parametrize("name", ["student.onnx", "student.tflite"])
def test_the_shipped_network_is_small_and_holds_no_paths(name):
    network = (bundle.SHIPPED / name).read_bytes()
    assert len(network) <= 100_000
    assert b".py" not in network
