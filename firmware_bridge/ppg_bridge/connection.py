"""Keeps one port open, and runs its session."""

import threading
from dataclasses import replace
from pathlib import Path

from ppg_bridge.errors import SensorError
from ppg_bridge.ports.clock import Clock
from ppg_bridge.ports.identity import Identity
from ppg_bridge.ports.port import Port
from ppg_bridge.recordings import Recorder, RecorderError
from ppg_bridge.session import Event, Session, Settings, Update

_GATHER_S = 0.1  # reading more often would cost CPU and gain nothing
_LONGEST_WAIT_S = 0.5  # a silent sensor still gets its updates on time
_REOPEN_EVERY_S = 1.0


class Connection:
    def __init__(self, sensor_id: str, port: str, settings: Settings, clock: Clock) -> None:
        self._id, self._name, self._settings, self._clock = sensor_id, port, settings, clock
        self.session = Session(sensor_id, settings)
        self._identity: Identity | None = None
        self._port: Port | None = None
        self._problem: SensorError | None = None
        self._recorder: Recorder | None = None
        self._start_s = clock.now_s()
        # Events and cuff readings must reach the recording in the order that the session got them.
        self._lock = threading.Lock()

    def open(self) -> None:
        """Raises SensorError."""
        name = self._identity.find() if self._identity else self._name
        self._port = Port(name, self.session.line, self._clock)
        if self._identity is None:
            self._identity = Identity(name)
        self._problem = None

    def record(self, path: Path) -> None:
        self._recorder = Recorder(path, self._id, self._settings)

    def poll(self) -> list[Update]:
        """Wait for the port, for about a second at most, and return what fell due."""
        data = None
        try:
            data = self._exchange()
        except SensorError as error:
            self._problem = error
            self._close_port()
        event = Event(
            round(self._clock.now_s() - self._start_s, 4), round(self._clock.utc_s(), 4), data
        )
        with self._lock:
            self._add_to_recording(event)
            updates = self.session.receive(event)
        if self._problem:
            return [replace(each, problem=self._problem) for each in updates]
        return updates

    def _exchange(self) -> bytes:
        """Send what the session asks for and read what has come, or open the port if it is shut."""
        if self._port is None:
            self._clock.sleep(_REOPEN_EVERY_S if self._problem else 0)
            self.open()
            return b""
        self._port.configure(self.session.line)
        self._port.write(self.session.outgoing(self._clock.now_s() - self._start_s))
        self._clock.sleep(_GATHER_S)
        return self._port.read(_LONGEST_WAIT_S - _GATHER_S)

    def calibrate(self, systolic_mmhg: float, diastolic_mmhg: float) -> None:
        """Safe to call from any thread."""
        with self._lock:
            self.session.calibrate(systolic_mmhg, diastolic_mmhg)
            self._add_to_recording([float(systolic_mmhg), float(diastolic_mmhg)])

    def _add_to_recording(self, entry: Event | list[float]) -> None:
        if self._recorder:
            try:
                self._recorder.add(entry)
            except RecorderError:  # it is raised once, and the readings go on unrecorded
                self._recorder.close()
                self._recorder = None
                raise

    def _close_port(self) -> None:
        if self._port:
            self._port.write(self.session.stop_command())
            self._port.close()
        self._port = None

    def close(self) -> None:
        self._close_port()
        if self._recorder:
            self._recorder.close()
