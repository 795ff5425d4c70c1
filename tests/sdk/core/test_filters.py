import numpy as np
import pytest
from scipy import signal

RATES_HZ = [20, 25, 49.7, 50, 125, 333.3, 1000]


@pytest.mark.parametrize(("band", "edges_hz"), [("pulse", [0.5, 8]), ("slow", [0.07, 1])])
def test_band_passes_match_scipy(c_program, band, edges_hz):
    samples = np.random.default_rng(0).normal(size=5000)
    expected = signal.sosfilt(signal.butter(2, edges_hz, "bandpass", fs=50, output="sos"), samples)
    found = np.array(c_program("filter_probe", band, samples), float)
    np.testing.assert_allclose(found, expected, atol=1e-3 * expected.std())


def test_resampler_matches_scipys_windowed_sinc(c_program):
    samples = np.r_[0, np.random.default_rng(0).normal(size=4999)]
    kernel = signal.firwin(71, 12, window="blackman", fs=250)
    expected = signal.lfilter(kernel, 1, samples)[5::5]
    found = np.array(c_program("filter_probe", 250, samples), float)
    # Until it has seen a usual step, any sample that jumps and comes back is taken as wild.
    np.testing.assert_allclose(found[20 : len(expected)], expected[20:], atol=2e-3)


@pytest.mark.parametrize("rate_hz", RATES_HZ)
def test_resampler_only_delays_the_pulse_band(c_program, rate_hz):
    def tone(times_s):
        return np.sin(2 * np.pi * 2.3 * times_s)

    samples = 130_000 + tone(np.arange(round(6 * rate_hz)) / rate_hz)
    found = np.array(c_program("filter_probe", rate_hz, samples), float)
    expected = tone((np.arange(len(found)) + 1) / 50 - 0.14)
    np.testing.assert_allclose(found[20:], expected[20:], atol=0.02)


@pytest.mark.parametrize("hum_hz", [26, 49, 60])
def test_resampler_keeps_hum_from_folding_into_the_pulse_band(c_program, hum_hz):
    hum = np.sin(2 * np.pi * hum_hz * np.arange(2000) / 500)
    assert np.array(c_program("filter_probe", 500, hum), float)[20:].std() < 1e-3
