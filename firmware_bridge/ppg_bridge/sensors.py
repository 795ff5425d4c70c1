"""Many sensors as one iterator. Each has a thread for all that can block, so none delays others."""

import asyncio
import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from ppg_bridge.backlog import Backlog, with_endings_of
from ppg_bridge.connection import Connection
from ppg_bridge.decoders import fed
from ppg_bridge.ports.clock import Clock
from ppg_bridge.ports.transport import Received
from ppg_bridge.rounds import Rounds
from ppg_bridge.session import Settings, Update
from ppg_bridge.session.log import SensorLog
from ppg_sdk import SettingError
from ppg_sdk.arguments import number_between

PortName = str | os.PathLike[str]


class Sensors:
    """Yields an `Update` for each second of each sensor, to `for` or `async for`, until closed.

    Every method is safe from any thread, and only `close` waits for a port.

    Args:
        ports: a port, a pyserial URL or ble://NAME; several; or a mapping from your own ids.
        record: for each sensor id, a new file to record to. With one port, just the file.
        backlog_s: how many of each sensor's updates are kept for a caller that is not taking them.
        settings: the keywords of `Settings`, for every sensor.
    """

    def __init__(
        self,
        ports: PortName | Iterable[PortName] | Mapping[str, PortName | None] = (),
        *,
        record: PortName | Mapping[str, PortName] | None = None,
        backlog_s: int = 30,
        clock: Clock | None = None,
        **settings: Any,
    ) -> None:
        if not isinstance(ports, Mapping):
            names = [ports] if isinstance(ports, str | os.PathLike) else ports
            ports = {os.fspath(name): name for name in names}
        if not isinstance(record, Mapping):
            record = {} if record is None else dict.fromkeys(ports or [""], record)
        if len({Path(file) for file in record.values()}) < len(record):
            raise SettingError("each sensor needs a recording of its own: map the ids to files")
        if not record.keys() <= ports.keys():
            raise SettingError("name a recording only for a sensor's id")
        self._settings, self._clock = Settings(**settings), clock or Clock()
        self._backlog = Backlog(int(number_between("backlog_s", backlog_s, 1, 86_400)))
        self._lock = threading.RLock()
        self._rounds = Rounds(self._clock)
        self._threads: list[threading.Thread] = []
        self.connections = {name: self._connection(name, port) for name, port in ports.items()}
        # These start with the first update that is asked for.
        self._unstarted = {name: record.get(name) for name in ports}

    def _connection(
        self, sensor_id: str, port: PortName | None, subject_id: str | None = None, **settings: Any
    ) -> Connection:
        own = replace(self._settings, **settings) if settings else self._settings
        name = None if port is None else os.fspath(port)
        return Connection(sensor_id, name, own, self._clock, subject_id)

    @property
    def dropped(self) -> int:
        """Updates that were not taken in time. The alarms that ended in them are never dropped."""
        return self._backlog.dropped

    @property
    def waiting(self) -> int:
        """Updates that are ready to be taken."""
        return len(self._backlog)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Update:
        """Raises RecorderError once if a recording stops. The updates go on after it."""
        self._start_the_first()
        if (update := self._backlog.get()) is None:
            raise StopIteration
        return update

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Update:
        self._start_the_first()
        if (update := await self._backlog.get_async()) is None:
            raise StopAsyncIteration
        return update

    def add(
        self,
        sensor_id: str,
        port: PortName | None = None,
        *,
        subject_id: str | None = None,
        record: PortName | None = None,
        **settings: Any,
    ) -> None:
        """Start reading a sensor; with no port, one that you `feed`. `settings` are its own."""
        connection = self._connection(sensor_id, port, subject_id, **settings)
        with self._lock:
            if self._backlog.is_closed:
                raise SettingError("these sensors have been closed")
            if sensor_id in self.connections:
                raise SettingError(f"there is already a sensor with the id {sensor_id!r}")
            self._start(sensor_id, connection, record)

    def remove(self, sensor_id: str) -> Update:
        """Stop reading a sensor. Returns its last update, which ends its alarms and episodes."""
        with self._lock:
            connection = self._known(sensor_id)
            with connection.lock:
                del self.connections[sensor_id]
                self._unstarted.pop(sensor_id, None)
                SensorLog(sensor_id).info("removed")
                return self._with_all_endings(connection.session.finish())

    def reset(
        self, sensor_id: str, *, subject_id: str | None = None, record: PortName | None = None
    ) -> Update:
        """Start again for another person, from time 0. Returns the last update of the one before.

        Nothing of theirs comes after it. Their recording ends, and `record` names a new one.
        """
        connection = self._known(sensor_id)
        with connection.lock:
            return self._with_all_endings(
                connection.reset(subject_id, Path(record) if record else None)
            )

    def _with_all_endings(self, last: Update) -> Update:
        for waiting in reversed(self._backlog.withdraw(last.sensor_id)):
            last = with_endings_of(waiting, last)
        return last

    def feed(
        self,
        sensor_id: str,
        samples: bytes | bytearray | memoryview | ArrayLike,
        *,
        red: ArrayLike | None = None,
        acceleration_g: ArrayLike | None = None,
        device_time: float | None = None,
        spo2_percent: float | None = None,
        sensor_off: bool = False,
    ) -> None:
        """Take a packet as it arrives: bytes in any protocol, or samples as `Stream.push` does.

        `device_time` is the device's clock or counter at the packet's first sample, in any unit.
        """
        self._start_the_first()
        connection = self._known(sensor_id)
        others = red, acceleration_g, device_time, spo2_percent
        if not isinstance(samples, bytes | bytearray | memoryview):
            connection.feed(fed.packet(samples, *others, sensor_off))
        elif sensor_off or any(each is not None for each in others):
            raise SettingError("bytes carry their own channels: the keywords are for samples")
        else:
            connection.feed(bytes(samples))

    def calibrate_blood_pressure(
        self, sensor_id: str, systolic_mmhg: float, diastolic_mmhg: float
    ) -> None:
        """As on a `Stream`. Unplugging the sensor undoes it."""
        self._known(sensor_id).calibrate(systolic_mmhg, diastolic_mmhg)

    def save_calibration(self, sensor_id: str, subject_id: str) -> str:
        connection = self._known(sensor_id)
        with connection.lock:
            return connection.session.save_calibration(subject_id)

    def restore_calibration(self, sensor_id: str, saved: str, subject_id: str) -> None:
        """As on a `Stream`. Before the sensor's first reading, it waits for up to a minute."""
        self._start_the_first()
        self._known(sensor_id).restore_calibration(saved, subject_id)

    def _known(self, sensor_id: str) -> Connection:
        if (connection := self.connections.get(sensor_id)) is None:
            raise SettingError(f"there is no sensor with the id {sensor_id!r}")
        return connection

    def _start_the_first(self) -> None:
        while self._unstarted and not self._backlog.is_closed:
            with self._lock:
                for sensor_id in list(self._unstarted):
                    record = self._unstarted.pop(sensor_id)
                    self._start(sensor_id, self.connections[sensor_id], record)

    def _start(self, sensor_id: str, connection: Connection, record: PortName | None) -> None:
        if record is not None:
            connection.record(Path(record))
        self.connections[sensor_id] = connection
        thread = threading.Thread(
            target=self._serve, args=[sensor_id, connection], name=str(sensor_id), daemon=True
        )
        self._threads = [each for each in self._threads if each.is_alive()] + [thread]
        thread.start()

    def _serve(self, sensor_id: str, connection: Connection) -> None:
        log, is_dropping = SensorLog(sensor_id), False

        def pass_on(received: Received | None) -> bool:
            """Returns whether the sensor is still to be read."""
            nonlocal is_dropping
            with connection.lock:
                if self._backlog.is_closed or self.connections.get(sensor_id) is not connection:
                    return False
                if updates := connection.take(received):
                    was_dropping = is_dropping
                    is_dropping = self._backlog.put(sensor_id, updates) > 0
                    if is_dropping and not was_dropping:
                        log.warning("updates are being dropped, since they are not taken")
                if error := connection.recorder_error:
                    connection.recorder_error = None
                    self._backlog.fail(error)
            return True

        def visit() -> bool:
            received = connection.read_at_once()
            return received is not None and pass_on(received)

        try:
            while pass_on(connection.wait()):
                if connection.is_steady:
                    self._rounds.attend(visit)
        except Exception as error:  # passed on, or the last values would seem current
            log.error("reading has failed with %s", type(error).__name__)
            self._backlog.fail(error)
        finally:
            connection.close()

    def close(self) -> None:
        with self._lock:
            self._backlog.close()
        for thread in self._threads:
            thread.join()
        for connection in self.connections.values():
            connection.close()
