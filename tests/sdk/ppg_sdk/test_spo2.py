import numpy as np
import pytest

from ppg_sdk import Alarms, Reading, SampleError, SettingError, Status, Stream, analyze
from ppg_signals.simulator import simulate
from ppg_signals.simulator.lights import CURVE, lights

PULSE = simulate("sinus", 60, 100)
PEAKED_CURVE = -45.060, 30.354, 94.845


def spo2(infrared, red, rate_hz=100, curve=CURVE, **more):
    return [r.spo2_percent for r in analyze(infrared, rate_hz, red=red, spo2_curve=curve, **more)]


@pytest.mark.parametrize("percent", [99, 92, 75, 60])
@pytest.mark.parametrize(("rate_hz", "bpm"), [(20, 45), (25, 150), (100, 72), (997.3, 100)])
def test_the_ratio_of_ratios_gives_the_curves_value(percent, rate_hz, bpm):
    pulse = simulate("sinus", 40, rate_hz, heart_rate_bpm=bpm)
    assert spo2(*lights(pulse, percent), rate_hz)[12:] == pytest.approx([percent] * 28, abs=0.5)


def test_without_a_curve_there_is_a_ratio_and_no_spo2():
    stream, (infrared, red) = Stream(100), lights(PULSE, 95)
    assert {each.spo2_percent for each in stream.push(infrared, red=red)} == {None}
    assert stream.ratio_of_ratios == pytest.approx(0.6, abs=0.01)


def test_how_the_lights_are_cut_changes_nothing():
    stream, (infrared, red) = Stream(100, spo2_curve=CURVE), lights(PULSE[:2000], 95)
    one_by_one = [r for a, b in zip(infrared, red, strict=True) for r in stream.push(a, red=b)]
    assert one_by_one == analyze(infrared, 100, red=red, spo2_curve=CURVE)


def test_a_desaturation_is_followed_within_six_seconds():
    truth = np.interp(np.arange(6000), [2000, 4000], [97, 80])
    given = spo2(*lights(PULSE, truth))
    assert given[45:] == pytest.approx([80] * 15, abs=0.6)


@pytest.mark.parametrize(
    ("percent", "curve"), [(104, PEAKED_CURVE), (106, CURVE), (45, CURVE), (65, PEAKED_CURVE)]
)
def test_where_the_curve_does_not_reach_there_is_none(percent, curve):
    assert set(spo2(*lights(PULSE, percent), curve=curve)) == {None}


def test_just_over_100_percent_is_100():
    assert set(spo2(*lights(PULSE, 101.5))[12:]) == {100}


@pytest.mark.parametrize("fault", ["noise", "filtered", "missing", "unsteady", "opposite"])
def test_lights_that_do_not_show_one_pulse_give_none(fault):
    infrared, red = lights(PULSE, 95)
    if fault == "noise":
        red += np.random.default_rng(0).normal(0, 500, len(red))
    elif fault == "filtered":
        infrared, red = infrared - 127_000, (infrared - 127_000) * 0.6 + 1000
    elif fault == "missing":
        red[np.arange(len(red)) % 100 > 50] = np.nan
    elif fault == "unsteady":
        beats_s = [t for each in analyze(infrared, 100) for t in each.beat_times_s]
        beat = np.searchsorted(beats_s, np.arange(len(red)) / 100)
        red = lights(PULSE - PULSE.max(), np.array([99, 92, 82])[beat % 3])[1]
    else:
        red = lights(-PULSE, 95)[1]
    assert spo2(infrared, red)[20:].count(None) >= 38


def test_stray_zeros_in_both_lights_do_not_pull_it_towards_85():
    infrared, red = lights(simulate("sinus", 60, 500), 98)
    infrared[::450] = red[::450] = 0
    assert all(each is None or each > 97 for each in spo2(infrared, red, 500))


def test_it_goes_when_red_does():
    infrared, red = lights(simulate("sinus", 60, 100, heart_rate_bpm=120), 95)
    red[3000:] = np.nan
    given = spo2(infrared, red)
    assert given[29]
    assert set(given[34:]) == {None}


def test_it_is_withheld_while_the_limb_moves():
    sway = 0.15 * np.sin(np.arange(6000) / 100 * 2 * np.pi * 0.5) * (np.arange(6000) > 3000)
    rows = np.random.default_rng(0).normal(0, 0.002, (6000, 3)) + np.c_[sway, 0 * sway, sway + 1]
    given = spo2(*lights(PULSE, 95), acceleration_g=rows)
    assert all(given[12:30])
    assert set(given[33:]) == {None}


@pytest.mark.parametrize("curve", [(1, 2), "abc", (110, -25, 0), (0, -0.25, 1.1), (0, np.nan, 1)])
def test_a_curve_that_cannot_be_one_is_refused(curve):
    with pytest.raises(SettingError, match="spo2_curve"):
        Stream(100, spo2_curve=curve)


def test_red_of_another_length_is_refused():
    with pytest.raises(SampleError, match="as long as"):
        Stream(100).push([1, 2], red=[1])


def alarms_of(percents, device=False, bpm=70):
    alarms = Alarms()
    for time_s, percent in enumerate(percents, 1):
        own = None if device else percent
        reading = Reading(time_s, Status.OK, 1, heart_rate_bpm=bpm, spo2_percent=own)
        found = alarms.update(reading, percent if device else None)
        yield next((alarm for alarm in found if alarm.kind == "low_spo2"), None)


@pytest.mark.parametrize("device", [False, True])
def test_a_low_spo2_alarms_after_its_delay_and_ends_when_it_has_recovered(device):
    found = list(alarms_of([95] * 5 + [88] * 15 + [79] + [90] * 9 + [93] * 7, device))
    assert [each is not None for each in found[14:16]] == [False, True]
    assert (found[15].priority, found[20].priority) == ("medium", "high")
    assert (found[35].start_s, found[35].end_s, found[35].extreme) == (6, 31, 79)
    assert found[36] is None


def test_a_short_dip_is_no_alarm_and_a_deep_one_soon_is():
    assert not any(alarms_of([88] * 9 + [95] + [88] * 9 + [None] * 40 + [88]))
    assert list(alarms_of([75] * 4))[-1].priority == "high"


def test_the_alarm_outlasts_an_spo2_that_has_fallen_off_its_curve():
    assert list(alarms_of([70] * 5 + [None] * 100))[-1].end_s is None
    assert list(alarms_of([70] * 5 + [None] * 30, bpm=None))[-1].end_s == 5


def test_of_two_spo2s_the_lower_counts():
    for own, device in (70, 99), (99, 70):
        alarms = Alarms()
        for time_s in range(1, 6):
            found = alarms.update(Reading(time_s, Status.OK, 1, (), 70, spo2_percent=own), device)
        assert [alarm.extreme for alarm in found] == [70]
