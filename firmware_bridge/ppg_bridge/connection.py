"""Keeps one sensor's link open, and runs its session."""

import math
import random
import threading
from contextlib import suppress
from pathlib import Path

from ppg_bridge.errors import SensorError
from ppg_bridge.ports.clock import Clock
from ppg_bridge.ports.inbox import Inbox
from ppg_bridge.ports.port import Port
from ppg_bridge.ports.transport import Received, Transport
from ppg_bridge.recordings import Cuff, Entry, Recorder, RecorderError, Restored
from ppg_bridge.session import Event, Session, Settings, Update
from ppg_bridge.session.log import SensorLog
from ppg_sdk import SettingError
from ppg_sdk.errors import needs_extra

# Reading more often would cost CPU and gain nothing. The pauses vary, or they could fall in step
# with a sensor's packets, which would look like drift.
GATHER_S = 0.15, 0.3
_DETECTING_GATHER_S = 0.1
_STEADY_AFTER_READS = 20  # in a row, that each found bytes waiting
_REOPEN_EVERY_S = 1.0
_FIND_TROUBLE_EVERY_S = 3


def _transport(port: str | None, clock: Clock) -> Transport:
    if port is None:
        return Inbox(clock)
    if port.casefold().startswith("ble://"):
        with needs_extra("ble", "Bluetooth"):
            from ppg_bridge.ports.bluetooth import BluetoothPort
        return BluetoothPort(port, clock)
    return Port(port, clock)


class Connection:
    """One thread calls `poll` and `close`. All else is safe from any thread."""

    def __init__(
        self,
        sensor_id: str,
        port: str | None,
        settings: Settings,
        clock: Clock,
        subject_id: str | None = None,
    ) -> None:
        """With no port, the caller feeds it."""
        self._id, self._settings, self._clock = sensor_id, settings, clock
        self._log, self._pauses = SensorLog(sensor_id), random.Random(sensor_id)
        self._transport, self._is_open = _transport(port, clock), False
        self._problem: str | None = None
        self._trouble_sought_s = -math.inf
        self._is_ailing = False
        self._prompt_reads = 0
        self._recorder: Recorder | None = None
        self.recorder_error: RecorderError | None = None
        """Why the recording stopped, until the caller has been told."""
        self.session = Session(sensor_id, settings, subject_id)
        self._start_s: float | None = None  # of the session, on the clock
        self._last_event_s = 0.0
        self.lock = threading.RLock()
        """Events and cuff readings must reach the session and its recording in the same order."""

    def open(self) -> None:
        """Raises SensorError."""
        self._transport.open(self.session.line)
        self._is_open, self._problem = True, None
        self._log.info("connected")

    def record(self, path: Path) -> None:
        self._recorder = Recorder(path, self._id, self._settings)

    def poll(self) -> list[Update]:
        """Wait for the link, for about a second at most, and return what fell due."""
        return self.take(self.wait())

    def wait(self) -> Received | None:
        """The first half of `poll`. None if the link is shut."""
        clock = self._clock
        if self._start_s is None:
            self._start_s = clock.now_s()
        try:
            if not self._is_open:
                clock.sleep(_REOPEN_EVERY_S if self._problem else 0)
                self.open()
                return Received(b"", clock.now_s())
            with self.lock:
                line, outgoing = self.session.line, self.session.outgoing(self._last_event_s)
                gather_s = self._pauses.uniform(*GATHER_S)
                if self.session.is_detecting:
                    gather_s = _DETECTING_GATHER_S
            self._look_for_trouble()
            return self._transport.exchange(line, outgoing, gather_s)
        except SensorError as error:
            self._note_problem(str(error))
            self._close_transport()
            return None

    @property
    def is_steady(self) -> bool:
        """Whether bytes keep coming, and reading them involves nothing that could block."""
        is_plain = not (self._recorder or self._is_ailing or self.session.is_detecting)
        return is_plain and self._prompt_reads >= _STEADY_AFTER_READS

    def read_at_once(self) -> Received | None:
        """In place of `wait`, while it is steady. None once it is not."""
        with self.lock:
            if not self.is_steady:
                return None
            line, outgoing = self.session.line, self.session.outgoing(self._last_event_s)
        try:
            return self._transport.exchange(line, outgoing, 0)
        except SensorError:  # `wait` will meet it again, and closing a port can be slow
            self._prompt_reads = 0
            return None

    def take(self, received: Received | None) -> list[Update]:
        """The second half of `poll`."""
        with self.lock:
            now_s, utc_s = self._clock.now_s(), self._clock.utc_s()
            at_s = received.time_s if received else now_s
            time_s = max(round(at_s - (self._start_s or 0), 4), self._last_event_s)
            self._last_event_s = time_s
            data = received.data if received else None
            self._prompt_reads = self._prompt_reads + 1 if received and received.was_waiting else 0
            event = Event(time_s, round(utc_s - (now_s - at_s), 4), data, self._problem)
            updates = self.session.receive(event)
            if updates:
                self._is_ailing = updates[-1].problem is not None
            self._add_to_recording(event)
        return updates

    def _look_for_trouble(self) -> None:
        now_s = self._clock.now_s()
        if not self._is_ailing:
            self._problem = None
        elif now_s - self._trouble_sought_s >= _FIND_TROUBLE_EVERY_S:
            self._trouble_sought_s = now_s
            self._note_problem(self.trouble())

    def trouble(self) -> str | None:
        return self._transport.trouble() if self._is_open else None

    def _note_problem(self, problem: str | None) -> None:
        if problem and problem != self._problem:
            self._log.warning("%s", problem)
        self._problem = problem

    def feed(self, data: bytes) -> None:
        if not isinstance(self._transport, Inbox):
            raise SettingError(f"{self._id!r} has a port: add a sensor with none to feed it")
        self._transport.put(data)

    def calibrate(self, systolic_mmhg: float, diastolic_mmhg: float) -> None:
        with self.lock:
            self.session.calibrate(systolic_mmhg, diastolic_mmhg)
            self._add_to_recording(Cuff(float(systolic_mmhg), float(diastolic_mmhg)))

    def restore_calibration(self, saved: str, subject_id: str) -> None:
        with self.lock:
            restored = Restored(saved, subject_id, self._clock.utc_s())
            self.session.restore_calibration(*restored)
            self._add_to_recording(restored)

    def reset(self, subject_id: str | None, record: Path | None) -> Update:
        """Begin a session for another person, and return the last update of the one before."""
        recorder = Recorder(record, self._id, self._settings) if record else None
        with self.lock:
            last = self.session.finish()
            self._close_recording()
            self._recorder = recorder
            line = None if self.session.is_detecting else self.session.line
            self.session = Session(self._id, self._settings, subject_id, line)
            self._start_s, self._last_event_s = self._clock.now_s(), 0.0
            if isinstance(self._transport, Inbox):
                self._transport.discard()
        self._log.info("reset")
        return last

    def _add_to_recording(self, entry: Entry) -> None:
        if self._recorder:
            try:
                self._recorder.add(entry)
            except RecorderError as error:  # the readings go on unrecorded
                self._log.error("%s", error)
                self._close_recording()
                self.recorder_error = error

    def _close_recording(self) -> None:
        if self._recorder:
            with suppress(OSError):
                self._recorder.close()
        self._recorder = None

    def _close_transport(self) -> None:
        if self._is_open:
            self._transport.close(self.session.stop_command())
        self._is_open = False

    def close(self) -> None:
        self._close_transport()
        with self.lock:
            self._close_recording()
