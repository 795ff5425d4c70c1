"""A ward's gateway: readings, alarms and FHIR over MQTT. Needs aiomqtt; see docs/gateway.md.

python examples/mqtt_gateway.py bed-1=/dev/ttyUSB0 bed-2=ble://Polar --patient bed-1=12345
"""

import argparse
import asyncio
import fcntl
import json
import logging
import os
import re
import signal
import socket
import sqlite3
import ssl
import sys
import uuid
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import aiomqtt

from ppg_bridge import Sensors, Update, fhir
from ppg_sdk import PpgError, Stream

SCHEMA_VERSION = 1
BACKLOG_S = 10  # of readings, for a broker that has stalled; older ones are dropped
MOST_KEPT_FHIR = 200_000  # bundles: 16 hours of 200 beds. Alarms have no limit
AT_ONCE = 200  # messages that are sent before their receipts are waited for
RETRY_S = 2
REFUSED_LOGIN = 134, 135  # MQTT's codes for a bad name or password, and for not authorised

log = logging.getLogger("gateway")


class Outbox:
    """Messages that must arrive. Each stays on disk until the broker has taken it."""

    def __init__(self, file: Path) -> None:
        self._database = sqlite3.connect(file)
        self._database.executescript("""
            PRAGMA secure_delete = ON;
            CREATE TABLE IF NOT EXISTS outbox (id INTEGER PRIMARY KEY, is_alarm, topic, payload);
            CREATE INDEX IF NOT EXISTS urgency ON outbox (is_alarm DESC, id);
            CREATE TABLE IF NOT EXISTS raised (id PRIMARY KEY, topic, payload);
            CREATE TABLE IF NOT EXISTS client (id);
            PRAGMA user_version = 1;
        """)
        with self._database as database:
            if not database.execute("SELECT 1 FROM client").fetchone():
                database.execute("INSERT INTO client VALUES (?)", [uuid.uuid4().hex[:20]])
        self.client_id = "ppg" + database.execute("SELECT id FROM client").fetchone()[0]
        """The same at every start, so a new connection replaces one that the broker still holds."""

    def _add(self, is_alarm: bool, topic: str, message: dict[str, Any]) -> None:
        row = is_alarm, topic, json.dumps(message)
        self._database.execute("INSERT INTO outbox VALUES (NULL, ?, ?, ?)", row)

    def add_alarm(self, topic: str, alarm: dict[str, Any]) -> None:
        with self._database as database:
            self._add(True, topic, alarm)
            database.execute("DELETE FROM raised WHERE id = ?", [alarm["id"]])
            if alarm["end_utc"] is None:
                row = alarm["id"], topic, json.dumps(alarm)
                database.execute("INSERT INTO raised VALUES (?, ?, ?)", row)

    def add_fhir(self, topic: str, bundle: dict[str, Any]) -> None:
        with self._database as database:
            self._add(False, topic, bundle)
            oldest = "NOT is_alarm AND id <= last_insert_rowid() - ?"
            if database.execute(f"DELETE FROM outbox WHERE {oldest}", [MOST_KEPT_FHIR]).rowcount:
                log.warning("The outbox is full, so its oldest vital signs were dropped.")

    def interrupt_alarms(self) -> None:
        """Those of the last run will never end. One whose cause remains is raised anew."""
        ending = {"end_utc": datetime.now(UTC).isoformat(), "interrupted": True}
        for topic, alarm in self._database.execute("SELECT topic, payload FROM raised").fetchall():
            self.add_alarm(topic, json.loads(alarm) | ending)

    def most_urgent(self) -> list[tuple[int, str, str]]:
        query = "SELECT id, topic, payload FROM outbox ORDER BY is_alarm DESC, id LIMIT ?"
        return self._database.execute(query, [AT_ONCE]).fetchall()

    def forget(self, ids: list[int]) -> None:
        with self._database as database:
            database.executemany("DELETE FROM outbox WHERE id = ?", [[each] for each in ids])


