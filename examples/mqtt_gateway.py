"""Publish several sensors' readings over MQTT. Needs paho-mqtt; docs/live.md lists the topics.

python examples/mqtt_gateway.py bed-1=/dev/ttyUSB0 bed-2=/dev/ttyUSB1 --host localhost
"""

import argparse
import json
import os
import re
import signal
import socket
import sys
from contextlib import suppress

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion

from ppg_bridge import Sensors
from ppg_sdk import Stream

SCHEMA_VERSION = 1
BACKLOG_S = 10  # for a broker that has stalled; what comes after that is dropped


def topic_level(name: str) -> str:
    if not re.fullmatch(r"[\w.-]+", name):
        raise argparse.ArgumentTypeError(
            f"{name!r} may hold only letters, digits, '.', '_' and '-'"
        )
    return name


def sensor(text: str) -> tuple[str, str]:
    sensor_id, _, port = text.partition("=")
    if not port:
        raise argparse.ArgumentTypeError(f"{text!r} is not ID=PORT")
    return topic_level(sensor_id), port


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Publish PPG readings over MQTT.")
    parser.add_argument("sensors", nargs="+", type=sensor, metavar="ID=PORT")
    parser.add_argument("--host", default="localhost")
    parser.add_argument("--port", type=int, help="1883, or 8883 with TLS")
    parser.add_argument("--name", type=topic_level, default=socket.gethostname())
    parser.add_argument("--plain", action="store_true", help="no TLS, even to another machine")
    arguments = parser.parse_args()
    if len(dict(arguments.sensors)) < len(arguments.sensors):
        parser.error("each sensor needs an id of its own")
    return arguments


def connect(arguments: argparse.Namespace, status_topic: str) -> mqtt.Client:
    """The client connects, and reconnects, on a thread of its own."""
    client = mqtt.Client(CallbackAPIVersion.VERSION2)
    plain = arguments.plain or arguments.host in ("localhost", "127.0.0.1", "::1")
    if not plain:
        client.tls_set()
    if user := os.environ.get("MQTT_USERNAME"):
        client.username_pw_set(user, os.environ.get("MQTT_PASSWORD"))
    client.max_queued_messages_set(BACKLOG_S * len(arguments.sensors))
    client.reconnect_delay_set(1, 5)
    client.will_set(status_topic, "offline", qos=1, retain=True)
    client.on_connect = lambda *_: client.publish(status_topic, "online", retain=True)
    client.connect_async(arguments.host, arguments.port or (1883 if plain else 8883), keepalive=10)
    client.loop_start()
    return client


def main() -> None:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    client = connect(arguments, f"ppg/{arguments.name}/status")
    versions = {"schema_version": SCHEMA_VERSION, "bundle_id": Stream(100).bundle_id}

    connected = True
    with suppress(KeyboardInterrupt), Sensors(dict(arguments.sensors)) as sensors:
        for update in sensors:
            if client.is_connected() != connected:
                connected = not connected
                print("Broker reached." if connected else "No broker: dropping.", file=sys.stderr)
            if connected:
                problem = {"problem": update.problem and str(update.problem)}
                topic = f"ppg/{arguments.name}/sensors/{update.sensor_id}"
                # Never retained: a late subscriber must not take an old reading for a live one.
                client.publish(topic, json.dumps(versions | update.to_dict() | problem), qos=1)
    # Leaving without a goodbye makes the broker publish the last will.


if __name__ == "__main__":
    main()
