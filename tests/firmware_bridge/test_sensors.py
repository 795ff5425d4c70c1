"""`Sensors` as a service uses it, in real time."""

import asyncio
import json
import logging
import time
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from links import ENCODERS, as_counts, packets, run
from ppg_bridge import Replay, SensorError, Sensors, Update
from ppg_bridge.backlog import Backlog
from ppg_bridge.simulated_sensor import SimulatedSensor, as_device_samples
from ppg_sdk import CalibrationError, Reading, SettingError, Status
from ppg_signals.simulator import simulate

SLOW = as_counts(simulate("sinus", 200, 50, heart_rate_bpm=36))
USUAL = as_counts(simulate("sinus", 200, 50))


async def feed(sensors, sensor_id, counts, form, every_s, until_s=200):
    start_s, size = time.monotonic(), round(50 * every_s)
    for first in range(0, round(50 * until_s), size):
        await asyncio.sleep(start_s + (first + size) / 50 - time.monotonic())
        values = counts[first : first + size]
        if form == "samples":
            sensors.feed(sensor_id, values, device_time=first / 50)
        else:
            sensors.feed(sensor_id, ENCODERS[form](values, first, 50))


async def play(ptys):
    start_s = time.monotonic()
    while True:
        await asyncio.sleep(0.1)
        for sensor in ptys:
            sensor.send(sensor.due(time.monotonic() - start_s))


def rates_bpm(updates):
    return list(filter(None, (update.reading.heart_rate_bpm for update, _ in updates)))


async def ward(cleanup):
    """Returns each bed's updates, each with how late it was taken."""
    taken, tasks, ptys = defaultdict(list), {}, []
    async with Sensors() as sensors:

        def add(name, counts, form, every_s, **more):
            sensors.add(name)
            tasks[name] = asyncio.create_task(feed(sensors, name, counts, form, every_s, **more))

        for number in range(160):
            form = ["samples", "bare", "json", "framed"][number % 4]
            add(f"fed-{number}", USUAL, form, [0.2, 1, 2][number % 3])
        for number in range(38):
            protocol, rate_hz = [("nonin-2", 75), ("berrymed", 100)][number % 2]
            samples = as_device_samples([simulate("sinus", 120, rate_hz)], protocol)
            ptys.append(SimulatedSensor(protocol, samples, rate_hz))
            cleanup.callback(ptys[-1].close)
            sensors.add(f"pty-{number}", ptys[-1].port)
        tasks["ptys"] = asyncio.create_task(play(ptys))
        add("stalls", USUAL, "bare", 0.2, until_s=5)
        add("slow", SLOW, "framed", 0.2)

        async for update in sensors:
            taken[update.sensor_id].append((update, time.time() - update.utc.timestamp()))
            assert sensors.waiting <= 30 * 200
            if update.sensor_id == "slow" and (second := int(update.reading.time_s)) <= 10:
                tasks.pop(f"fed-{second}").cancel()
                taken[f"fed-{second}"].append((sensors.remove(f"fed-{second}"), None))
                add(f"new-{second}", USUAL, "json", 1)
            if update.sensor_id == "slow" and second >= 32:
                # A busy machine feeds unevenly, and a sensor with no clock then takes longer.
                waiting = [name for name in sensors.connections if not rates_bpm(taken[name])]
                if waiting == ["stalls"] or second >= 110:
                    break
        for task in tasks.values():
            task.cancel()
        assert sensors.dropped == 0
    return taken


def test_200_mixed_sensors_in_asyncio_while_beds_come_and_go():
    with ExitStack() as cleanup:
        taken = asyncio.run(ward(cleanup))
    assert len(taken) == 210
    for name, updates in taken.items():
        last, late_s = updates[-1]
        if late_s is None:  # it was removed, and nothing came after that
            assert last.reading.status == "gap"
        elif name not in ("slow", "stalls"):
            assert rates_bpm(updates), name
            assert max(abs(each / 72 - 1) for each in rates_bpm(updates)) < 0.06, name
    assert [alarm.kind for alarm in taken["stalls"][-1][0].alarms] == ["no_signal"]
    # The stalled sensor never sends again, and the slow one's alarm comes with its first rate.
    first = next(update for update, _ in taken["slow"] if update.reading.heart_rate_bpm)
    assert (first.alarms[0].kind, first.reading.time_s <= 30) == ("bradycardia", True)


