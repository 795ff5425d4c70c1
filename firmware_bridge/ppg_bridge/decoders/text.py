"""Lines of text, as Arduino sketches print them.

Boot banners hold numbers too, so a kind of line is taken for samples only once it repeats.
"""

import re
from collections import deque
from typing import NamedTuple

from ppg_bridge.decoders import contec_v7
from ppg_bridge.decoders.protocol import RAW_LIGHT_RANGE, SKETCH_LINES, Commands, Protocol
from ppg_bridge.decoders.sample import MISSING, Sample, device_sample
from ppg_signals.fields import parse_fields

_LONGEST_LINE = 256
_RECENT_LINES = 16
_REPEATS = 6  # a kind of line holds the samples once this many of the recent lines are of it
_LINE_END = re.compile(rb"[\r\n]")
_BEAT_LINE = re.compile(r"[A-Z]\d+|(?i:bpm|ibi)\W+\d+")  # such as B72 or BPM: 72

Fields = dict[str, float]


class _Kind(NamedTuple):
    """What tells one kind of line from another."""

    first_name: str
    width: int | None
    """How many fields it has. None for a labelled line, since sketches add those as they go."""


def _kind_of(fields: Fields) -> _Kind | None:
    if not fields:
        return None
    first = next(iter(fields))
    return _Kind(first, len(fields) if first.isdecimal() else None)


class TextLines:
    def __init__(self, column: str | None = None) -> None:
        """`column` is a label or a position from 1, and the default is the first field."""
        self._column = column.strip().casefold() if column else None
        self._unread = b""
        self._recent: deque[_Kind | None] = deque(maxlen=_RECENT_LINES)
        self._sample_kind: _Kind | None = None
        self.names: list[str] = []
        """Of the fields in a line of samples, in lower case."""

    def feed(self, data: bytes) -> list[Sample]:
        *lines, unread = _LINE_END.split(self._unread + data)
        self._unread = unread[: _LONGEST_LINE + 1]
        return [sample for line in lines if line and (sample := self._read(line))]

    def _read(self, line: bytes) -> Sample | None:
        text = line.decode("latin-1")
        folded = text.casefold()
        fields = parse_fields(folded) if len(line) <= _LONGEST_LINE else {}
        kind = _kind_of(fields)
        self._recent.append(kind)
        if kind and self._sample_kind not in self._recent:  # the sketch prints something else now
            self._sample_kind = None
        if kind and self._sample_kind is None and self._recent.count(kind) >= _REPEATS:
            self._sample_kind, self.names = kind, list(fields)
        if self._sample_kind is None:
            return None
        if kind != self._sample_kind:
            return None if self._is_message(text, kind) else MISSING
        return self._sample(fields, off="no finger" in folded)

    def _sample(self, fields: Fields, off: bool) -> Sample:
        name = self._column or self.names[0]
        if name.isdecimal() and 0 < int(name) <= len(self.names):
            name = self.names[int(name) - 1]
        if name not in fields:
            return MISSING
        if len(fields) == 1:
            return Sample(fields[name], off)
        # SparkFun's example prints a flag of 0 or 1 after each number, to say if it is valid.
        spo2 = fields.get("spo2", 0) * fields.get("spo2valid", 1)
        rate = fields.get("avg bpm", fields.get("bpm", fields.get("hr", 0)))
        return device_sample(fields[name], off, spo2, rate * fields.get("hrvalid", 1))

    def _is_message(self, text: str, kind: _Kind | None) -> bool:
        """Whether the sketch meant to print this. If not, it is a damaged line of samples."""
        if kind is None:
            has_word = re.search(r"[A-Za-z]{3}", text) is not None
            return has_word and not re.search(r"\d\d", text)
        if _BEAT_LINE.fullmatch(text.strip()):
            return True
        is_labelled = kind.width is None
        return is_labelled and self._recent.count(kind) > 1


def encode(sample: Sample, index: int, rate_hz: float) -> bytes:
    return b"IR=%d%b\r\n" % (sample.value, b" No finger?" if sample.sensor_off else b"")


PROTOCOL = Protocol(
    name="text",
    decoder=TextLines,
    encode=encode,
    lines=SKETCH_LINES,
    value_range=RAW_LIGHT_RANGE,
    commands=Commands(start=contec_v7.START),  # for a sketch that waits for a key press
    field_decoder=TextLines,
    samples_to_detect=3,  # the decoder has already seen the line repeat
)
