"""The shipped weights, on each rhythm that a user can rehearse, and on real beats re-timed."""

from collections import Counter

import numpy as np
import pytest

from ppg_sdk import Alarms, analyze
from ppg_signals.simulator import simulate
from ppg_training.data import datasets
from ppg_training.evaluation import retimed
from ppg_training.evaluation.streams import StreamRun


def labels(readings):
    return Counter(reading.rhythm for reading in readings if reading.rhythm)


def kinds(readings):
    return [alarm.kind for alarm in Alarms().over(readings) if alarm.kind != "rhythm"]


@pytest.mark.parametrize(
    ("rhythm", "expected"),
    [
        ("sinus", []),
        ("bradycardia", ["bradycardia"]),
        ("run", ["tachycardia"]),
        ("no_finger", ["no_signal"]),
    ],
)
def test_a_simulated_event_raises_its_alarm_alone(rhythm, expected):
    assert kinds(analyze(simulate(rhythm, 110, 100), 100)) == expected


@pytest.mark.parametrize(("rhythm", "label"), [("ectopy", "ectopy"), ("run", "tachyarrhythmia")])
def test_a_simulated_rhythm_makes_its_episode(rhythm, label):
    alarms = Alarms().over(analyze(simulate(rhythm, 110, 100), 100))
    assert label in [alarm.rhythm for alarm in alarms]


def test_simulated_ectopy_has_premature_beats():
    beats = [beat for r in analyze(simulate("ectopy", 120, 100), 100) for beat in r.beats]
    assert np.mean([beat.premature for beat in beats]) == pytest.approx(0.15, abs=0.07)


@pytest.mark.parametrize("runtime", ["auto", "none"])
def test_a_simulated_pause_has_its_length_and_a_lost_pulse_its_time(runtime):
    def alarms(rhythm, kind):
        found = Alarms().over(analyze(simulate(rhythm, 110, 100), 100, runtime=runtime))
        return [(a.start_s, a.extreme) for a in found if a.kind == kind]

    assert alarms("pause", "pause") == [(pytest.approx(30.5, abs=1), pytest.approx(4.5, abs=0.1))]
    assert alarms("pulse_lost", "pulse_lost") == [pytest.approx((30.5, 42), abs=3)]


@pytest.mark.parametrize("rate_bpm", [22, 30, 40])
def test_a_slow_pulse_is_not_a_poor_signal(rate_bpm):
    readings = analyze(
        simulate("sinus", 80, 100, heart_rate_bpm=rate_bpm, respiratory_rate_bpm=9), 100
    )
    assert np.mean([reading.status == "ok" for reading in readings[20:]]) > 0.9
    assert kinds(readings) == ["bradycardia"]


@pytest.fixture(scope="module")
def real_beats(data):
    runs = [StreamRun(each, None) for each in datasets.load(data, "bidmc", "validation")]
    return list(retimed.steady_beats(runs))


def laid_at(sources, intervals_s):
    return [StreamRun(source.at(np.cumsum(intervals_s) - 2), None).readings for source in sources]


def test_deep_sinus_arrhythmia_is_not_abnormal(real_beats):
    for readings in laid_at(real_beats, np.tile([0.66, 0.7, 0.85, 1, 0.8, 0.68], 45)):
        assert set(labels(readings)) <= {"sinus"}


def test_no_sinus_label_follows_a_jump(real_beats):
    for readings in laid_at(real_beats, np.r_[[60 / 70] * 72, [60 / 160] * 340]):
        assert set(labels(readings[63:])) <= {"tachycardia", "tachyarrhythmia", "arrhythmia"}
        assert not any((reading.heart_rate_bpm or 160) < 100 for reading in readings[68:])
        assert "tachycardia" in kinds(readings)


def test_each_of_repeated_pauses_is_named_and_none_is_sinus(real_beats):
    for readings in laid_at(real_beats, np.tile([*[0.8] * 10, 3.2], 17)):
        assert kinds(readings).count("pause") >= 14
        assert not any(label.startswith("sinus") for label in labels(readings[15:]))


def test_a_heart_that_slows_and_stops(data):
    (recording,) = datasets.READERS["cinc2015"](data / "cinc2015" / "a796s")
    found = kinds(StreamRun(recording, None).readings)
    assert {"pause", "pulse_lost"} & set(found[found.index("bradycardia") :])
