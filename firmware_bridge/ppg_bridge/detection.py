"""Finds a sensor's line settings and protocol by listening."""

from collections import deque
from itertools import cycle
from typing import NamedTuple

from ppg_bridge.decoders import PROTOCOLS, LineSettings, contec_v7
from ppg_bridge.decoders.sample import MISSING
from ppg_bridge.settings import Settings

_BAUDS = 115_200, 9600, 19_200, 57_600, 250_000, 38_400, 230_400  # the likeliest first
_KEPT_BYTES = 1000
_CHECK_EVERY_S = 0.2
_DWELL_S = 0.8  # two Nonin packets
_QUIET_DWELL_S = 3.0  # opening a port restarts an Arduino
_WORDS_DWELL_S = 10.0
_FEWEST_SAMPLES = 12
_PRINTABLE = bytes(range(32, 127)) + b"\r\n\t"


class Arrival(NamedTuple):
    time_s: float
    data: bytes


def _speaks(protocol: str, data: bytes) -> bool:
    samples = PROTOCOLS[protocol].decoder().feed(data)
    whole = sum(sample is not MISSING for sample in samples)
    return whole >= (3 if protocol == "text" else _FEWEST_SAMPLES) and whole >= 0.75 * len(samples)


class Detection:
    def __init__(self, settings: Settings, now_s: float, first: LineSettings | None = None) -> None:
        self._protocols = [settings.protocol] if settings.protocol else list(PROTOCOLS)
        # A receiver at 8O1 or 8N1 reads both, so each baud rate is tried once.
        usual = {line.baud: line for p in reversed(self._protocols) for line in PROTOCOLS[p].lines}
        if "contec-legacy" in self._protocols:
            usual |= {line.baud: line for line in PROTOCOLS["contec-legacy"].lines}
        bauds = [settings.baud] if settings.baud else [baud for baud in _BAUDS if baud in usual]
        self._lines = [usual.get(baud, LineSettings(baud)) for baud in bauds]
        self._rotation = cycle([first, *self._lines] if first else self._lines)
        self._quiet_rotation = cycle(
            [line for line in self._lines if line.baud in (115_200, 19_200)] or self._lines[:1]
        )
        next(self._quiet_rotation)
        self._listen(next(self._rotation), now_s)
        self.rounds = 0.0
        """How many times every line setting has brought bytes that no decoder could read."""

    def _listen(self, line: LineSettings, now_s: float) -> None:
        self.line = line
        self.arrivals: deque[Arrival] = deque()
        self._since_s = self._checked_s = now_s
        self._prompted_s = -1.0

    def prompt(self, now_s: float) -> bytes:
        """For a silent port. Contec's start command is also the key press that some sketches and
        older oximeters wait for, and no known device takes it for anything else."""
        quiet_s = now_s - max(
            self._prompted_s, self.arrivals[-1].time_s if self.arrivals else self._since_s
        )
        if quiet_s < 0.9 or not {"contec-v7", "contec-legacy", "text"}.intersection(
            self._protocols
        ):
            return b""
        self._prompted_s = now_s
        return contec_v7.START

    def feed(self, data: bytes, now_s: float) -> str | None:
        """Returns the protocol once it is known. Until then, `line` may change."""
        if data:
            if not self.arrivals:
                self._since_s = now_s
            self.arrivals.append(Arrival(now_s, data[-_KEPT_BYTES:]))
            while sum(len(each.data) for each in self.arrivals) > _KEPT_BYTES + len(
                self.arrivals[0].data
            ):
                self.arrivals.popleft()
        if now_s - self._checked_s < _CHECK_EVERY_S:
            return None
        self._checked_s = now_s
        heard = b"".join(each.data for each in self.arrivals)
        if data and (found := next((p for p in self._protocols if _speaks(p, heard)), None)):
            return found

        waited_s = now_s - self._since_s
        garbled = len(heard[-200:].translate(None, _PRINTABLE)) > 0.2 * len(heard[-200:])
        flowing = bool(self.arrivals) and now_s - self.arrivals[-1].time_s < 0.3
        if flowing and waited_s >= (_DWELL_S if garbled else _WORDS_DWELL_S):
            self.rounds += 1 / len(self._lines) if garbled else 1
            self._listen(next(self._rotation), now_s)
        elif not heard and waited_s >= _QUIET_DWELL_S:
            self._listen(next(self._quiet_rotation), now_s)
            self._rotation = cycle(self._lines)  # a board that wakes late starts the search afresh
        elif heard and waited_s >= _WORDS_DWELL_S:
            self._listen(next(self._rotation), now_s)
        return None
