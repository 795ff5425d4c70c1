import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppg_signals.deliveries import measure_deliveries
from ppg_signals.timing import measure_pace, to_even_rate


def wave(times_s):
    return np.sin(2 * np.pi * times_s)


def evened(stamps_s, samples, cuts=()):
    pace = measure_pace(stamps_s)
    pieces = zip(np.split(stamps_s, cuts), np.split(samples, cuts), strict=True)
    return pace.rate, np.concatenate(list(to_even_rate(pieces, pace.rate, bursts=pace.bursts)))


@pytest.mark.parametrize("rate_hz", [25, 64, 128, 256, 400, 512, 800])
def test_stamps_rounded_to_milliseconds_give_the_true_rate(rate_hz):
    stamps_s = np.round(np.arange(12_000) / rate_hz, 3)
    assert measure_pace(stamps_s).rate == pytest.approx(rate_hz, rel=1e-3)


def test_uneven_samples_are_put_where_their_stamps_say():
    rng = np.random.default_rng(0)
    times_s = np.r_[0, np.cumsum(rng.choice([0.03, 0.035, 0.066], 2000, p=[0.45, 0.45, 0.1]))]
    rate_hz, samples = evened(times_s, wave(times_s))
    np.testing.assert_allclose(samples, wave(np.arange(len(samples)) / rate_hz), atol=0.03)


@given(st.lists(st.integers(0, 9000), max_size=8), st.sampled_from([0.04, 0.25, 1.0]))
def test_bursts_are_spread_out_and_a_loss_among_them_is_a_gap(cuts, burst_s):
    times_s = np.delete(np.arange(9300) / 100, slice(4000, 4300))
    arrivals_s = np.ceil((times_s + 0.001) / burst_s) * burst_s
    rate_hz, samples = evened(arrivals_s, wave(times_s), sorted(cuts))
    assert rate_hz == pytest.approx(100, rel=1e-3)
    assert np.isnan(samples).sum() == pytest.approx(300, abs=3)
    assert np.nanmax(abs(samples - wave(np.arange(len(samples)) / 100))[:-100]) < 0.1


@pytest.mark.parametrize("step_s", [-3600, 1.7e9])
def test_a_clock_that_is_set_loses_no_sample_and_shifts_no_time(step_s):
    times_s = np.arange(2000) / 100
    _, samples = evened(times_s + step_s * (times_s >= 10), wave(times_s))
    np.testing.assert_allclose(samples, wave(times_s), atol=1e-4)


def test_a_device_that_starts_again_leaves_a_gap():
    times_s = np.arange(2000) / 100
    _, samples = evened(times_s % 10, wave(times_s))
    np.testing.assert_allclose(samples[np.isfinite(samples)], wave(times_s), atol=1e-6)
    assert np.isnan(samples[1000:1050]).all()


@pytest.mark.parametrize("poll_s", [0.05, 0.1])
def test_a_slow_sensors_rate_is_found_whatever_the_pace_of_polling(poll_s):
    times_s = np.arange(1, 7 / poll_s) * poll_s
    for rate_hz in np.arange(20, 60, 0.25):
        found_hz = measure_deliveries(times_s, np.floor(rate_hz * times_s + 1e-6)).rate_hz
        assert found_hz == pytest.approx(rate_hz, rel=0.005)
