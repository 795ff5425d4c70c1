import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppg_sdk import Stream, analyze
from ppg_signals.simulator import simulate


def counts(rate_hz):
    return 90_000 + 300 * simulate("sinus", 30, rate_hz)


@given(
    st.sampled_from([20, 25, 100, 500]),
    st.sampled_from([0, 2**18 - 1, -1e9, 93_000]),
    st.integers(1, 2),
    st.integers(0, 99),
)
def test_a_lone_wild_sample_is_a_missing_one(rate_hz, wild, run, seed):
    places = np.random.default_rng(seed).choice(np.arange(1, 58) * rate_hz // 2, 25, replace=False)
    damaged, holed = counts(rate_hz), counts(rate_hz)
    for offset in range(run):
        damaged[places + offset], holed[places + offset] = wild, np.nan
    assert analyze(damaged, rate_hz) == analyze(holed, rate_hz)


def test_a_wild_start_does_not_let_later_ones_pass():
    damaged = counts(100)
    damaged[::130] = 0
    for reading, clean in zip(
        analyze(damaged, 100)[15:], analyze(counts(100), 100)[15:], strict=True
    ):
        assert reading.heart_rate_bpm == pytest.approx(clean.heart_rate_bpm, abs=0.5)


def test_a_step_that_stays_is_kept():
    stream = Stream(100, runtime="none")
    stream.push(counts(100) + 3000 * (np.arange(3000) > 2930))
    assert stream.waveform[-50:].max() > 3 * stream.waveform[:-50].max()
