"""The gateway, a real broker and 200 real ptys, in real time."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import islice

import paho.mqtt.client as mqtt
import pytest
import trustme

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
        self.alarms, self.fhir = [], []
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
        elif "/alarms/" in message.topic:
            self.alarms.append(json.loads(message.payload))
        elif "/fhir/" in message.topic:
            self.fhir.append(json.loads(message.payload))
        else:
            self.messages[message.topic.rpartition("/")[2]].append(json.loads(message.payload))

    def all_have(self, field, after):
        def has(message):
            return message[field] and datetime.fromisoformat(message["utc"]) > after

        return all(any(map(has, self.messages[name][-5:])) for name in RATES_BPM)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def broker_config(folder, port, *more):
    lines = ["per_listener_settings true", "log_dest none", f"user {getpass.getuser()}"]
    lines += [f"listener {port} 127.0.0.1", "allow_anonymous true", *more]
    (folder / "broker.conf").write_text("\n".join(lines) + "\n")
    return folder / "broker.conf"


@pytest.fixture
def gateway(start, root, tmp_path):
    def run(port, *arguments, **options):
        common = "--host", "127.0.0.1", "--port", port, "--name", "ward", "--state", tmp_path / "s"
        return start(
            "python", root / "examples" / "mqtt_gateway.py", *arguments, *common, **options
        )

    return run


def says(process, words):
    return any(words in line for line in process.stderr)


def test_no_bad_port_or_broker_stalls_any_sensor(start, gateway, ward, tmp_path):
    broker_config(tmp_path, port := free_port())
    with (tmp_path / "log").open("w") as log:
        arguments = *ward, f"broken={tmp_path / 'none'}", "--patient", "bed-1=p-1"
        gateway = gateway(port, *arguments, stderr=log)
    wait_until(lambda: "No broker" in (tmp_path / "log").read_text(), "the broker is missed")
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
        assert "Traceback" not in (tmp_path / "log").read_text()
        observations = [entry["resource"] for bundle in listener.fhir for entry in bundle["entry"]]
        assert {each["subject"]["reference"] for each in observations} == {"Patient/p-1"}


def test_an_alarm_outlives_a_broker_outage_and_a_restart(start, gateway, tmp_path):
    port, link = free_port(), tmp_path / "sensor"
    start("ppg", "simulate", "--heart-rate", 35, "--link", link).stdout.readline()
    first, outbox = gateway(port, f"bed={link}"), tmp_path / "s" / "outbox.sqlite"
    wait_until(lambda: outbox.exists() and b"bradycardia" in outbox.read_bytes(), "it is kept")
    assert says(gateway(port, f"bed={link}"), "Another gateway")
    first.kill()
    assert outbox.stat().st_mode & 0o077 == 0

    start(MOSQUITTO, "-c", broker_config(tmp_path, port))
    with ExitStack() as cleanup:
        listener = Listener(port, cleanup)
        time.sleep(2)
        second = gateway(port, f"bed={link}")
        wait_until(lambda: len(listener.alarms) >= 3, "it is sent, ended, and raised anew")
        raised, ended, anew = listener.alarms[:3]
        assert {each["kind"] for each in (raised, ended, anew)} == {"bradycardia"}
        assert (raised["end_utc"], ended["id"], ended["interrupted"]) == (None, raised["id"], True)
        assert anew["id"] != raised["id"]
        second.terminate()
        assert second.wait(20) == 0
        wait_until(lambda: listener.statuses == ["online", "offline"], "it says goodbye")


def test_a_connection_that_was_left_behind_does_not_mark_a_live_gateway_offline(
    start, gateway, tmp_path
):
    start(MOSQUITTO, "-c", broker_config(tmp_path, port := free_port()))
    stranded = gateway(port, "bed=/none")
    assert says(stranded, "Broker reached")
    stranded.send_signal(signal.SIGSTOP)  # its link stays open and silent, as after roaming
    (tmp_path / "s" / "lock").unlink()
    assert says(gateway(port, "bed=/none"), "Broker reached")
    stranded.kill()
    stranded.wait()
    with ExitStack() as cleanup:
        late = Listener(port, cleanup)
        wait_until(lambda: len(late.messages["bed"]) >= 3, "the gateway is heard")
        assert late.statuses == ["online"]


def test_tls_and_a_login(start, gateway, tmp_path):
    authority, port, tls_port = trustme.CA(), free_port(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    pem = tmp_path / "broker.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    subprocess.run(
        ["mosquitto_passwd", "-c", "-b", tmp_path / "users", "ward", "right"], check=True
    )
    secure = f"listener {tls_port} 127.0.0.1", f"certfile {pem}", f"keyfile {pem}"
    config = broker_config(tmp_path, port, *secure, f"password_file {tmp_path / 'users'}")
    start(MOSQUITTO, "-c", config)
    for trusted, password, outcome in [
        ("other.pem", "right", "CERTIFICATE_VERIFY_FAILED"),
        ("ca.pem", "wrong", "refused the login"),
        ("ca.pem", "right", "Broker reached"),
    ]:
        login = os.environ | {"MQTT_USERNAME": "ward", "MQTT_PASSWORD": password}
        process = gateway(tls_port, "bed=/none", "--ca-file", tmp_path / trusted, env=login)
        assert any(outcome in line for line in islice(process.stderr, 3))
        process.kill()
        process.wait()


def test_a_sensor_id_cannot_reach_into_other_topics(command, root):
    done = command("python", root / "examples" / "mqtt_gateway.py", "../#=/dev/null", status=2)
    assert "may hold only" in done.stderr
