"""Finds a sensor's line settings and protocol by listening.

It stays on one line setting until a protocol can read the bytes, or until it is time to move on:

    What comes                       It moves on after   To the next line setting of
    a flow of garbled bytes          _GARBLED_WAIT_S     any protocol
    words, or bytes that then stop   _LONGEST_WAIT_S     any protocol
    nothing                          _SILENT_WAIT_S      a device that waits to be asked
    nothing, after garbled bytes     LONGEST_PAUSE_S     the same
"""

from collections import deque
from collections.abc import Sequence
from itertools import cycle

from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.decoders.protocol import LineSettings, Protocol
from ppg_bridge.decoders.sample import MISSING
from ppg_bridge.session.events import Arrival
from ppg_bridge.session.settings import Settings

LONGEST_PAUSE_S = 6.5
"""From one delivery to the next: some links send every 5 s, and not on the dot."""

_LIKELIEST_BAUDS = 115_200, 9600, 19_200, 57_600, 250_000, 38_400, 230_400  # any other comes last
_KEPT_BYTES = max(protocol.bytes_to_detect for protocol in PROTOCOLS.values())
_CHECK_EVERY_S = 0.2
_LEAST_WHOLE_SHARE = 0.75  # the wrong decoder finds a frame here and there, and loses the rest

_GARBLED_WAIT_S = 0.55  # the longest packet takes a third of a second, and half of another shows it
_SILENT_WAIT_S = 3.0  # opening a port restarts an Arduino, which takes a while to boot
_LONGEST_WAIT_S = 10.0  # words mean that the baud rate is right, and samples may follow a banner
_STILL_FLOWING_S = 0.3  # a sensor that is sending is never silent for this long
_START_AFTER_SILENCE_S = 0.9

_PRINTABLE = bytes(range(32, 127)) + b"\r\n\t"
_GARBLED_SHARE = 0.2  # of the newest bytes are not printable; at a wrong baud rate, most are not
_NEWEST_BYTES = 200


def _can_read(protocol: Protocol, data: bytes) -> bool:
    samples = protocol.decoder().feed(data[-protocol.bytes_to_detect :])
    whole = sum(sample is not MISSING for sample in samples)
    return whole >= protocol.samples_to_detect and whole >= _LEAST_WHOLE_SHARE * len(samples)


def _is_garbled(data: bytes) -> bool:
    newest = data[-_NEWEST_BYTES:]
    return len(newest.translate(None, _PRINTABLE)) > _GARBLED_SHARE * len(newest)


def _lines_to_try(protocols: Sequence[Protocol], baud: int | None) -> list[LineSettings]:
    """By baud rate, and at each first with no parity. A wrong parity garbles bytes either way."""
    lines = sorted({line for protocol in protocols for line in protocol.lines})
    if baud:
        parities = sorted({line.parity for line in lines if line.baud == baud} or {"N"})
        return [LineSettings(baud, parity) for parity in parities]
    in_order = dict.fromkeys([*_LIKELIEST_BAUDS, *(line.baud for line in lines)])
    tried = [line for each in in_order for line in lines if line.baud == each]
    return tried or [LineSettings(_LIKELIEST_BAUDS[0])]


def _lines_for_silence(lines: Sequence[LineSettings]) -> Sequence[LineSettings]:
    """Those at which a device may be waiting for its start command. Others send unasked."""
    waiting = [protocol for protocol in PROTOCOLS.values() if protocol.sends_for_s is not None]
    bauds = {line.baud for protocol in waiting for line in protocol.lines}
    return [line for line in lines if line.baud in bauds] or lines[:1]


class Detection:
    def __init__(self, settings: Settings, now_s: float, first: LineSettings | None = None) -> None:
        """`first` is a line setting that worked before."""
        if settings.protocol:
            self._protocols = [PROTOCOLS[settings.protocol]]
        else:
            self._protocols = list(PROTOCOLS.values())
        self._lines = _lines_to_try(self._protocols, settings.baud)
        self._next_lines = cycle([first, *self._lines] if first else self._lines)
        self._next_silent_lines = cycle(_lines_for_silence(self._lines))
        next(self._next_silent_lines)  # the search has begun with that one
        self._unreadable_lines = 0
        self._was_garbled = False  # the last line setting was
        self._listen_on(next(self._next_lines), now_s)

    def _listen_on(self, line: LineSettings, now_s: float) -> None:
        self.line = line
        self.arrivals: deque[Arrival] = deque()
        self._waiting_since_s = self._checked_s = now_s
        self._start_sent_s = -1.0
        self._kept_bytes = 0
        self._has_news = False

    @property
    def nothing_readable(self) -> bool:
        """Whether every line setting has brought bytes that no protocol could read."""
        return self._unreadable_lines >= len(self._lines)

    def outgoing(self, now_s: float) -> bytes:
        """While the port is silent, the start command of each protocol that it may speak."""
        heard_s = self.arrivals[-1].time_s if self.arrivals else self._waiting_since_s
        if now_s - max(heard_s, self._start_sent_s) < _START_AFTER_SILENCE_S:
            return b""
        self._start_sent_s = now_s
        return b"".join(dict.fromkeys(protocol.commands.start for protocol in self._protocols))

    def feed(self, data: bytes, now_s: float) -> Protocol | None:
        """Returns the protocol once it is known. Until then, `line` may change."""
        if data:
            self._keep(data, now_s)
        if now_s - self._checked_s < _CHECK_EVERY_S:
            return None
        self._checked_s = now_s
        heard = b"".join(each.data for each in self.arrivals)
        if self._has_news:
            self._has_news = False
            for protocol in self._protocols:
                if _can_read(protocol, heard):
                    return protocol
        self._move_on_if_due(heard, now_s)
        return None

    def _keep(self, data: bytes, now_s: float) -> None:
        if not self.arrivals:
            self._waiting_since_s = now_s
        self.arrivals.append(Arrival(now_s, data))
        self._kept_bytes, self._has_news = self._kept_bytes + len(data), True
        while self._kept_bytes - len(self.arrivals[0].data) > _KEPT_BYTES:
            self._kept_bytes -= len(self.arrivals.popleft().data)

    def _move_on_if_due(self, heard: bytes, now_s: float) -> None:
        waited_s = now_s - self._waiting_since_s
        if not heard:
            if waited_s >= (LONGEST_PAUSE_S if self._was_garbled else _SILENT_WAIT_S):
                self._listen_on(next(self._next_silent_lines), now_s)
                self._next_lines = cycle(self._lines)  # a board that wakes late gets a new search
                self._was_garbled = False
            return
        flowing = now_s - self.arrivals[-1].time_s < _STILL_FLOWING_S
        if flowing and _is_garbled(heard):
            if waited_s >= _GARBLED_WAIT_S:
                self._unreadable_lines, self._was_garbled = self._unreadable_lines + 1, True
                self._listen_on(next(self._next_lines), now_s)
        elif waited_s >= _LONGEST_WAIT_S:
            if flowing:  # words with no samples among them, which no other baud rate will mend
                self._unreadable_lines += len(self._lines)
            self._listen_on(next(self._next_lines), now_s)
