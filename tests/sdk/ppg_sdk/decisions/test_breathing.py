import pytest

from scripted import Scripted, pulse


def rate_bpm(**scripts):
    return Scripted(pulse(30), **{"breath_depth": 0.1} | scripts).last.respiratory_rate_bpm


@pytest.mark.parametrize(
    ("probabilities", "expected_bpm"),
    [({15: 1}, 15), ({4: 1}, 4), ({10: 0.5, 11: 0.5}, 10.5), ({8: 0.3, 16: 0.4, 30: 0.3}, 16)],
)
def test_the_rate_is_the_median_of_the_probabilities(probabilities, expected_bpm):
    assert rate_bpm(breathing=probabilities) == pytest.approx(expected_bpm, abs=0.01)


@pytest.mark.parametrize(("other_bpm", "given"), [(14, True), (13, False)])
def test_enough_probability_must_lie_near_it(other_bpm, given):
    found = rate_bpm(breathing={6: 0.25, other_bpm: 0.15, 16: 0.2, 28: 0.4})
    assert (found is not None) == given


@pytest.mark.parametrize(("depth", "given"), [(0.011, True), (0.009, False)])
def test_breathing_must_move_the_pulse(depth, given):
    assert (rate_bpm(breath_depth=depth) is not None) == given


@pytest.mark.parametrize(("breaths_bpm", "given"), [(27, True), (28, False)])
def test_a_breath_needs_over_two_beats(breaths_bpm, given):
    assert (rate_bpm(breathing={breaths_bpm: 1}) is not None) == given


@pytest.mark.parametrize(("motion_g", "given"), [(0.02, True), (0.04, False)])
def test_a_limb_that_sways_gives_none(motion_g, given):
    assert (rate_bpm(motion_g=motion_g) is not None) == given
