import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppg_signals.ticks import RESTART, Losses, measure_cadence

PLACES = np.arange(4000)
KINDS = {
    "a counter": PLACES,
    "a byte": PLACES % 256,
    "a counter that wraps at 1000": PLACES % 1000,
    "milliseconds": 20 * PLACES,
    "rounded milliseconds": np.round(1.25 * PLACES),
    "jittered microseconds": 1e4 * PLACES + np.random.default_rng(0).uniform(0, 900, 4000),
    "a packet's number": PLACES // 10 % 256,
    "a packet's stamp, once": np.where(PLACES % 10 == 0, 20.0 * PLACES, np.nan),
}


@pytest.mark.parametrize("kind", KINDS)
@given(lost=st.sets(st.integers(2, 397), max_size=40), piece=st.integers(1, 500))
def test_lost_packets_are_counted_however_the_ticks_are_cut(kind, lost, piece):
    kept = PLACES[~np.isin(PLACES // 10, [each for each in lost if each % 8])]
    ticks = KINDS[kind][kept].astype(float)
    losses = Losses(measure_cadence(ticks), 1000)
    found = np.concatenate([losses.before(ticks[at : at + piece]) for at in range(0, 4000, piece)])
    np.testing.assert_allclose(found[1:], np.diff(kept) - 1, atol=kind.startswith("rounded"))


def test_a_stray_tick_is_no_loss_and_a_clock_that_is_set_is_a_restart():
    ticks = 20.0 * PLACES + 5000
    ticks[[100, 200]] = 0, 9e9
    ticks[1000:] += 1e9
    ticks[2000:] -= 5e8
    found = Losses(measure_cadence(ticks), 1000).before(ticks)
    assert dict(zip(np.flatnonzero(found), found[found != 0], strict=True)) == {
        1000: RESTART,
        2000: RESTART,
    }


def test_a_pulse_or_a_constant_is_no_clock():
    assert measure_cadence(np.sin(PLACES / 9)) is None
    assert measure_cadence(np.ones(100)) is None
