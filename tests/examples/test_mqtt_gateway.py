"""The gateway, a real broker and 200 real ptys, in real time."""

import json
import os
import shutil
import signal
import socket
import threading
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime

import paho.mqtt.client as mqtt
import pytest

from ppg_bridge.simulated_sensor import SimulatedSensor, as_device_samples
from ppg_sdk import Stream
from ppg_signals.simulator import simulate

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
pytestmark = pytest.mark.skipif(not MOSQUITTO, reason="needs a broker: apt install mosquitto")

RATES_BPM = {f"bed-{i}": 55 + 15 * (i % 4) for i in range(200)}


def wait_until(condition, what):
    deadline_s = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline_s, what
        time.sleep(0.2)


@pytest.fixture
def ward():
    def play():
        start_s = time.monotonic()
        while not done.wait(0.1):
            for sensor in sensors.values():
                sensor.send(sensor.due(time.monotonic() - start_s))

    waves = {
        bpm: simulate("sinus", 400, 100, heart_rate_bpm=bpm) for bpm in set(RATES_BPM.values())
    }
    samples = {bpm: list(as_device_samples([wave], "berrymed")) for bpm, wave in waves.items()}
    sensors = {
        name: SimulatedSensor("berrymed", samples[bpm], 100) for name, bpm in RATES_BPM.items()
    }
    done, thread = threading.Event(), threading.Thread(target=play)
    thread.start()
    yield [f"{name}={sensor.port}" for name, sensor in sensors.items()]
    done.set()
    thread.join()
    for sensor in sensors.values():
        sensor.close()


class Listener:
    def __init__(self, port, cleanup):
        self.messages, self.statuses, self.retained = defaultdict(list), [], []
        client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        client.on_connect = lambda *_: client.subscribe("ppg/ward/#")
        client.on_message = self.take
        client.reconnect_delay_set(1, 1)
        client.connect_async("127.0.0.1", port)
        client.loop_start()
        cleanup.callback(client.loop_stop)
        cleanup.callback(client.disconnect)

    def take(self, client, userdata, message):
        if message.retain:
            self.retained.append(message.topic)
        if message.topic.endswith("/status"):
            self.statuses.append(message.payload.decode())
        else:
            self.messages[message.topic.rpartition("/")[2]].append(json.loads(message.payload))

    def all_have(self, field, after):
        def has(message):
            return message[field] and datetime.fromisoformat(message["utc"]) > after

        return all(any(map(has, self.messages[name][-5:])) for name in RATES_BPM)


def test_no_bad_port_or_broker_stalls_any_sensor(start, root, ward, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "broker.conf").write_text(
        f"listener {port} 127.0.0.1\nallow_anonymous true\nlog_dest none\n"
    )
    arguments = [*ward, f"broken={tmp_path / 'none'}", "--host", "127.0.0.1", "--port", port]
    gateway = start("python", root / "examples" / "mqtt_gateway.py", *arguments, "--name", "ward")
    assert "No broker" in gateway.stderr.readline()
    broker = start(MOSQUITTO, "-c", tmp_path / "broker.conf")

    with ExitStack() as cleanup:
        listener, began = Listener(port, cleanup), datetime.now(UTC)
        wait_until(lambda: listener.all_have("heart_rate_bpm", began), "every sensor has a rate")
        broken = listener.messages["broken"][-1]
        assert (broken["sensor_id"], broken["status"]) == ("broken", "gap")
        assert "does not exist" in broken["problem"]
        assert (broken["schema_version"], broken["bundle_id"]) == (1, Stream(100).bundle_id)

        broker.send_signal(signal.SIGSTOP)  # first it takes nothing, and then it is dead
        time.sleep(14)
        broker.kill()
        broker.wait()
        start(MOSQUITTO, "-c", tmp_path / "broker.conf")
        back = datetime.now(UTC)
        # RMSSD takes 20 s of unbroken beats, so each stream ran on through the outage.
        wait_until(lambda: listener.all_have("rmssd_ms", back), "every sensor is heard again")
        for name, rate_bpm in RATES_BPM.items():
            given = [m["heart_rate_bpm"] for m in listener.messages[name] if m["heart_rate_bpm"]]
            assert given == pytest.approx([rate_bpm] * len(given), rel=0.06)
        assert all(len(m) < m[-1]["time_s"] for m in listener.messages.values()), (
            "the queue is bounded"
        )

        late = Listener(port, cleanup)
        wait_until(lambda: late.statuses == ["online"] and late.messages, "a late subscriber hears")
        assert late.retained == ["ppg/ward/status"]
        gateway.kill()
        wait_until(lambda: late.statuses[-1] == "offline", "the last will is published")
        assert "Traceback" not in gateway.stderr.read()


def test_a_sensor_id_cannot_reach_into_other_topics(command, root):
    done = command("python", root / "examples" / "mqtt_gateway.py", "../#=/dev/null", status=2)
    assert "may hold only" in done.stderr
