"""The scripted network's two outputs are changes of pressure in mmHg, from 120 over 70."""

import numpy as np
import pytest

from ppg_sdk import CalibrationError, Stream
from scripted import Scripted, during, pulse


def calibrated(**scripts):
    run = Scripted(pulse(15), **scripts)
    run.stream.calibrate_blood_pressure(systolic_mmhg=160, diastolic_mmhg=95)
    return run


def mmhg(run):
    pressure = run.last.blood_pressure
    return pytest.approx((pressure.systolic_mmhg, pressure.diastolic_mmhg), abs=0.3)


@pytest.mark.parametrize(("outputs", "expected"), [((10, -5), (130, 65)), ((50, -50), (135, 55))])
def test_with_no_cuff_it_stays_within_15_mmhg_of_the_median(outputs, expected):
    run = Scripted(pulse(15), pressures=outputs)
    assert mmhg(run) == expected
    assert run.last.blood_pressure.systolic_range_mmhg == (expected[0] - 30, expected[0] + 30)
    assert not run.last.blood_pressure.calibrated


@pytest.mark.parametrize(("outputs", "expected"), [((10, -5), (170, 90)), ((50, -50), (200, 55))])
def test_with_a_cuff_it_follows_the_pulse_by_at_most_40_mmhg(outputs, expected):
    assert mmhg(calibrated(pressures=during([16], outputs)).push(pulse(1))) == expected


def test_pressures_that_cross_are_withheld():
    run = calibrated(pressures=during([16], (-40, 40))).push(pulse(1))
    assert (run.last.status, run.last.blood_pressure) == ("ok", None)


def test_a_cuff_anchors_the_estimate_then_loosens_then_lapses():
    run = calibrated().push(pulse(1801))
    fresh, aged = run.at[16].blood_pressure, run.at[1815].blood_pressure
    assert fresh.systolic_range_mmhg == pytest.approx((154, 166), abs=0.2)
    assert aged.systolic_range_mmhg == pytest.approx((132, 172), abs=0.2)
    assert (aged.calibrated, run.last.blood_pressure.calibrated) == (True, False)


@pytest.mark.parametrize(
    "cuff", [(80, 120), (300, 80), (120, 10), (np.nan, 80), ("120", 80), (82, 80)]
)
def test_a_bad_cuff_reading_is_refused_and_the_last_one_stays(cuff):
    run = calibrated()
    with pytest.raises(CalibrationError, match="_mmhg"):
        run.stream.calibrate_blood_pressure(*cuff)
    assert mmhg(run.push(pulse(1))) == (160, 95)


def test_a_cuff_reading_needs_a_pulse():
    for unready in calibrated().push(np.zeros(500)).stream, Stream(50):
        with pytest.raises(CalibrationError, match="no usable pulse"):
            unready.calibrate_blood_pressure(120, 80)
    with pytest.raises(CalibrationError, match="runtime"):
        Stream(50, runtime="none").calibrate_blood_pressure(120, 80)


@pytest.mark.parametrize(("away_s", "kept"), [(5, True), (14, False)])
@pytest.mark.parametrize("how", ["sensor_off", "gap", "no_pulse"])
def test_a_cuff_reading_does_not_pass_to_the_next_person(how, away_s, kept):
    run = calibrated()
    if how == "no_pulse":
        run.push(np.zeros(50 * away_s))
    else:
        run.skip(away_s, how)
    assert run.push(pulse(20)).last.blood_pressure.calibrated == kept


@pytest.mark.parametrize(("away_s", "kept"), [(9, True), (10, False)])
def test_ten_seconds_with_the_sensor_off_are_enough_and_short_absences_do_not_add_up(away_s, kept):
    run = calibrated()
    for _ in range(2):
        run.skip(away_s, "sensor_off").push(pulse(20))
    assert run.last.blood_pressure.calibrated == kept


@pytest.mark.parametrize(("poor_s", "kept"), [(45, True), (61, False)])
def test_a_minute_of_motion_may_hide_a_change_of_person_too(poor_s, kept):
    run = calibrated(quality=during(range(40, 40 + poor_s), 0.45))
    assert run.push(pulse(140)).last.blood_pressure.calibrated == kept


def test_a_caller_who_knows_the_person_restores_a_forgotten_reading():
    run = calibrated()
    saved = run.stream.save_calibration("p1")
    assert not run.skip(45, "sensor_off").push(pulse(20)).last.blood_pressure.calibrated
    run.stream.restore_calibration(saved, "p1")
    assert run.push(pulse(1)).last.blood_pressure.calibrated


@pytest.mark.parametrize(
    ("rate_bpm", "reshaped", "given"),
    [(42, 0.4, True), (145, 0.4, True), (38, 0.4, False), (155, 0.4, False), (60, 0.6, False)],
)
def test_pressure_needs_a_whole_pulse_at_a_rate_that_was_fitted(rate_bpm, reshaped, given):
    last = Scripted(pulse(20, rate_bpm), reshaped=reshaped).last
    assert (last.status, last.blood_pressure is not None) == ("ok", given)


def test_repeated_readings_are_averaged():
    run = calibrated().push(pulse(2))
    run.stream.calibrate_blood_pressure(140, 85)
    assert mmhg(run.push(pulse(1))) == (150, 90)


def test_a_later_reading_stands_alone_and_then_returns_towards_the_earlier():
    run = calibrated().push(pulse(181))
    run.stream.calibrate_blood_pressure(120, 70)
    assert mmhg(run.push(pulse(1))) == (120, 70)
    assert mmhg(run.push(pulse(1500))) == (128, 75)
