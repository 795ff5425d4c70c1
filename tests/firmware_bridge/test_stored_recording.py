"""A recording that version 0.1.0 wrote still replays. Never write the file again.

It holds a simulated oximeter: 30 s of sinus rhythm at 72 bpm, with a cuff reading of 150/95 at
20 s. Then the sensor is unplugged for 3 s.
"""

import json

import pytest

from ppg_bridge import Replay


@pytest.fixture(scope="module")
def recording(root):
    return root / "tests" / "stored" / "recording-1.ppg"


@pytest.fixture(scope="module")
def updates(recording):
    return list(Replay(recording))


def test_every_second_comes_back_with_its_sensor_and_its_time(updates):
    assert [update.reading.time_s for update in updates] == list(range(1, 34))
    assert {update.sensor_id for update in updates} == {"bed"}
    for update in updates:
        assert update.utc.timestamp() == pytest.approx(1.8e9 + update.reading.time_s, abs=0.5)
    assert [update.reading.status for update in updates[-3:]] == ["gap"] * 3


def test_the_pulse_and_the_devices_own_numbers_come_back(updates):
    for update in updates[14:28]:
        assert update.link.protocol == "contec-legacy"
        assert update.link.rate_hz == pytest.approx(60, rel=0.005)
        assert update.reading.heart_rate_bpm == pytest.approx(72, abs=3)
        assert (update.device_spo2_percent, update.device_pulse_rate_bpm) == (97, 71)


def test_the_cuff_reading_calibrates_from_its_place_on(updates):
    before, after = (update.reading.blood_pressure for update in updates[18:20])
    assert (before.calibrated, after.calibrated) == (False, True)
    assert (after.systolic_mmhg, after.diastolic_mmhg) == pytest.approx((150, 95), abs=5)


def test_the_command_gives_the_same_updates(command, recording, updates):
    lines = command("ppg", "analyze", recording, "--format", "jsonl").stdout.splitlines()
    assert list(map(json.loads, lines)) == [update.to_dict() for update in updates]
