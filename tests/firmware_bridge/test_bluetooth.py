"""Virtual peripherals on bumble, through bleak, in real time. No radio is used."""

import asyncio
import struct
import time
from collections import defaultdict
from itertools import count, islice

import bleak
import numpy as np
import pytest
from typer.testing import CliRunner

import radio
from links import ENCODERS, as_counts, polar_frame
from ppg_app.cli import app
from ppg_bridge import Replay, Sensors
from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.decoders.envelope import Kind, wrapped
from ppg_bridge.decoders.polar import Polar
from ppg_bridge.ports import bluetooth, gatt
from ppg_bridge.simulated_sensor import as_device_samples
from ppg_sdk import analyze
from ppg_signals.files import open_recording
from ppg_signals.simulator import simulate

SCALE = 1 / 4096
OFFERS = {1: "00 01 8700 01 01 1600 04 01 04", 2: "00 02 3400 d000 01 01 1000 02 01 0800 04 01 03"}
ADDRESSES = (f"F0:00:00:00:00:{number:02X}" for number in count(1))


@pytest.fixture
def air(monkeypatch):
    """Runs a coroutine on the loop that bleak is on; or with `wait=False`, starts it there."""
    monkeypatch.setattr(bleak, "get_platform_client_backend_type", lambda: (radio.Client, "test"))
    monkeypatch.setattr(bleak, "get_platform_scanner_backend_type", lambda: (radio.Scanner, "test"))
    monkeypatch.setattr(bluetooth, "SCAN_S", 0.6)
    started = []

    def run(work, wait=True):
        started.append(asyncio.run_coroutine_threadsafe(work, bluetooth._radio().loop))
        return started[-1].result(10) if wait else None

    yield run
    for each in started:
        each.cancel()


async def send(peripheral, uuid, packets, size=20):
    start_s = time.monotonic()
    for due_s, data in packets:
        await asyncio.sleep(start_s + due_s - time.monotonic())
        for at in range(0, len(data), size):
            await peripheral.notify(uuid, data[at : at + size])


def resampled(wave, rate_hz):
    return np.interp(np.arange(0, len(wave) - 1, 125 / rate_hz), np.arange(len(wave)), wave)


def uart(air, name, wave=None):
    service = {gatt.UART_NOTIFY: "NOTIFY", gatt.UART_WRITE: "WRITE"}
    peripheral = air(radio.Peripheral().start(name, next(ADDRESSES), gatt.UART, service))
    counts = as_counts(resampled(simulate("sinus", 90, 125) if wave is None else wave, 50))
    firsts = range(0, len(counts), 10)
    packets = [((at + 10) / 50, ENCODERS["millis"](counts[at : at + 10], at, 50)) for at in firsts]
    air(send(peripheral, gatt.UART_NOTIFY, packets), wait=False)
    return peripheral


def berrymed(air, name, wave):
    service = {gatt.BERRYMED_NOTIFY: "NOTIFY"}
    peripheral = air(radio.Peripheral().start(name, next(ADDRESSES), gatt.BERRYMED, service))
    samples = as_device_samples([resampled(wave, 100)], "berrymed", 96)
    frames = [PROTOCOLS["berrymed"].encode(each, 0, 100) for each in samples]
    packets = [((at + 8) / 100, b"".join(frames[at : at + 8])) for at in range(0, len(frames), 8)]
    air(send(peripheral, gatt.BERRYMED_NOTIFY, packets), wait=False)


def polar_packets(wave):
    """PPG at 55 Hz and acceleration at 52, whose x in g is a hundredth of the time."""
    light = 400_000 - np.array(as_counts(resampled(wave, 55)))
    rows = {1: np.column_stack([light, light + 9, light - 9, 0 * light])}
    rows[2] = np.outer(np.arange(len(light)) / 5200, [1, 0, 0]) / SCALE + [0, 0, 4096]
    packets = []
    for measurement, rate_hz, size in (1, 55, 25), (2, 52, 70):
        for end in range(size, len(light), size):
            time_ns = 787_000_000 * 10**9 + round(1e9 * (end - 1) / rate_hz)
            frame = polar_frame(measurement, 0x80, time_ns, rows[measurement][end - size : end])
            packets.append((end / rate_hz, frame))
    return sorted(packets)


