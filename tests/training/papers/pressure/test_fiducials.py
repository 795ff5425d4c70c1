import math

import numpy as np
import pytest
from scipy.signal import argrelmax, argrelmin

from ppg_analysis import fiducials
from ppg_training.papers.pressure import features
from ppg_training.papers.pressure.windows import Person, aligned, cut

RATE_HZ = 125


def pulse(times_s, diastolic=0.4):
    """One a second: a systolic hump at 0.25 s, a diastolic one at 0.55 s, and a slow fall."""
    ages_s = times_s[:, None] % 1 + [-1, 0, 1]
    humps = [(1, 0.25, 0.07), (diastolic, 0.55, 0.08), (0.2 * diastolic, 0.6, 0.2)]
    return sum(size * np.exp(-0.5 * ((ages_s - at) / wide) ** 2).sum(1) for size, at, wide in humps)


TIMES_S = np.arange(10 * RATE_HZ) / RATE_HZ


@pytest.mark.parametrize("diastolic", [0.2, 0.4, 0.6])
def test_the_points_are_the_true_extremes(diastolic):
    fine = pulse(np.arange(10_000) / 10_000, diastolic)
    (peak, second), (onset, notch) = (
        argrelmax(fine)[0] / 1e4,
        sorted(argrelmin(fine, mode="wrap")[0] / 1e4, key=lambda t: (t + 0.2) % 1),
    )
    slope = np.gradient(fine)
    bend = np.gradient(slope)
    true_s = [
        onset,
        slope.argmax() / 1e4,
        peak,
        notch,
        second,
        bend[:2500].argmax() / 1e4,
        bend.argmin() / 1e4,
    ]
    found = fiducials.locate(pulse(TIMES_S, diastolic), RATE_HZ)
    assert len(found) >= 8
    for points in found:
        places = [*points[:3], points.notch, points.diastolic_peak, *points.waves[:2]]
        off_s = (np.array(places) / RATE_HZ - true_s + 0.5) % 1 - 0.5
        assert abs(off_s).max() <= 1 / RATE_HZ
        assert points.peak < points.waves[4] < points.diastolic_peak


def test_a_pulse_with_no_notch_has_missing_features():
    samples = pulse(TIMES_S, 0)
    pulses = fiducials.locate(samples, RATE_HZ)
    assert {(each.notch, each.diastolic_peak, *each.waves[2:]) for each in pulses} == {(None,) * 5}
    found = features.of_window(samples, pulses, RATE_HZ)
    assert all(math.isnan(found[name]) for name in found if "notch" in name or "diastolic" in name)
    assert found["heart rate"] == 60
    assert found["width at 50%"] == pytest.approx(2.355 * 0.07, abs=1 / RATE_HZ)
    assert found["area"] == pytest.approx(0.07 * math.sqrt(2 * math.pi), rel=0.02)


def test_quality_is_the_likeness_of_one_pulse_to_the_next():
    clean = pulse(TIMES_S)
    pulses = fiducials.locate(clean, RATE_HZ)
    noisy = clean + np.random.default_rng(0).normal(0, clean.std(), len(clean))
    assert features.quality(clean, pulses) == pytest.approx(1)
    assert features.quality(noisy, pulses) == pytest.approx(0.5, abs=0.1)


def test_the_ppg_is_moved_onto_the_pressure():
    ppg = np.random.default_rng(0).normal(size=1500)
    np.testing.assert_array_equal(aligned(ppg, 80 + ppg[190:1440]), ppg[190:1440])


@pytest.mark.parametrize(("lowest_mmhg", "count"), [(70, 5), (35, 0), (130, 0)])
def test_windows_overlap_by_half_and_keep_to_the_limits(lowest_mmhg, count):
    wave = pulse(np.arange(30 * RATE_HZ) / RATE_HZ)
    line = lowest_mmhg + 45 * (wave - wave.min()) / np.ptp(wave)
    windows = list(cut(np.roll(wave, 60), line, RATE_HZ, Person("a", 50, "F"), 100))
    assert [window.pressures_mmhg for window in windows] == [pytest.approx((115, 70))] * count
