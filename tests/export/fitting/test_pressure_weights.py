import numpy as np
import pytest

from ppg_export.fitting import pressure_weights
from ppg_export.fitting.pressure_traces import Trace
from ppg_sdk import frontend

AWAKE_MMHG = np.full((10, 2), 120)


def traces(
    count, rng, *, network_knows=False, shape_knows=False, source="a", mmhg=120, windows=120
):
    true_mmhg = mmhg + rng.normal(0, 10, (count, windows, 1)).repeat(2, axis=2)
    outputs = (true_mmhg - 120) / 20 if network_knows else rng.normal(size=true_mmhg.shape)
    shapes = rng.normal(size=(count, windows, frontend.SHAPE_FEATURES))
    if shape_knows:
        shapes[..., 3] = true_mmhg[..., 0] / 10
    return [
        Trace(30.0 * np.arange(windows), *each, source, str(rng.random()))
        for each in zip(true_mmhg, outputs, shapes, strict=True)
    ]


@pytest.mark.parametrize(("generalises", "gain_mmhg"), [(True, 14), (False, 0)])
def test_the_network_is_believed_only_as_far_as_unseen_patients_bear_it_out(generalises, gain_mmhg):
    rng = np.random.default_rng(0)
    seen, unseen = traces(20, rng, network_knows=True), traces(10, rng, network_knows=generalises)
    fit = pressure_weights.fit(seen, unseen, AWAKE_MMHG, 0)
    assert fit.gain_mmhg == pytest.approx(gain_mmhg, abs=1.5)
    assert (fit.below_mmhg, fit.above_mmhg) == pytest.approx([1.645 * 10] * 2, abs=3)


def test_the_feature_that_follows_pressure_gets_the_weight():
    found = traces(20, np.random.default_rng(0), shape_knows=True)
    fit = pressure_weights.fit(found[:15], found[15:], AWAKE_MMHG, 0)
    expected = 10 * (np.arange(frontend.SHAPE_FEATURES) == 3)
    assert fit.weights == pytest.approx(expected, abs=2.5)
    assert fit.cuff_weights == pytest.approx(expected, abs=1)
    assert fit.typical_score_mmhg == pytest.approx(12 * fit.weights[3], abs=1)
    assert fit.weights[0] == 0  # a sensor's units say nothing of pressure


def test_a_source_with_few_windows_counts_as_much_and_the_range_holds_for_each():
    rng = np.random.default_rng(0)
    long, short = traces(20, rng, mmhg=100), traces(50, rng, source="b", mmhg=140, windows=4)
    fit = pressure_weights.fit(long[:15] + short, long[15:], AWAKE_MMHG, 0)
    assert fit.typical_mmhg == pytest.approx(120, abs=8)
    assert fit.typical_mmhg - fit.below_mmhg == pytest.approx(100 - 12.8, abs=3)
    assert fit.typical_mmhg + fit.above_mmhg == pytest.approx(140 + 12.8, abs=3)


def test_the_range_holds_awake_peoples_cuff_readings_too():
    found = traces(20, np.random.default_rng(0))
    fit = pressure_weights.fit(found[:15], found[15:], AWAKE_MMHG + 40, 0)
    assert fit.typical_mmhg + fit.above_mmhg == pytest.approx(160, abs=1.5)