class Gateway:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments, self._root = arguments, f"ppg/{arguments.name}"
        self._versions = {"schema_version": SCHEMA_VERSION, "bundle_id": Stream(100).bundle_id}
        self._outbox = Outbox(arguments.state / "outbox.sqlite")
        self._outbox.interrupt_alarms()
        self._readings: deque[tuple[str, str]] = deque(maxlen=BACKLOG_S * len(arguments.sensors))
        self._priorities: dict[str, str] = {}  # of the alarms in progress, by id
        self._fhir_due_s: dict[str, float] = {}
        self._has_news = asyncio.Event()

    def take(self, update: Update) -> None:
        topic = f"{self._root}/sensors/{update.sensor_id}"
        self._readings.append((topic, json.dumps(self._versions | update.to_dict())))
        self._take_alarms(update)
        is_due = update.reading.time_s >= self._fhir_due_s.get(update.sensor_id, 0)
        if update.subject_id and is_due and "entry" in (bundle := fhir.transaction(update)):
            self._fhir_due_s[update.sensor_id] = update.reading.time_s + self._arguments.fhir_every
            self._outbox.add_fhir(f"{self._root}/fhir/{update.sensor_id}", bundle)
        self._has_news.set()

    def _take_alarms(self, update: Update) -> None:
        """Each is sent as it starts, changes its priority, and ends."""
        whose = {"sensor_id": update.sensor_id, "subject_id": update.subject_id}
        for alarm in update.alarms:
            before = self._priorities.pop(alarm.id, None)
            if alarm.end_s is None:
                self._priorities[alarm.id] = alarm.priority
            if alarm.end_s is not None or alarm.priority != before:
                message = self._versions | whose | alarm.to_dict()
                self._outbox.add_alarm(f"{self._root}/alarms/{update.sensor_id}", message)

    def _client(self) -> aiomqtt.Client:
        arguments = self._arguments
        is_local = arguments.host in ("localhost", "127.0.0.1", "::1") and not arguments.ca_file
        plain = arguments.plain or is_local
        client = aiomqtt.Client(
            arguments.host,
            arguments.port or (1883 if plain else 8883),
            identifier=self._outbox.client_id,
            username=os.environ.get("MQTT_USERNAME") or None,
            password=os.environ.get("MQTT_PASSWORD") or None,
            tls_context=None if plain else ssl.create_default_context(cafile=arguments.ca_file),
            will=aiomqtt.Will(f"{self._root}/status", "offline", qos=1, retain=True),
            keepalive=10,
            max_inflight_messages=AT_ONCE,
        )
        client.pending_calls_threshold = 3 * AT_ONCE
        return client

    async def publish(self) -> None:
        """Keeps a connection to the broker, and sends whatever waits."""
        told = None
        while True:
            try:
                async with self._client() as client:
                    await client.publish(f"{self._root}/status", "online", qos=1, retain=True)
                    log.info(told := "Broker reached.")
                    await self._send_until_stopped(client)
            except aiomqtt.MqttError as error:
                problem = f"No broker: {error}. Alarms are kept."
                if getattr(getattr(error, "rc", None), "value", None) in REFUSED_LOGIN:
                    problem = "The broker refused the login: check MQTT_USERNAME and MQTT_PASSWORD."
                if problem != told:
                    log.warning(told := problem)
            await asyncio.sleep(RETRY_S)

    async def _send_until_stopped(self, client: aiomqtt.Client) -> None:
        try:
            while True:
                await self._has_news.wait()
                self._has_news.clear()
                await self._send_some(client)
        except asyncio.CancelledError:  # a goodbye cancels the last will, so it is said here
            with suppress(aiomqtt.MqttError):
                await self._send_some(client)
                await client.publish(f"{self._root}/status", "offline", qos=1, retain=True)
            raise

    async def _send_some(self, client: aiomqtt.Client) -> None:
        kept = self._outbox.most_urgent()
        messages = [(topic, payload) for _, topic, payload in kept]
        messages += [self._readings.popleft() for _ in range(min(len(self._readings), AT_ONCE))]
        # Never retained: a late subscriber must not take an old message for a live one.
        sending = [client.publish(*message, qos=1) for message in messages]
        for outcome in await asyncio.gather(*sending, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
        self._outbox.forget([each for each, _, _ in kept])
        if kept or self._readings:
            self._has_news.set()


def topic_level(name: str) -> str:
    if not re.fullmatch(r"[\w.-]+", name):
        raise argparse.ArgumentTypeError(
            f"{name!r} may hold only letters, digits, '.', '_' and '-'"
        )
    return name


def for_a_sensor(text: str) -> tuple[str, str]:
    sensor_id, _, value = text.partition("=")
    if not value:
        raise argparse.ArgumentTypeError(f"{text!r} is not a sensor's id, '=' and a value")
    return topic_level(sensor_id), value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Publish readings, alarms and FHIR over MQTT.")
    add = parser.add_argument
    add("sensors", nargs="+", type=for_a_sensor, metavar="ID=PORT")
    add("--patient", action="append", default=[], type=for_a_sensor, metavar="ID=FHIR_ID")
    add("--fhir-every", type=float, default=60, metavar="SECONDS")
    add("--host", default="localhost")
    add("--port", type=int, help="1883, or 8883 with TLS")
    add("--name", type=topic_level, default=socket.gethostname())
    add("--plain", action="store_true", help="no TLS, even to another machine")
    add("--ca-file", help="trust this authority, in place of the system's")
    add("--state", type=Path, default=os.environ.get("STATE_DIRECTORY"), help="the outbox's folder")
    arguments = parser.parse_args()
    if len(dict(arguments.sensors)) < len(arguments.sensors):
        parser.error("each sensor needs an id of its own")
    for sensor_id, patient in arguments.patient:
        if sensor_id not in dict(arguments.sensors) or not re.fullmatch(fhir.ID, patient):
            parser.error("--patient takes a sensor's id, '=' and the Patient's id on the server")
    arguments.state = arguments.state or Path.home() / ".local/state/ppg-gateway" / arguments.name
    return arguments


async def serve(arguments: argparse.Namespace) -> None:
    gateway, patients = Gateway(arguments), dict(arguments.patient)
    async with Sensors() as sensors, asyncio.TaskGroup() as tasks:
        for sensor_id, port in arguments.sensors:
            sensors.add(sensor_id, port, subject_id=patients.get(sensor_id))
        publishing = tasks.create_task(gateway.publish())
        for stop in signal.SIGINT, signal.SIGTERM:
            asyncio.get_running_loop().add_signal_handler(stop, sensors.close)
        async for update in sensors:
            gateway.take(update)
        publishing.cancel()


def main() -> None:
    arguments = parse_arguments()
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    os.umask(0o077)  # the outbox holds health data
    arguments.state.mkdir(parents=True, exist_ok=True)
    with (arguments.state / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            asyncio.run(serve(arguments))
        except* BlockingIOError:
            sys.exit(f"Another gateway is using {arguments.state}: give this one its own --name.")
        except* (PpgError, OSError) as errors:
            sys.exit(str(errors.exceptions[0]))


if __name__ == "__main__":
    main()
