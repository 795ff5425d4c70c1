import pytest

from scripted import Scripted, during, pulse


def test_brief_doubt_holds_nothing_off():
    run = Scripted(pulse(30), quality=during(range(20, 24), 0.55))
    assert run.times_of("poor_signal") == []


def test_after_long_doubt_a_rate_needs_some_seconds_of_high_quality():
    run = Scripted(pulse(60), quality=during(range(11, 41), 0.55))
    assert run.times_of("poor_signal") == list(range(28, 45))
    assert run.unlocked_s == []


def test_an_empty_probe_is_not_motion():
    def absent_then_fair(time_s, is_replay):
        return 0.01 if time_s <= 40 else 0.8

    run = Scripted(pulse(55), pulse=during(range(41), 0.01), quality=absent_then_fair)
    assert run.last.status == "ok"


@pytest.mark.parametrize(("quality", "status"), [(0.8, "poor_signal"), (0.9, "ok")])
def test_a_replay_is_steady_or_not_by_its_own_seconds(quality, status):
    run = Scripted(pulse(40), quality=lambda time_s, _: 0.1 if time_s <= 40 else quality)
    run.skip(1, "sensor_off").push(pulse(8))
    assert (run.last.status, run.locked_s) == (status, [49])
