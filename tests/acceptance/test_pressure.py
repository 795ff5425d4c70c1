import numpy as np
from scipy import signal

from ppg_sdk import Stream, analyze
from ppg_signals.simulator import simulate

PULSE = simulate("sinus", 40, 50)


def test_without_a_cuff_the_range_is_wide_and_holds_the_estimate():
    pressure = Stream(50).push(PULSE)[-1].blood_pressure
    assert not pressure.calibrated
    assert width(pressure) > 40
    assert (
        pressure.systolic_range_mmhg[0] < pressure.systolic_mmhg < pressure.systolic_range_mmhg[1]
    )


def test_earlier_readings_say_where_pressure_returns_to():
    pulse, later_mmhg = simulate("sinus", 1300, 50), []
    for earlier_mmhg in 110, 190:
        stream = Stream(50)
        for piece, systolic_mmhg in (pulse[:1500], earlier_mmhg), (pulse[1500:30_000], 150):
            stream.push(piece)
            stream.calibrate_blood_pressure(systolic_mmhg, 80)
        later_mmhg.append(stream.push(pulse[30_000:])[-1].blood_pressure.systolic_mmhg)
    assert later_mmhg[1] > later_mmhg[0] + 5


def test_a_pulse_that_shrinks_after_the_cuff_moves_the_estimate():
    pulse, found_mmhg = simulate("sinus", 120, 50), []
    for last_gain in 1, 0.5:
        stream, gains = Stream(50), np.interp(np.arange(6000), [1500, 3000], [1, last_gain])
        stream.push(pulse[:1500])
        stream.calibrate_blood_pressure(120, 70)
        found_mmhg.append(stream.push((gains * pulse)[1500:])[-1].blood_pressure.systolic_mmhg)
    assert 1 < abs(found_mmhg[1] - found_mmhg[0]) < 20


def width(pressure):
    return np.ptp(pressure.systolic_range_mmhg)


def test_a_high_passed_pulse_has_a_rate_and_no_pressure():
    sections = signal.butter(2, 1, "highpass", fs=100, output="sos")
    readings = analyze(signal.sosfilt(sections, simulate("sinus", 40, 100)), 100)[12:]
    assert all(each.heart_rate_bpm and each.blood_pressure is None for each in readings)
