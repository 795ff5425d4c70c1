import numpy as np
import pytest

from ppg_export.fitting import pressure_weights
from ppg_sdk import frontend


def traces(count, rng, *, network_knows, shape_knows=False):
    true_mmhg = 120 + rng.normal(0, 10, (count, 120, 1)).repeat(2, axis=2)
    outputs = (true_mmhg - 120) / 20 if network_knows else rng.normal(size=true_mmhg.shape)
    shapes = rng.normal(size=(count, 120, frontend.SHAPE_FEATURES))
    if shape_knows:
        shapes[..., 3] = true_mmhg[..., 0] / 10
    times_s = 30.0 * np.arange(120)
    return [
        pressure_weights.Trace(times_s, *each)
        for each in zip(true_mmhg, outputs, shapes, strict=True)
    ]


@pytest.mark.parametrize(("generalises", "gain_mmhg"), [(True, 14), (False, 0)])
def test_the_network_is_believed_only_as_far_as_unseen_patients_bear_it_out(generalises, gain_mmhg):
    rng = np.random.default_rng(0)
    seen, unseen = traces(20, rng, network_knows=True), traces(10, rng, network_knows=generalises)
    fit = pressure_weights.fit(seen, unseen, 0)
    assert fit.gain_mmhg == pytest.approx(gain_mmhg, abs=1.5)
    assert (fit.below_mmhg, fit.above_mmhg) == pytest.approx([1.645 * 10] * 2, abs=2)


def test_the_feature_that_follows_pressure_gets_the_weight():
    found = traces(20, np.random.default_rng(0), network_knows=False, shape_knows=True)
    fit = pressure_weights.fit(found[:15], found[15:], 0)
    expected = 10 * (np.arange(frontend.SHAPE_FEATURES) == 3)
    assert fit.weights == pytest.approx(expected, abs=1)
    assert fit.cuff_weights == pytest.approx(expected, abs=1)
    assert fit.typical_score_mmhg == pytest.approx(12 * fit.weights[3], abs=1)
    assert fit.weights[0] == 0  # a sensor's units say nothing of pressure
