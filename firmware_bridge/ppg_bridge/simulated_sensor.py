"""A sensor on a pty, which speaks any of the protocols.

A pty carries bytes whatever its baud rate and parity. So this reads the settings that the other end
chose, and garbles what it sends while they are wrong.
"""

import fcntl
import os
import struct
import termios
import tty
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from random import Random

import numpy as np

from ppg_bridge.decoders import PROTOCOLS, contec_v7
from ppg_bridge.decoders.sample import Sample
from ppg_signals.arrays import Floats

_TCGETS2 = 0x802C542A  # Linux's way to any baud rate, standard or not
_STARTED_FOR_S = 30  # a Contec V7 that is not reminded stops after about this long


def as_device_samples(pieces: Iterable[Floats], protocol: str) -> Iterator[Sample]:
    """Scaled to the protocol's range, by the first piece. NaN becomes a sensor that is off."""
    low, high = PROTOCOLS[protocol].span
    levels = None
    for piece in pieces:
        if levels is None and np.isfinite(piece).any():
            levels = np.nanquantile(piece, [0.005, 0.995])
            levels += np.array([-0.1, 0.1]) * (np.ptp(levels) or 1)
        for value in np.round(
            np.interp(piece, (0, 1) if levels is None else levels, (low, high))
        ).tolist():
            yield Sample(value) if value == value else Sample(low, sensor_off=True)


class SimulatedSensor:
    def __init__(
        self, protocol: str, samples: Iterable[Sample], rate_hz: float, baud: int | None = None
    ) -> None:
        self._protocol, self._samples, self._rate_hz = PROTOCOLS[protocol], iter(samples), rate_hz
        usual = self._protocol.lines[0]
        self._line = usual._replace(baud=baud or usual.baud)
        self._asked_until_s = 0.0 if protocol == "contec-v7" else np.inf
        self._sent = 0
        self._noise = Random(0)
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.port = os.ttyname(self._far)
        self.received = b""
        """The newest of what the reader has sent."""

    def _reader_agrees(self) -> bool:
        _, _, flags, _, baud, _, _ = termios.tcgetattr(self._far)
        with suppress(OSError):  # elsewhere, termios holds the rate itself
            [baud] = struct.unpack_from("I", fcntl.ioctl(self._far, _TCGETS2, bytes(44)), 40)
        # A receiver takes an unexpected parity bit for a stop bit, and so it does the reverse.
        return baud == self._line.baud and (
            self._line.parity == "N" or bool(flags & termios.PARODD)
        )

    def _listen(self, now_s: float) -> None:
        with suppress(BlockingIOError):
            heard = os.read(self._near, 4096)
            self.received = (self.received + heard)[-4096:]
            if self._asked_until_s != np.inf and self._reader_agrees():
                running = now_s < self._asked_until_s
                if contec_v7.START in heard or (running and contec_v7.KEEP_ALIVE in heard):
                    self._asked_until_s = now_s + _STARTED_FOR_S
                if contec_v7.STOP in heard:
                    self._asked_until_s = 0

    def due(self, now_s: float) -> bytes | None:
        """What the sensor sends up to that time since its start, or None when it has no more."""
        self._listen(now_s)
        count = int(now_s * self._rate_hz) - self._sent
        samples = list(islice(self._samples, count))
        if count and not samples:
            return None
        numbered = enumerate(samples, self._sent)
        self._sent += count
        if now_s >= self._asked_until_s:
            return b""
        return b"".join(
            self._protocol.encode(each, index, self._rate_hz) for index, each in numbered
        )

    def send(self, data: bytes) -> None:
        """As on a wire, what nobody reads is lost."""
        if data:
            with suppress(BlockingIOError):
                os.write(
                    self._near, data if self._reader_agrees() else self._noise.randbytes(len(data))
                )

    def close(self) -> None:
        os.close(self._near)
        os.close(self._far)
