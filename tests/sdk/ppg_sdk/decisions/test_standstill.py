import numpy as np
import pytest

from ppg_sdk import analyze
from scripted import RATE_HZ, Scripted, during
from signals import drawn

LAST_PEAK_S, STOP = 20.16, 21 * RATE_HZ


def stopping():
    samples = drawn(np.r_[np.arange(-2, 21), 90], rate_hz=RATE_HZ, duration_s=40)
    return samples + np.random.default_rng(0).normal(0, 0.004, len(samples))


def pulseless_s(samples, **scripts):
    run = Scripted(samples, **scripts)
    return {time_s: r.pulseless_s for time_s, r in run.at.items() if r.pulseless_s is not None}


@pytest.mark.parametrize("sign", [1, -1])
def test_a_pulse_that_drains_away_has_stopped(sign):
    expected = {time_s: time_s - LAST_PEAK_S for time_s in range(23, 41)}
    assert pulseless_s(sign * stopping(), quality=during(range(24, 99), 0.1)) == pytest.approx(
        expected, abs=0.05
    )


def test_the_same_with_no_network():
    assert analyze(stopping(), RATE_HZ, runtime="none")[-1].pulseless_s == pytest.approx(
        19.8, abs=0.1
    )


@pytest.mark.parametrize(
    "fault",
    [
        lambda after: after[0] + 0 * after,
        lambda after: after - 2.5 * np.minimum(np.arange(len(after)) / 8, 1),
        lambda after: after - 20,
        lambda after: after + np.random.default_rng(1).normal(0, 0.3, len(after)),
        lambda after: after * np.nan,
    ],
    ids=["frozen", "a slide", "a jump", "noise", "no samples"],
)
def test_a_probe_that_fails_is_no_stopped_pulse(fault):
    samples = stopping()
    samples[STOP:] = fault(samples[STOP:])
    assert pulseless_s(samples, quality=during(range(22, 99), 0.1)) == {}


@pytest.mark.parametrize("jump", [-8, -3, 2, 8])
def test_a_jump_that_passes_for_a_last_beat_is_no_stopped_pulse(jump):
    for place in range(STOP - RATE_HZ, STOP, RATE_HZ // 10):
        samples = stopping()
        samples[place:] = samples[-1] + jump
        samples += np.random.default_rng(2).normal(0, 0.004, len(samples))
        assert pulseless_s(samples, quality=during(range(23, 99), 0.1)) == {}


def test_a_pulse_that_was_not_clear_cannot_be_said_to_stop():
    assert pulseless_s(stopping(), quality=during([19], 0.1)) == {}


@pytest.mark.parametrize(("disturbed_s", "last_s"), [(24, 24), (28, 40)])
def test_motion_after_5_s_does_not_undo_it(disturbed_s, last_s):
    samples = stopping()
    after = samples[disturbed_s * RATE_HZ :]
    after += np.random.default_rng(1).normal(0, 1, len(after))
    assert max(pulseless_s(samples, quality=during(range(24, 99), 0.1))) == last_s


def test_the_devices_own_word_ends_it():
    run = Scripted(stopping(), quality=during(range(24, 99), 0.1))
    assert run.last.pulseless_s is not None
    assert run.skip(1, "sensor_off").last.pulseless_s is None


def test_a_tracked_rate_ends_it():
    samples = np.r_[stopping(), drawn(np.arange(-2, 30), rate_hz=RATE_HZ, duration_s=15)]
    later = range(41, 99)
    scripts = {"rates": during(later, {60: 0.99}, {60: 0.5}), "motion_g": during(later, 0.3)}
    last = Scripted(samples, quality=during(range(24, 99), 0.1), **scripts).last
    assert (last.status, last.pulseless_s) == ("rate_only", None)
