"""What a caller who measures a sensor's timing can tell a stream."""

import pytest

from ppg_sdk import SettingError, Stream, analyze
from ppg_signals.simulator import simulate
from ppg_signals.simulator.lights import CURVE, lights


def test_a_corrected_rate_mends_the_heart_rate_and_the_time_with_no_break():
    infrared, red = lights(simulate("sinus", 80, 100), 93)
    stream = Stream(95, spo2_curve=CURVE)
    before = stream.push(infrared[:1900], red=red[:1900])
    stream.correct_rate(100)
    after = stream.push(infrared[1900:7950], red=red[1900:7950])
    assert (len(before), len(after), stream.sample_rate_hz) == (20, 60, 100)
    assert {each.status for each in after} == {"ok"}
    assert after[-1].heart_rate_bpm == pytest.approx(
        analyze(infrared, 100)[78].heart_rate_bpm, 1e-3
    )
    assert after[-1].spo2_percent == pytest.approx(93, abs=0.5)
    with pytest.raises(SettingError, match="too far"):
        stream.correct_rate(110)


def test_doubtful_timing_leaves_only_a_heart_rate_for_30_s():
    samples, stream = simulate("af", 70, 100), Stream(100)
    stream.push(samples[:1500])
    stream.doubt_timing()
    readings = stream.push(samples[1500:])
    assert {(r.status, r.rhythm, r.beats, r.rmssd_ms) for r in readings[:30]} == {
        ("rate_only", None, (), None)
    }
    assert all(each.heart_rate_bpm and not each.episodes for each in readings[:30])
    assert readings[30].rhythm == "af"
