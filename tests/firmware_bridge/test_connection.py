"""Whatever befalls the link, a heart rate is right or absent."""

import json
import os
from base64 import b64encode
from itertools import groupby
from random import Random

import numpy as np
import pytest

from ppg_app.terminal import monitor
from ppg_bridge import RecorderError, Replay, SensorError
from ppg_bridge.decoders import PROTOCOLS, WIRED, contec_v7
from ppg_bridge.decoders.sample import Sample
from ppg_bridge.simulated_sensor import as_device_samples
from ppg_sdk import analyze
from ppg_signals.simulator import simulate


def rates(updates):
    return np.array([u.reading.heart_rate_bpm for u in updates if u.reading.heart_rate_bpm])


def statuses(updates):
    return [str(status) for status, _ in groupby(update.reading.status for update in updates)]


def assert_right(updates, bpm=72, given=0.9):
    """The simulated heart wanders by 3% around its rate."""
    assert len(rates(updates)) >= given * len(updates)
    np.testing.assert_allclose(rates(updates), bpm, rtol=0.045)


def retext(template):
    def wire(data, time_s):
        values = [int(line[3:]) for line in data.split()]
        return "".join(template(value, time_s) + "\r\n" for value in values).encode()

    return wire


@pytest.mark.parametrize("protocol", WIRED)
def test_each_protocol_is_found_and_gives_a_value_within_15_s(bench, protocol):
    bench.plug(protocol)
    assert len(rates(bench.run(15)))
    updates = bench.run(60)  # a Contec V7 would stop by now if it were not reminded
    assert_right(updates, given=1)
    assert updates[-1].link.protocol == protocol
    assert updates[-1].link.rate_hz == pytest.approx(PROTOCOLS[protocol].rate_hz or 100, rel=0.004)
    assert updates[-1].polarity == ("inverted" if protocol in ("text", "framed") else "upright")
    assert {update.reading.rhythm for update in updates} == {"sinus"}


@pytest.mark.parametrize("baud", [9600, 19_200, 57_600, 250_000, 230_400])
def test_a_sketchs_baud_rate_is_found(bench, baud):
    bench.plug("text", 33, baud=baud)
    assert len(rates(bench.run(15)))


def test_only_contecs_harmless_commands_are_sent(bench):
    bench.plug("contec-v7")
    bench.run(20)
    bench.connection.close()
    bench.sleep(0.1)
    while not bench.sensor.received.endswith(contec_v7.STOP) and bench.time_s < 500:
        bench.sleep(0.01)
    sent = bench.sensor.received
    assert {sent[i : i + 9] for i in range(0, len(sent), 9)} == {
        contec_v7.START,
        contec_v7.KEEP_ALIVE,
        contec_v7.STOP,
    }


def test_a_board_that_restarts_with_a_banner_and_a_backlog(bench):
    def wire(data, time_s):
        if 1.9 < time_s < 1.96:
            return Random(0).randbytes(80) + b"\r\nMAX30105 v1.2\r\n" + b"IR=130300\r\n" * 300
        return data * (time_s > 2)

    bench.wire = wire
    bench.plug("text", 50)
    assert len(rates(bench.run(15)))
    assert_right(bench.run(20))


@pytest.mark.parametrize("boot_s", [1, 3.5, 5])
def test_a_board_that_boots_slowly(bench, boot_s):
    bench.wire = lambda data, time_s: data * (time_s > boot_s)
    bench.plug("text")
    assert len(rates(bench.run(boot_s + 11)))


@pytest.mark.parametrize("losses", [[(3, 0.1)], [(4, 1)], [(2, 0.3), (4, 0.3), (6, 0.3)], [(2, 2)]])
def test_losses_while_the_rate_is_measured_do_not_bend_it(bench, losses):
    bench.wire = lambda data, t: b"" if any(0 < t - at <= span for at, span in losses) else data
    bench.plug("text")
    updates = bench.run(30)
    assert_right(updates, given=0.4)
    assert updates[-1].link.rate_hz == pytest.approx(100, rel=0.005)


def test_the_field_with_the_pulse_is_chosen_once_there_is_one(bench):
    noise = Random(0)
    bench.wire = retext(
        lambda value, t: f"{t:.2f},{value if t > 14 else 5},{noise.randrange(99)},72"
    )
    bench.plug("text")
    assert not len(rates(bench.run(14)))
    bench.run(26)
    assert_right(updates := bench.run(15))
    assert updates[-1].link.column == "2"


@pytest.mark.parametrize("protocol", WIRED)
def test_the_devices_flag_is_sensor_off_and_its_numbers_are_its_own(bench, protocol):
    rate_hz = PROTOCOLS[protocol].rate_hz or 100
    wave = simulate("sinus", 60, rate_hz)
    wave[20 * rate_hz : 30 * rate_hz] = np.nan
    samples = (
        Sample(s.value, s.sensor_off, 96, 131, s.red) for s in as_device_samples([wave], protocol)
    )
    bench.plug(protocol, samples=samples)
    updates = bench.run(45)
    assert statuses(updates)[-4:] == ["ok", "sensor_off", "warming_up", "ok"]
    assert_right(updates, given=0.3)
    assert (updates[25].device_spo2_percent, updates[25].device_pulse_rate_bpm) == (None, None)
    if protocol not in ("text", "framed"):
        assert (updates[-1].device_spo2_percent, updates[-1].device_pulse_rate_bpm) == (96, 131)


