"""`ppg live` against `ppg simulate`, as two processes in real time."""

import fcntl
import json
import os
import resource
import signal
import struct
import termios
import time
from itertools import islice
from subprocess import PIPE

import numpy as np
import pytest

from ppg_bridge.decoders import WIRED


@pytest.fixture
def sensor(start):
    return lambda *arguments: start("ppg", "simulate", *arguments).stdout.readline().strip()


def readings(lines):
    return [json.loads(line) for line in lines]


def test_every_protocol_gives_the_heart_rate_of_the_file_with_no_options(
    start, sensor, command, data
):
    record = data / "bidmc" / "bidmc30.hea"
    saved = readings(command("ppg", "analyze", record, "--format", "jsonl").stdout.splitlines())
    expected_bpm = np.median(
        [reading["heart_rate_bpm"] for reading in saved[11:25] if reading["heart_rate_bpm"]]
    )
    ports = {protocol: sensor(record, "--protocol", protocol) for protocol in WIRED}
    lives = {
        protocol: start("ppg", "live", port, "--format", "jsonl")
        for protocol, port in ports.items()
    }
    for protocol, live in lives.items():
        given = [each for each in readings(islice(live.stdout, 22)) if each["heart_rate_bpm"]]
        assert given[0]["time_s"] <= 15
        assert np.median([each["heart_rate_bpm"] for each in given]) == pytest.approx(
            expected_bpm, abs=1
        )
        assert f"Reading {protocol}" in live.stderr.readline()


def test_a_recording_survives_a_kill_and_replays_to_the_same_readings(
    start, sensor, command, tmp_path
):
    live = start("ppg", "live", sensor(), "--format", "jsonl", "--record", tmp_path / "night.ppg")
    seen = readings(islice(live.stdout, 14))
    live.kill()
    assert any(reading["heart_rate_bpm"] for reading in seen)
    replayed = command("ppg", "analyze", tmp_path / "night.ppg", "--format", "jsonl").stdout
    assert readings(replayed.splitlines())[:14] == seen
    assert "bpm" in command("ppg", "analyze", tmp_path / "night.ppg").stdout


def test_the_monitor_shows_advice_then_the_pulse_and_ctrl_c_ends_it(start, sensor):
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 30, 90, 0, 0))
    environment = os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"}
    live = start("ppg", "live", sensor("--protocol", "nonin-2"), stdout=terminal, env=environment)
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", 0) as file:
        while b"sinus" not in shown and b"0:40" not in shown:
            shown += file.read(65_536)
        live.send_signal(signal.SIGINT)
        assert (live.wait(10), live.stderr.read()) == (0, "")
    text = shown.decode(errors="ignore")
    assert 0 < text.index("Keep still") < text.index("nonin-2 at") < text.index("sinus")
    assert len({char for char in text if "\u2801" <= char <= "\u28ff"}) > 10  # the waveform


def test_a_closed_pipe_ends_it_quietly(start, sensor):
    live = start("ppg", "live", sensor("--rhythm", "no_finger", "--protocol", "berrymed"))
    assert "off the finger" in "".join(islice(live.stdout, 3))
    live.stdout.close()
    assert (live.wait(20), live.stderr.read()) == (0, "")


def test_a_full_disk_ends_it_with_the_cause(start, sensor, command, tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    done = command(
        "ppg", "live", sensor(), "--record", tmp_path / "night.ppg", status=2, preexec_fn=fill_disk
    )
    assert "recording stopped" in done.stderr
    with open("/dev/full", "w") as full:  # noqa: PTH123
        live = start("ppg", "live", sensor(), "--format", "jsonl", stdout=full)
    assert live.wait(20) == 2
    assert live.stderr.read().endswith("No space left on device\n")


def test_a_slow_sensor_is_refused_with_its_rate(sensor, command):
    done = command(
        "ppg", "live", sensor("--send-rate", 12.5), "--format", "jsonl", status=2, timeout=60
    )
    assert "sends 12." in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "does not exist"),
        (["nowhere", "--protocol", "morse"], "contec-v7"),
        (["/dev/null"], "cannot be opened"),
    ],
)
def test_a_mistake_ends_in_one_line(command, arguments, cause):
    [line] = command("ppg", "live", *arguments, status=2).stderr.splitlines()
    assert cause in line


def test_with_no_port_it_lists_them_and_says_what_next(command):
    assert "ppg " in command("ppg", "live").stderr


def test_a_typed_cuff_reading_calibrates_and_is_recorded(start, sensor, command, tmp_path):
    options = "--format", "jsonl", "--cuff", "--record", tmp_path / "a.ppg"
    live = start("ppg", "live", sensor(), *options, stdin=PIPE)
    seen = readings(islice(live.stdout, 15))
    print("80/120\n150/95", file=live.stdin, flush=True)
    seen += readings(islice(live.stdout, 3))
    live.terminate()
    assert live.wait(10) == 0
    assert "must be at least 10 above" in live.stderr.read()
    assert seen[-1]["blood_pressure"]["systolic_mmhg"] == pytest.approx(150, abs=5)
    replayed = command("ppg", "analyze", tmp_path / "a.ppg", "--format", "jsonl").stdout
    assert readings(replayed.splitlines())[:18] == seen


def test_a_blocked_pipe_loses_nothing_or_says_what_it_lost(start, sensor):
    def blocked():
        reading, writing = os.pipe()
        os.write(writing, b"\n" * fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ))
        live = start("ppg", "live", sensor(), "--format", "jsonl", stdout=writing)
        os.close(writing)
        return live, os.fdopen(reading)

    (_, patient), (stopped, unread) = blocked(), blocked()
    time.sleep(40)
    stopped.terminate()
    with patient, unread:
        assert stopped.wait(10) == 2
        assert "were not written" in stopped.stderr.read()
        seen = readings(islice(filter(str.strip, patient), 40))
    assert [each["time_s"] for each in seen] == list(range(1, 41))


def test_the_simulators_spo2_is_read_from_its_lights_and_raises_the_alarm(start, sensor):
    port = sensor("--spo2", 78, "--protocol", "framed")
    live = start("ppg", "live", port, "--spo2-curve", "0,-25,110", "--format", "jsonl")
    last = readings(islice(live.stdout, 16))[-1]
    assert last["spo2_percent"] == pytest.approx(78, abs=1)
    assert [(each["kind"], each["priority"]) for each in last["alarms"]] == [("low_spo2", "high")]
