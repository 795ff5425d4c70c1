import pytest

from ppg_sdk import bundle, frontend
from ppg_sdk.network import FULL_WINDOW, MEMORY_S, Network
from ppg_signals.simulator import simulate


def last_quality(model, stepped_s):
    core = frontend.Core(100)
    network = Network(model.network, core)
    for time_s in frontend.analyse_recording(core, simulate("af", 8, 100), 8):
        if time_s > 8 - stepped_s:
            network.step(FULL_WINDOW)
        else:
            network.skip()
    return network.quality_outputs


@pytest.mark.parametrize("runtime", ["onnx", "tflite"])
@pytest.mark.parametrize("folder", ["sdk/ppg_sdk/model", "tests/stored/bundle-1"])
def test_skipping_what_the_trunk_cannot_remember_changes_nothing(root, folder, runtime):
    model = bundle.load(root / folder, runtime)
    assert last_quality(model, MEMORY_S + 1) == last_quality(model, 8)
    assert last_quality(model, MEMORY_S - 1) != last_quality(model, 8)