async def two_patients(file):
    async def until(condition):
        async for update in sensors:
            if condition(update):
                return update
        return None

    async with Sensors() as sensors:
        sensors.add("bed", subject_id="first", high_bpm=60, low_bpm=30)
        feeding = asyncio.create_task(feed(sensors, "bed", USUAL, "samples", 0.2))
        alarmed = await until(lambda update: update.reading.blood_pressure and update.alarms)
        sensors.calibrate_blood_pressure("bed", 180, 100)
        saved = sensors.save_calibration("bed", "first")
        await asyncio.sleep(2.5)
        last = sensors.reset("bed", subject_id="second")
        assert [(each.id, bool(each.end_utc)) for each in last.alarms] == [
            (alarmed.alarms[0].id, True)
        ]
        after = await anext(sensors)
        assert (last.subject_id, after.subject_id, after.reading.time_s) == ("first", "second", 1)
        with pytest.raises(CalibrationError, match="another subject"):
            sensors.restore_calibration("bed", saved, "second")
        second = await until(lambda update: update.reading.blood_pressure)
        assert not second.reading.blood_pressure.calibrated

        sensors.reset("bed", subject_id="first", record=file)
        sensors.restore_calibration("bed", saved, "first")
        back = await until(lambda update: update.reading.blood_pressure)
        assert back.reading.blood_pressure.systolic_mmhg == pytest.approx(180, abs=10)
        feeding.cancel()
        return back


def test_a_reset_keeps_one_patient_from_the_next_and_a_calibration_can_be_restored(
    tmp_path, caplog
):
    caplog.set_level(logging.INFO)
    back = asyncio.run(two_patients(tmp_path / "back.ppg"))
    assert replace(back, subject_id=None) in list(Replay(tmp_path / "back.ppg"))
    assert "reset" in caplog.text
    assert not any(word in caplog.text for word in ("first", "second", "tachycardia", "bpm"))


def test_an_alarm_and_an_episode_keep_their_ids_and_starts():
    counts = as_counts(simulate("af", 80, 50, heart_rate_bpm=140))
    updates = run([*packets(counts, 50, 0.5, jitter_s=0.2), (120, b"")])
    dicts = [json.loads(json.dumps(update.to_dict())) for update in updates]
    for field, kind in ("episodes", None), ("alarms", "rhythm"), ("alarms", "tachycardia"):
        seen = [each for one in dicts for each in one[field] if each.get("kind") == kind]
        assert len({(each["id"], each["start_utc"]) for each in seen}) == 1
        assert [bool(each["end_utc"]) for each in seen[-2:]] == [False, True]
        start_s = datetime.fromisoformat(seen[0]["start_utc"]).timestamp() - 1.8e9
        assert start_s == pytest.approx(seen[0]["start_s"], abs=1)


def test_an_alarm_that_ended_in_a_dropped_update_still_arrives():
    updates, backlog = run(packets(as_counts(simulate("pause", 60, 50)), 50, 0.2)), Backlog(3)
    backlog.put("bed", updates)
    backlog.put("other", [Update("other", datetime.now(UTC), Reading(1, Status.GAP, 0))])
    assert (len(backlog), backlog.dropped) == (4, len(updates) - 3)
    assert "pause" in [alarm.kind for alarm in backlog.get().alarms]


def test_a_cancelled_wait_loses_no_update():
    async def impatient():
        async with Sensors({"bed": None}) as sensors:
            times_s = []
            while len(times_s) < 3:
                try:
                    times_s.append((await asyncio.wait_for(anext(sensors), 0.01)).reading.time_s)
                except TimeoutError:
                    continue
            return times_s

    assert asyncio.run(impatient()) == [1, 2, 3]


def test_mistakes_are_named(tmp_path):
    with Sensors({"wired": tmp_path / "none", "fed": None}) as sensors:
        with pytest.raises(SettingError, match="already"):
            sensors.add("fed")
        with pytest.raises(SettingError, match="has a port"):
            sensors.feed("wired", b"1")
        with pytest.raises(SettingError, match="no sensor"):
            sensors.remove("other")
        with pytest.raises(SettingError, match="low_bpm"):
            sensors.add("other", low_bpm=500)
        with pytest.raises(SensorError, match="faster"):
            sensors.feed("fed", bytes(5_000_000))