def polar(air, name, wave, status=0):
    """It says 135 Hz and sends 55, as some firmware does. Returns the commands that it gets."""

    async def obey(command):
        commands.append(command.hex())
        settings = bytes.fromhex(OFFERS[command[1]])
        if command[0] == 2:
            settings = struct.pack("<BBf", 5, 1, SCALE) * (command[1] == 2)
        reply = bytes([0xF0, *command[:2], status, 0]) + settings
        await peripheral.indicate(gatt.POLAR_CONTROL, reply)
        if command[:2] == b"\2\2":
            air(send(peripheral, gatt.POLAR_DATA, polar_packets(wave), 244), wait=False)

    commands, service = [], {gatt.POLAR_CONTROL: "WRITE|INDICATE", gatt.POLAR_DATA: "NOTIFY"}
    peripheral = air(radio.Peripheral().start(name, next(ADDRESSES), gatt.POLAR, service, obey))
    return commands


def test_each_service_gives_the_rate_of_a_real_recording_and_replays(air, data, tmp_path):
    wave = next(open_recording(data / "bidmc" / "bidmc02.hea").pieces())[0][: 125 * 90]
    expected_bpm = np.median([each.heart_rate_bpm for each in analyze(wave, 125)[12:26]])
    uart(air, "text", wave)
    berrymed(air, "berrymed", wave)
    commands = polar(air, "polar", wave)
    names, updates = ["text", "berrymed", "polar"], defaultdict(list)
    record = {name: tmp_path / f"{name}.ppg" for name in names}
    with Sensors({name: f"ble://{name.upper()}" for name in names}, record=record) as sensors:
        for update in islice(sensors, 3 * 26):
            updates[update.sensor_id].append(update)
    for name, own in updates.items():
        rates_bpm = [each.reading.heart_rate_bpm for each in own[17:]]
        assert np.median(rates_bpm) == pytest.approx(expected_bpm, abs=1)
        assert own[-1].link.protocol == name
        assert list(Replay(record[name]))[: len(own)] == own
    assert updates["berrymed"][-1].device_spo2_percent == 96
    assert updates["polar"][-1].link.rate_hz == pytest.approx(55, rel=0.01)
    assert commands == [
        "0101",
        "0201" + "00018700" + "01011600" + "040104",
        "0102",
        "0202" + "00013400" + "01011000" + "02010800" + "040103",
    ]


def test_polars_acceleration_lands_on_the_ppg_of_its_own_time():
    data = wrapped(Kind.POLAR_CONTROL, b"\xf0\2\2\0\0" + struct.pack("<BBf", 5, 1, SCALE))
    packets = polar_packets(simulate("sinus", 20, 125))
    samples = Polar().feed(data + b"".join(wrapped(Kind.POLAR_DATA, each) for _, each in packets))
    rows = np.array([(each.tick - 787e6, *each.acceleration_g) for each in samples[200:]])
    np.testing.assert_allclose(
        rows[:, 1:], np.outer(rows[:, 0], [0.01, 0, 0]) + np.array([0, 0, 1]), atol=5e-4
    )


def until(sensors, condition):
    return next(update for update in islice(sensors, 40) if condition(update))


def test_it_reconnects_to_the_same_sensor_and_never_to_its_namesake(air):
    first = uart(air, "Bed")
    with Sensors("ble://Bed") as sensors:
        until(sensors, lambda update: update.reading.status == "warming_up")
        air(first.walk_away())
        namesake = uart(air, "Bed")
        until(sensors, lambda update: "not in range" in str(update.problem))
        air(first.advertise())
        until(sensors, lambda update: update.reading.status == "warming_up")
        assert (len(first.device.connections), len(namesake.device.connections)) == (1, 0)


def test_what_cannot_be_used_is_named(air):
    for _ in range(2):
        uart(air, "Twin")
    polar(air, "Charging", None, status=13)
    for name, cause in ("Twin", "several devices"), ("Charging", "it is charging"):
        with Sensors(f"ble://{name}") as sensors:
            until(sensors, lambda update, cause=cause: cause in str(update.problem))


def test_live_with_no_port_lists_bluetooth_devices(air):
    address = uart(air, "Listed").device.random_address
    assert f"ble://{address}\t'Listed'" in CliRunner().invoke(app, ["live"]).stdout
