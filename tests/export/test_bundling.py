import numpy as np
import onnx
import pytest
import torch

from ppg_export import bundling
from ppg_export.formats import onnx_graph
from ppg_sdk import bundle, frontend
from ppg_sdk.network import FULL_WINDOW, Network
from ppg_signals.simulator import simulate
from ppg_training.data.rhythms import RHYTHMS
from ppg_training.errors import DataError
from ppg_training.student import training
from ppg_training.student.examples.analysis import Analysis
from ppg_training.student.examples.batches import Batches
from ppg_training.student.runs import load_student

SAMPLES = simulate("af", 36, 100)
USABLE = FULL_WINDOW & ~0b110000


@pytest.fixture(scope="module")
def student(tiny_training, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    list(training.train(*tiny_training, run, workers=0))
    return load_student(run)[0]


def streamed(folder, runtime):
    """The exported network, driven as a stream drives it, with two seconds discarded."""
    core = frontend.Core(100)
    network = Network(bundle.load(folder, runtime).network, core)
    for time_s in frontend.analyse_recording(core, SAMPLES, len(SAMPLES) // 100):
        core.summarize(USABLE)
        network.step(USABLE)
        if time_s in (31, 32):
            network.discard(0)
    network.estimate()
    return np.r_[network.quality_outputs, network.estimates, network.breathing]


@pytest.mark.parametrize(("precision", "tolerance"), [("float", 1e-4), ("int8", 0.1)])
def test_an_exported_stream_equals_the_trained_window(
    student, tiny_training, tmp_path, precision, tolerance
):
    batches = Batches(*tiny_training)
    if precision == "int8":
        graphs = bundling.int8_student(student, batches)
    else:
        for_trunk, for_heads = onnx_graph.feeds(student, batches[0])
        graphs = (
            onnx_graph.trunk_to_onnx(student, for_trunk[0]).SerializeToString(),
            onnx_graph.heads_to_onnx(student, for_heads[0]).SerializeToString(),
        )
    for graph in graphs:
        names = [node.name for node in onnx.load_from_string(graph).graph.node]
        assert len(set(names) - {""}) == len(names)  # or onnxruntime 1.20 refuses it
    networks = bundling.Networks(*graphs, bundling.shipped_tracker())
    bundling.write(tmp_path, networks, bundling.unfitted(networks, RHYTHMS))
    with torch.no_grad():
        whole = student(
            *(torch.tensor(each)[None] for each in Analysis(SAMPLES, 100, 36).inputs(USABLE))
        )
    expected = np.r_[whole.quality[0, -1], whole.estimates[0], whole.breathing.softmax(1)[0]]
    for runtime in "onnx", "tflite":
        np.testing.assert_allclose(streamed(tmp_path, runtime), expected, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "kept", "refused"),
    [("AF, AUROC", 0.896, 0.894), ("Breathing, MAE", 0.926, 0.928), ("AF, AUROC", 0.99, np.nan)],
)
def test_int8_that_falls_short_of_float_is_refused(name, kept, refused):
    bundling.check_int8({name: 0.9}, {name: kept})
    with pytest.raises(DataError, match=name):
        bundling.check_int8({name: 0.9}, {name: refused})
