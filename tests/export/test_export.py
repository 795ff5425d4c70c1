import numpy as np
import pytest
import torch

from ppg_export import bundling, onnx_graph, pressure_fit
from ppg_sdk import _core, bundle
from ppg_sdk.network import FULL_WINDOW, Network
from ppg_signals.simulator import simulate
from ppg_training import training
from ppg_training.examples.analysis import Analysis
from ppg_training.examples.batches import Batches

SAMPLES = simulate("af", 36, 100)
USABLE = FULL_WINDOW & ~0b110000


@pytest.fixture(scope="module")
def student(tiny_training, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    list(training.train(*tiny_training, run, workers=0))
    return training.load_student(run)[0]


def streamed(folder):
    """The exported network, driven as a stream drives it, with two seconds discarded."""
    core = _core.Core(100)
    network = Network(bundle.load(folder, "onnx").runtime, core)
    position = steps = 0
    while position < len(SAMPLES):
        position = core.push(SAMPLES, position)
        if core.seconds == _core.ACQUIRE_S:
            core.acquire(0)
        while core.step():
            core.summarize(USABLE)
            network.step(USABLE)
            if (steps := steps + 1) in (31, 32):
                network.discard(0)
    return np.r_[network.judgements, network.estimates, network.breathing]


@pytest.mark.parametrize(("precision", "tolerance"), [("float", 1e-4), ("int8", 0.1)])
def test_an_exported_stream_equals_the_trained_window(
    student, tiny_training, tmp_path, precision, tolerance
):
    batches = Batches(*tiny_training)
    if precision == "int8":
        network = bundling.int8_network(student, batches)
    else:
        network = onnx_graph.to_onnx(
            student, next(onnx_graph.feeds(student, batches[0]))
        ).SerializeToString()
    bundling.write(tmp_path, network, pressure_fit.UNFITTED)
    with torch.no_grad():
        whole = student(
            *(torch.tensor(each)[None] for each in Analysis(SAMPLES, 100, 36).inputs(USABLE))
        )
    expected = np.r_[whole.judgements[0, -1], whole.estimates[0], whole.breathing.softmax(1)[0]]
    np.testing.assert_allclose(streamed(tmp_path), expected, atol=tolerance)


def traces(informative, count, rng):
    true_mmhg = 120 + rng.normal(0, 15, (count, 120, 2))
    outputs = (true_mmhg - 120) / 20 if informative else rng.normal(size=true_mmhg.shape)
    times_s = 30.0 * np.arange(120)
    return [pressure_fit.Trace(times_s, *pair) for pair in zip(true_mmhg, outputs, strict=True)]


@pytest.mark.parametrize(("generalises", "gain_mmhg"), [(True, 14), (False, 0)])
def test_the_network_is_believed_only_as_far_as_unseen_patients_bear_it_out(generalises, gain_mmhg):
    rng = np.random.default_rng(0)
    fit = pressure_fit.fit(traces(True, 20, rng), traces(generalises, 10, rng), 0)
    assert fit.gain_mmhg == pytest.approx(gain_mmhg, abs=1.5)
    assert (fit.below_mmhg, fit.above_mmhg) == pytest.approx([1.645 * 15] * 2, abs=2)
