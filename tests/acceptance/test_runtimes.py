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


def test_the_runtimes_agree_on_the_heart_rate_in_motion(data):
    onnx_bpm, tflite_bpm = (
        np.array(
            [
                reading.heart_rate_bpm
                for each in datasets.load(data, "bami", "validation")
                for reading in Stream(each.rate_hz, runtime=runtime).push(
                    each.ppg, acceleration_g=each.acceleration_g
                )
            ],
            float,
        )
        for runtime in ("onnx", "tflite")
    )
    assert np.isclose(onnx_bpm, tflite_bpm, atol=1, equal_nan=True).mean() > 0.98


@pytest.mark.parametrize("name", ["trunk.onnx", "heads.onnx", "tracker.onnx"])
def test_every_convolution_runs_in_int8(tmp_path, name):
    options = session_options()
    options.optimized_model_filepath = str(tmp_path / "optimised.onnx")
    onnxruntime.InferenceSession(bundle.SHIPPED / name, options)
    stored, run = (
        Counter(node.op_type for node in onnx.load(file).graph.node)
        for file in (bundle.SHIPPED / name, tmp_path / "optimised.onnx")
    )
    assert run["QLinearConv"] == stored["Conv"] > 0


@pytest.mark.parametrize("runtime", ["onnx", "tflite"])
def test_the_shipped_networks_are_small_and_hold_no_paths(runtime):
    networks = b"".join(bundle.read(None, runtime).networks)
    assert len(networks) <= 110_000
    assert b".py" not in networks