@pytest.mark.parametrize("protocol", WIRED)
@pytest.mark.parametrize(("share", "given"), [(0.001, 0.8), (0.03, 0)])
def test_corrupt_and_dropped_bytes(bench, protocol, share, given):
    rng = Random(1)

    def spoilt(byte):
        return [byte] if rng.random() > share else rng.choice([[], [byte ^ 1 << rng.randrange(8)]])

    bench.wire = lambda data, _: bytes(out for byte in data for out in spoilt(byte))
    bench.plug(protocol)
    updates = bench.run(120)[15:]
    assert_right(updates, given=given)
    assert not {"af", "svt", "vt"} & {update.reading.rhythm for update in updates}


@pytest.mark.parametrize("protocol", ["text", "framed", "berrymed", "nonin-7"])
@pytest.mark.parametrize("lost_s", [0.25, 1, 3, 20])
def test_a_loss_is_a_gap_on_every_hop_and_time_keeps_pace(bench, protocol, lost_s):
    bench.wire = lambda data, time_s: b"" if 30 < time_s <= 30 + lost_s else data
    bench.plug(protocol)
    updates = bench.run(70)
    assert_right(updates, given=0.4)
    assert sum(u.reading.status == "gap" for u in updates[25:]) == pytest.approx(
        lost_s + 0.5, abs=1.5
    )
    assert len(updates) == pytest.approx(70, abs=2)
    assert max(update.reading.rmssd_ms or 0 for update in updates) < 30


def test_a_silent_sensor_leaves_no_value_standing(bench):
    bench.wire = lambda data, time_s: data * (time_s < 20)
    bench.plug("berrymed")
    assert bench.run(20)[-1].reading.status == "ok"
    assert statuses(bench.run(7.2))[-1] == "gap"
    assert statuses(silent := bench.run(30)) == ["gap"]
    assert len(silent) == pytest.approx(30, abs=1)
    assert all("no samples are coming" in each.to_dict()["problem"] for each in silent)


@pytest.mark.parametrize("burst_s", [0.12, 0.5, 1.0])
def test_late_and_bursty_delivery_does_not_move_the_beats(bench, burst_s):
    rng, held, next_s = Random(2), bytearray(), 0

    def wire(data, time_s):
        nonlocal next_s
        held.extend(data)
        if time_s < next_s:
            return b""
        next_s, out = time_s + burst_s * rng.uniform(0.5, 1), bytes(held)
        held.clear()
        return out

    bench.wire = wire
    bench.plug("text")
    updates = bench.run(60)[15:]
    assert_right(updates, given=1)
    expected = analyze(simulate("sinus", 60, 100), 100)[-3].rmssd_ms
    assert updates[-1].reading.rmssd_ms == pytest.approx(expected, abs=2)


def test_a_sensor_that_says_100_hz_and_sends_25(bench):
    bench.plug("framed", 100, speed=0.25)
    assert_right(updates := bench.run(40)[12:])
    assert updates[-1].link.rate_hz == pytest.approx(25, rel=0.005)


@pytest.mark.parametrize("speed", [0.995, 1.005])
def test_a_clock_half_a_percent_off_moves_neither_the_rate_nor_utc(bench, speed):
    bench.plug("contec-legacy", speed=speed)
    last = bench.run(190)[-1]
    expected = analyze(simulate("sinus", 200, 100), 100)[round(last.utc.timestamp() - 1.8e9) - 1]
    assert last.reading.heart_rate_bpm == pytest.approx(expected.heart_rate_bpm, abs=0.3)
    assert 0 < bench.utc_s() - last.utc.timestamp() < 1.5
    assert statuses(bench.updates)[-2:] == ["warming_up", "ok"]


def test_utc_follows_a_step_of_the_hosts_clock_and_nothing_else_does(bench):
    bench.plug("text")
    before = bench.run(20)[-1]
    bench.utc_step_s = -3600
    after = bench.run(5)
    assert statuses(after) == ["ok"]
    assert (after[0].utc - before.utc).total_seconds() == pytest.approx(1 - 3600, abs=0.1)


@pytest.mark.parametrize("speed", [0.5, 0.9, 1.1, 2])
def test_a_rate_that_changes_is_measured_again(bench, speed):
    bench.plug("text", wave=np.r_[simulate("sinus", 30, 100), simulate("sinus", 60, 100 * speed)])
    bench.run(30)
    bench._plugged_s, bench._speed = bench.time_s - bench.time_s / speed, speed
    bench.run(4)
    assert_right(bench.run(40), given=0.6)


