"""Late is not lost, and lost is never a rhythm."""

import logging

import numpy as np
import pytest

from links import ENCODERS, as_counts, packets, run
from ppg_sdk import analyze
from ppg_signals.files import open_recording
from ppg_signals.simulator import simulate

COUNTS = as_counts(simulate("sinus", 120, 100))
ABNORMAL = {"af", "ectopy", "arrhythmia", "tachyarrhythmia"}


@pytest.fixture(scope="module")
def real(data):
    """Two minutes at 125 Hz, and their heart rates."""
    pieces = open_recording(data / "bidmc" / "bidmc02.hea").pieces()
    counts = as_counts(next(pieces)[0][: 125 * 120])
    return counts, rates(analyze(counts, 125))


def rates(readings):
    return np.array([each.heart_rate_bpm or np.nan for each in readings])


def errors_bpm(updates, expected_bpm):
    return abs(rates(each.reading for each in updates) - expected_bpm[: len(updates)])


def beats_s(updates):
    return np.array([time_s for each in updates for time_s in each.reading.beat_times_s])


@pytest.mark.parametrize("form", ENCODERS)
@pytest.mark.parametrize("every_s", [0.02, 0.2, 1, 2, 5])
def test_a_real_recording_in_jittered_packets_gives_the_rate_of_analyze(real, form, every_s):
    counts, expected_bpm = real
    updates = run(packets(counts, 125, every_s, form, jitter_s=0.03 + every_s / 10))
    settled = round(10 + 6 * every_s)
    assert len(updates) >= 118
    assert errors_bpm(updates, expected_bpm)[settled:].max() < 1
    assert {each.reading.status for each in updates[settled:]} == {"ok"}


@pytest.mark.parametrize("form", ["bare", "counter", "json", "framed"])
@pytest.mark.parametrize("every_s", [0.02, 0.1, 0.25, 1, 2, 5])
def test_with_a_tenth_of_the_packets_lost_there_is_no_wrong_rate_or_rhythm(real, form, every_s):
    counts, expected_bpm = real
    updates = run(packets(counts, 125, every_s, form, jitter_s=0.02, lost=0.1, seed=3))
    assert np.nanmax(errors_bpm(updates, expected_bpm)) < (8 if form == "bare" else 2.5)
    assert not ABNORMAL & {each.reading.rhythm for each in updates}
    assert all(each.problem for each in updates if each.reading.status == "gap" and each.link)


@pytest.mark.parametrize("form", ["bare", "framed"])
@pytest.mark.parametrize("stall_s", [1, 5, 20])
def test_a_stall_loses_no_beat(form, stall_s):
    updates = run(packets(COUNTS, 100, 0.05, form, stall=(40, 40 + stall_s)))
    np.testing.assert_allclose(
        beats_s(updates), beats_s(run(packets(COUNTS, 100, 0.05, form))), atol=0.05
    )
    gaps = sum(each.reading.status == "gap" for each in updates)
    assert gaps == (0 if stall_s <= 5 else pytest.approx(stall_s, abs=1))
    assert updates[42 + stall_s].reading.rmssd_ms


def test_a_pause_within_a_stall_still_raises_its_alarm():
    updates = run(packets(as_counts(simulate("pause", 70, 100)), 100, 0.05, stall=(25, 45)))
    [pause] = [alarm for each in updates for alarm in each.alarms if alarm.kind == "pause"]
    assert pause.extreme == pytest.approx(4.5, abs=0.2)


def test_the_devices_clock_gives_the_rate_sooner_than_the_hosts():
    counts = as_counts(simulate("sinus", 120, 63.7))

    def first_value_s(form):
        updates = run(packets(counts, 63.7, 5, form, jitter_s=1.5))
        assert updates[-1].link.rate_hz == pytest.approx(63.7, rel=0.01)
        return next(each.reading.time_s for each in updates if each.reading.heart_rate_bpm)

    assert first_value_s("millis") <= 17
    assert first_value_s("bare") > 25


def test_while_the_rate_is_being_measured_the_problem_says_so():
    updates = run(packets(COUNTS, 100, 5, jitter_s=1.5))
    assert "still being measured" in updates[22].to_dict()["problem"]
    assert updates[-1].problem is None


def test_a_counter_places_a_loss_that_the_hosts_clock_could_not_see():
    def lose_one(form):
        sent = list(packets(COUNTS, 100, 0.03, form))
        return beats_s(run(sent[:1500] + sent[1501:]))[60] - beats_s(run(sent))[60]

    assert lose_one("counter") == pytest.approx(0, abs=0.01)
    assert lose_one("bare") == pytest.approx(-0.03, abs=0.01)


def test_one_damaged_stamp_loses_nothing():
    sent = list(packets(COUNTS, 100, 0.01, "millis"))
    sent[5000] = sent[5000][0], sent[5000][1].replace(b"t:50", b"t:59")
    assert {each.reading.status for each in run(sent)[10:]} == {"ok"}


def test_a_flood_of_samples_does_not_make_time_run_fast():
    sent = [(min(time_s, 40), data) for time_s, data in packets(COUNTS, 100, 0.1, "framed")]
    assert len(run([*sent, (45, b"")])) <= 45


def test_a_sensor_whose_clock_is_off_keeps_the_hosts_time_for_an_hour():
    counts = as_counts(simulate("sinus", 3600, 25))
    updates = run((time_s / 1.005, data) for time_s, data in packets(counts, 25, 1, "millis", 0.3))
    assert updates[-1].reading.time_s == pytest.approx(3600 / 1.005, abs=1.5)
    assert {each.reading.status for each in updates[15:]} == {"ok"}


def test_detection_and_losses_are_logged_with_no_health_data(caplog):
    caplog.set_level(logging.INFO, "ppg_bridge")
    run(packets(COUNTS, 100, 1, "framed", lost=0.1))
    messages = [record.getMessage() for record in caplog.records]
    assert [each.split()[1] for each in messages[:2]] == ["detected", "reading"]
    assert all(each.endswith("samples were lost or damaged") for each in messages[2:])
    assert len(messages) > 2
    assert {record.sensor_id for record in caplog.records} == {"bed"}
