"""A sensor on a pty, which speaks any of the protocols.

A pty carries bytes whatever its baud rate and parity. So this reads the settings that the other end
chose, and garbles what it sends while they are wrong.
"""

import fcntl
import math
import os
import struct
import termios
import tty
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from random import Random

import numpy as np

from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.decoders.sample import Sample
from ppg_signals.arrays import Floats
from ppg_signals.simulator.lights import red_beside

# Linux gives a port's baud rate, standard or not, in a `struct termios2`.
_TCGETS2 = 0x802C542A
_TERMIOS2_BYTES, _OUTPUT_SPEED_AT = 44, 40

_KEPT_BYTES = 4096
_OUTLIER_SHARE = 0.005  # at each end, this much of the signal has no say in its scale
_HEADROOM_SHARE = 0.1


def as_device_samples(
    pieces: Iterable[Floats], protocol: str, spo2_percent: float | None = None
) -> Iterator[Sample]:
    """Scaled to the protocol's range, by the first piece. NaN becomes a sensor that is off.

    An SpO2 is sent as the device's own number, and as red light, where the protocol has either.
    """
    foot, peak = PROTOCOLS[protocol].value_range
    levels = None
    for piece in pieces:
        if levels is None and np.isfinite(piece).any():
            levels = np.nanquantile(piece, [_OUTLIER_SHARE, 1 - _OUTLIER_SHARE])
            levels += np.array([-_HEADROOM_SHARE, _HEADROOM_SHARE]) * (np.ptp(levels) or 1)
        scaled = np.interp(piece, (0, 1) if levels is None else levels, (foot, peak))
        values = np.round(scaled)
        red = np.round(red_beside(values, spo2_percent or math.nan))
        for value, light in zip(values.tolist(), red.tolist(), strict=True):
            if math.isnan(value):
                yield Sample(foot, sensor_off=True)
            else:
                yield Sample(value, spo2_percent=spo2_percent, red=light)


class SimulatedSensor:
    def __init__(
        self, protocol: str, samples: Iterable[Sample], rate_hz: float, baud: int | None = None
    ) -> None:
        self._protocol, self._samples, self._rate_hz = PROTOCOLS[protocol], iter(samples), rate_hz
        usual = self._protocol.lines[0]
        self._line = usual._replace(baud=baud or usual.baud)
        self._sends_until_s = math.inf if self._protocol.sends_for_s is None else 0.0
        self._sent = 0
        self._noise = Random(0)
        self._own_end, self._readers_end = os.openpty()
        tty.setraw(self._readers_end)
        os.set_blocking(self._own_end, False)
        self.port = os.ttyname(self._readers_end)
        self.received = b""
        """The newest of what the reader has sent."""

    def _line_matches(self) -> bool:
        """Whether the reader has set the baud rate and parity that this sensor uses."""
        _, _, flags, _, baud, _, _ = termios.tcgetattr(self._readers_end)
        with suppress(OSError):  # on other systems, termios holds the rate itself
            settings = fcntl.ioctl(self._readers_end, _TCGETS2, bytes(_TERMIOS2_BYTES))
            [baud] = struct.unpack_from("I", settings, _OUTPUT_SPEED_AT)
        # Of the parities, a pty remembers only whether odd was asked for.
        parity_fits = (self._line.parity == "O") == bool(flags & termios.PARODD)
        return baud == self._line.baud and parity_fits

    def _obey_commands(self, now_s: float) -> None:
        try:
            heard = os.read(self._own_end, _KEPT_BYTES)
        except BlockingIOError:
            return
        self.received = (self.received + heard)[-_KEPT_BYTES:]
        commands, sends_for_s = self._protocol.commands, self._protocol.sends_for_s
        if sends_for_s is None or not self._line_matches():
            return

        def was_sent(command: bytes) -> bool:
            return bool(command) and command in heard

        is_sending = now_s < self._sends_until_s
        if was_sent(commands.start) or (is_sending and was_sent(commands.keep_alive)):
            self._sends_until_s = now_s + sends_for_s
        if was_sent(commands.stop):
            self._sends_until_s = 0

    def due(self, now_s: float) -> bytes | None:
        """What the sensor sends up to that time since its start, or None when it has no more."""
        self._obey_commands(now_s)
        count = int(now_s * self._rate_hz) - self._sent
        samples = list(islice(self._samples, count))
        if count and not samples:
            return None
        numbered = enumerate(samples, self._sent)
        self._sent += count
        if now_s >= self._sends_until_s:
            return b""
        return b"".join(
            self._protocol.encode(each, index, self._rate_hz) for index, each in numbered
        )

    def send(self, data: bytes) -> None:
        """As on a wire, what nobody reads is lost."""
        if not data:
            return
        if not self._line_matches():
            data = self._noise.randbytes(len(data))
        with suppress(BlockingIOError):
            os.write(self._own_end, data)

    def close(self) -> None:
        os.close(self._own_end)
        os.close(self._readers_end)