@pytest.mark.parametrize(
    ("rate_hz", "settings", "cause"),
    [
        (12.5, {}, r"sends 12\.[4-6] samples a second.*sampleAverage"),
        (25, {"rate_hz": 100}, "given as 100 Hz, but the sensor sends 2[45]"),
        (100, {"column": "red"}, "no field 'red', only: ir"),
    ],
)
def test_a_sensor_that_cannot_be_used_is_refused_with_the_cause(bench, rate_hz, settings, cause):
    bench.plug("text", rate_hz)
    bench.connect(**settings)
    updates = bench.run(25)
    assert not len(rates(updates))
    with pytest.raises(SensorError, match=cause):
        raise updates[-1].problem


def test_bytes_that_mean_nothing_are_reported(bench):
    noise = Random(3)
    bench.wire = lambda data, _: noise.randbytes(len(data))
    bench.plug("text")
    updates = bench.run(40)
    assert statuses(updates) == ["gap"]
    assert "baud rate" in str(updates[-1].problem)


def test_after_a_replug_nothing_of_the_first_person_remains(bench):
    bench.plug("nonin-2")
    bench.run(40)
    bench.unplug()
    unplugged = bench.run(6)
    assert statuses(unplugged) == ["gap"]
    assert "does not exist" in str(unplugged[-1].problem)
    bench.plug("contec-v7", bpm=110)
    after = bench.run(20)
    assert_right(after, 110, given=0.25)
    assert {update.reading.rmssd_ms for update in after} == {None}
    assert after[-1].problem is None


def test_a_recording_replays_to_the_same_readings_even_if_cut_short(bench, tmp_path):
    bench.wire = lambda data, time_s: b"" if 25 < time_s < 27 else data
    bench.plug(
        "contec-legacy",
        samples=(
            Sample(s.value, s.sensor_off, 97, 70)
            for s in as_device_samples([simulate("af", 90, 60)], "contec-legacy")
        ),
    )
    bench.connect().record(file := tmp_path / "night.ppg")
    bench.run(35)
    bench.unplug()
    bench.run(3)
    bench.plug("text")
    bench.run(15)
    assert list(Replay(file)) == bench.updates
    assert file.stat().st_mode & 0o077 == 0
    os.truncate(file, file.stat().st_size - 9)
    assert len(list(Replay(file))) >= len(bench.updates) - 1


def test_a_recording_is_never_overwritten_and_a_newer_one_is_refused(bench, tmp_path):
    (file := tmp_path / "night.ppg").write_text(
        json.dumps({"format": "ppg-recording", "version": 3})
    )
    with pytest.raises(RecorderError, match="it exists"):
        bench.connect().record(file)
    with pytest.raises(RecorderError, match="format version 3"):
        Replay(file)


def test_a_recording_in_format_1_still_opens(tmp_path):
    """Written out here and not by the recorder, so that a change to the format cannot pass."""
    lines = [
        '{"format":"ppg-recording","version":1,"sensor_id":"bed","protocol":null,"baud":null,'
        '"rate_hz":null,"column":null,"polarity":"auto"}',
        "[0.0,1800000000.0,null]",
    ]
    for i, values in enumerate(simulate("sinus", 20, 50).reshape(-1, 5), 1):
        data = b64encode(b"".join(b"%d\n" % (500 + 200 * value) for value in values)).decode()
        lines.append(f'[{i / 10},{1.8e9 + i / 10},"{data}"]')
    (tmp_path / "old.ppg").write_text("\n".join(lines))
    assert_right(list(Replay(tmp_path / "old.ppg"))[10:], given=1)


def test_a_recording_made_before_the_hosts_clock_was_set_replays(bench, tmp_path):
    bench.utc_step_s = -bench.utc_s()  # a board with no clock battery starts in 1970
    bench.plug("text")
    bench.connect().record(tmp_path / "boot.ppg")
    assert len(rates(bench.run(15)))
    assert list(Replay(tmp_path / "boot.ppg")) == bench.updates


def test_pulling_the_plug_ends_an_episode_on_the_sessions_own_time_axis(bench):
    bench.run(20)
    bench.plug("framed", wave=simulate("af", 200, 100, heart_rate_bpm=100))
    bench.run(60)
    bench.unplug()
    bench.run(20)
    readings = [update.reading for update in bench.updates]
    labelled_s = [reading.time_s for reading in readings if reading.rhythm == "af"]
    (episode,) = [e for r in readings for e in r.episodes if e.end_s and e.rhythm == "af"]
    assert (episode.start_s + 10, episode.end_s) == (labelled_s[0], labelled_s[-1])
    assert episode.ended_by == "signal_loss"


def test_a_live_sensor_raises_alarms_on_the_sessions_own_time_axis(bench):
    bench.run(20)
    bench.plug("framed", wave=simulate("pulse_lost", 200, 100))
    bench.run(50)
    last = bench.updates[-1]
    (alarm,) = last.alarms
    beats = [beat for update in bench.updates for beat in update.reading.beats]
    assert (alarm.kind, alarm.start_s) == ("pulse_lost", pytest.approx(beats[-1].time_s))
    assert "Alarm, high: pulse_lost" in monitor.one_line(last)
    assert last.to_dict()["alarms"] == [alarm.to_dict()]
