"""Many ports as one iterator. Each is read on its own thread, so none waits for another."""

import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from ppg_bridge.connection import Connection
from ppg_bridge.ports.clock import Clock
from ppg_bridge.recordings import RecorderError
from ppg_bridge.session import Settings, Update
from ppg_sdk import SettingError

PortName = str | os.PathLike[str]

_BACKLOG_S = 30  # of updates are kept for a caller that has stopped taking them


class Sensors:
    """Yields an `Update` for each sensor every second, until it is closed.

    Args:
        ports: a port or pyserial URL, several, or a mapping from your own sensor ids to them.
        record: for each sensor id, a new file to record to. With one port, just the file.
        settings: the keywords of `Settings`, for every sensor.
    """

    def __init__(
        self,
        ports: PortName | Iterable[PortName] | Mapping[str, PortName],
        *,
        record: PortName | Mapping[str, PortName] | None = None,
        clock: Clock | None = None,
        **settings: Any,
    ) -> None:
        if not isinstance(ports, Mapping):
            names = [ports] if isinstance(ports, str | os.PathLike) else ports
            ports = {os.fspath(name): name for name in names}
        if not isinstance(record, Mapping):
            record = {} if record is None else dict.fromkeys(ports, record)
        if len({Path(file) for file in record.values()}) < len(record):
            raise SettingError("each sensor needs a recording of its own: map the ids to files")
        if not ports or not record.keys() <= ports.keys():
            raise SettingError("name at least one port, and a recording only for a sensor's id")
        shared, clock = Settings(**settings), clock or Clock()
        self.connections = {
            sensor_id: Connection(sensor_id, os.fspath(port), shared, clock)
            for sensor_id, port in ports.items()
        }
        self.dropped = 0
        """Updates that were too old to keep, because they were not taken for 30 s."""
        self._record = record
        self._capacity = _BACKLOG_S * len(ports)
        self._waiting: deque[Update] = deque(maxlen=self._capacity)
        self._changed = threading.Condition()
        self._failure: Exception | None = None
        self._closed = False
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Update]:
        return self

    def __next__(self) -> Update:
        """Raises RecorderError once if a recording stops. The updates go on after it."""
        if not self._threads and not self._closed:
            self._start()
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._failure or self._closed)
            if self._closed:
                raise StopIteration
            if self._failure is None:
                return self._waiting.popleft()
            failure, self._failure = self._failure, None
        raise failure

    def calibrate_blood_pressure(
        self, sensor_id: str, systolic_mmhg: float, diastolic_mmhg: float
    ) -> None:
        """As on a `Stream`, and safe from any thread. Unplugging the sensor undoes it."""
        if sensor_id not in self.connections:
            raise SettingError(f"there is no sensor with the id {sensor_id!r}")
        self.connections[sensor_id].calibrate(systolic_mmhg, diastolic_mmhg)

    def _start(self) -> None:
        for sensor_id, path in self._record.items():
            self.connections[sensor_id].record(Path(path))
        for sensor_id, connection in self.connections.items():
            thread = threading.Thread(
                target=self._serve, args=[connection], name=sensor_id, daemon=True
            )
            self._threads.append(thread)
            thread.start()

    def _serve(self, connection: Connection) -> None:
        while not self._closed:
            try:
                updates, failure = connection.poll(), None
            except Exception as error:  # passed on, or the last values would seem current
                updates, failure = [], error
            if not updates and not failure:
                continue
            with self._changed:
                self._failure = self._failure or failure
                self.dropped += max(0, len(self._waiting) + len(updates) - self._capacity)
                self._waiting += updates
                self._changed.notify()
            if failure and not isinstance(failure, RecorderError):
                return

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        for connection in self.connections.values():
            connection.close()
