"""Bytes that another thread hands over, until the sensor's own thread takes them."""

import threading

from ppg_bridge.decoders.protocol import LineSettings
from ppg_bridge.errors import SensorError
from ppg_bridge.ports.clock import Clock
from ppg_bridge.ports.transport import LONGEST_WAIT_S, Received

_MOST_BYTES = 1 << 22  # a minute of the fastest sensor


class Inbox:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._changed = threading.Condition()
        self._data, self._time_s = bytearray(), 0.0

    def put(self, data: bytes) -> None:
        """Never waits. Raises SensorError if far more has come than any sensor sends."""
        with self._changed:
            if len(self._data) + len(data) > _MOST_BYTES:
                raise SensorError(
                    "packets are coming faster than they were recorded: "
                    "use Stream or `ppg analyze` for saved samples"
                )
            self._data += data
            self._time_s = self._clock.now_s()
            self._changed.notify()

    def discard(self) -> None:
        with self._changed:
            self._data.clear()

    def open(self, line: LineSettings) -> None:
        """There is nothing to open."""

    def exchange(self, line: LineSettings, outgoing: bytes, gather_s: float) -> Received:
        self._clock.sleep(gather_s)
        with self._changed:
            if not self._changed.wait_for(lambda: self._data, LONGEST_WAIT_S):
                return Received(b"", self._clock.now_s())
            data = bytes(self._data)
            self._data.clear()
            return Received(data, self._time_s)

    def trouble(self) -> str | None:
        return None

    def close(self, farewell: bytes = b"") -> None:
        self.discard()
