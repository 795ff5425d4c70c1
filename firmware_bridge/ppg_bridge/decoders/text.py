"""Lines of text, as Arduino sketches print them, and JSON lines.

Boot banners hold numbers too, so a kind of line is taken for samples only once it repeats.
"""

import math
import re
from collections import deque
from functools import lru_cache
from typing import NamedTuple

from ppg_bridge.decoders import contec_v7
from ppg_bridge.decoders.fields import SENSOR_OFF, Columns, FieldDecoder, Layout
from ppg_bridge.decoders.json_line import Fields, parse_json
from ppg_bridge.decoders.protocol import RAW_LIGHT_RANGE, SKETCH_LINES, Commands, Protocol
from ppg_bridge.decoders.sample import Sample
from ppg_signals.fields import between_numbers, line_pattern, parse_fields
from ppg_signals.names import names_a_counter, names_a_time, names_an_axis, surely_ppg

_LONGEST_LINE, _LONGEST_JSON_LINE = 256, 1 << 17
_RECENT_LINES = 16
_REPEATS = 6  # a kind of line holds the samples once this many of the recent lines are of it
_BEAT_LINE = re.compile(r"[A-Z]\d+|(?i:bpm|ibi)\W+\d+")  # such as B72 or BPM: 72
_HEADER = re.compile(r"[#> ]*[a-z_][\w/()\[\]]*:?([,;\t ]+[a-z_][\w/()\[\]]*:?)+\s*")


class _Kind(NamedTuple):
    """What tells one kind of line from another."""

    name: str
    """Of its first field; or in JSON, of the one that is named as PPG."""
    width: int | None
    """How many fields it has. None for a labelled line, since sketches add those as they go."""
    is_sure: bool = False
    """It is JSON with a field named as PPG, which no banner is."""


@lru_cache(maxsize=256)
def _kind_of(names: tuple[str, ...], is_json: bool) -> _Kind:
    if is_json and (places := surely_ppg(dict(enumerate(names)))):
        return _Kind(names[places[0]], None, is_sure=True)
    waves = [name for name in names if not (names_a_time(name) or names_a_counter(name))]
    first = (waves or names)[0]
    return _Kind(first, len(names) if first.isdecimal() else None)


@lru_cache(maxsize=256)
def _is_acceleration_alone(names: tuple[str, ...]) -> bool:
    others = [name for name in names if not names_an_axis(name)]
    is_stamp = [names_a_time(name) or names_a_counter(name) for name in others]
    return len(others) < len(names) and all(is_stamp)


class TextLines(FieldDecoder):
    def __init__(self, layout: Layout | None = None) -> None:
        super().__init__(layout)
        self._unread = b""
        self._recent: deque[_Kind | None] = deque(maxlen=_RECENT_LINES)
        self._sample_kind: _Kind | None = None
        self._header: list[str] = []
        self._acceleration: Fields = {}  # from a line of its own, for the next sample
        # The newest line of samples, to read others like it in one go.
        self._pattern: re.Pattern[bytes] | None = None
        self._pattern_names: list[str] = []

    def columns(self, data: bytes) -> Columns:
        data = self._unread + data
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        longest = _LONGEST_JSON_LINE if data.startswith(b"{", end) else _LONGEST_LINE
        self._unread = data[end : end + longest + 1]
        lines = [line for line in data[:end].splitlines() if line]
        if alike := self._read_alike(lines):
            return alike
        rows = [row for line in lines for row in self._read(line)]
        names = dict.fromkeys([*self.names, *(name for row in rows for name in row)])
        return {name: [row.get(name, math.nan) for row in rows] for name in names if rows}

    def _read_alike(self, lines: list[bytes]) -> Columns | None:
        if self._pattern is None or self._acceleration or not lines:
            return None
        found = self._pattern.findall(b"\n".join(lines))
        if len(found) < len(lines) or max(map(len, lines)) > _LONGEST_LINE:
            return None
        self._recent.extend([self._sample_kind] * min(len(lines), _RECENT_LINES))
        cells = zip(*found, strict=True) if len(self._pattern_names) > 1 else [found]
        numbers = [list(map(float, column)) for column in cells]
        return dict(zip(self._pattern_names, numbers, strict=True))

    def _read(self, line: bytes) -> list[Fields]:
        """Its samples, if it has any. A row with no fields stands for a damaged one."""
        text, is_json = line.decode("latin-1").casefold(), line.startswith(b"{")
        if is_json:
            rows = parse_json(line) if len(line) <= _LONGEST_JSON_LINE else []
        else:
            fields = parse_fields(text) if len(line) <= _LONGEST_LINE else {}
            rows = [fields] if fields else []
        names = tuple(rows[0]) if rows else ()
        if names and _is_acceleration_alone(names):
            self._acceleration = {n: value for n, value in rows[-1].items() if names_an_axis(n)}
            return []
        if not rows and len(line) <= _LONGEST_LINE and _HEADER.fullmatch(text):
            self._header = re.findall(r"[^#>,;:\s]+", text)

        kind = _kind_of(names, is_json) if names else None
        self._note_kind(kind, names, is_batch=len(rows) > 1)
        if self._sample_kind is None:
            return []
        if kind != self._sample_kind:
            is_message = bool(rows) if is_json else self._is_message(line.decode("latin-1"), kind)
            return [] if is_message else [{}]
        if SENSOR_OFF in text:
            return [row | {SENSOR_OFF: 1} for row in rows]
        if not is_json and (between := between_numbers(line.decode("latin-1"), len(names))):
            self._pattern, self._pattern_names = line_pattern(*between), list(names)
        rows[0], self._acceleration = rows[0] | self._acceleration, {}
        return rows

    def _note_kind(self, kind: _Kind | None, names: tuple[str, ...], is_batch: bool) -> None:
        self._recent.append(kind)
        known = self._sample_kind
        if kind is None or kind == known:
            return
        if known not in self._recent or (known and kind.is_sure and not known.is_sure):
            self._sample_kind = self._pattern = None  # the sketch prints something else now
        has_shown_itself = kind.is_sure or is_batch or self._recent.count(kind) >= _REPEATS
        if self._sample_kind is None and has_shown_itself:
            self._sample_kind, self.names = kind, list(names)
            self.titles = self._header if kind.width == len(self._header) else self.names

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
    line = b"IR=%d" % sample.value
    if not math.isnan(sample.red):
        line += b", red=%d" % sample.red
    if sample.acceleration_g:
        line += b", ax=%.3f, ay=%.3f, az=%.3f" % sample.acceleration_g
    if sample.spo2_percent:
        line += b", SpO2=%d" % sample.spo2_percent
    return line + (b" No finger?\r\n" if sample.sensor_off else b"\r\n")


PROTOCOL = Protocol(
    name="text",
    decoder=TextLines,
    encode=encode,
    lines=SKETCH_LINES,
    value_range=RAW_LIGHT_RANGE,
    commands=Commands(start=contec_v7.START),  # for a sketch that waits for a key press
    field_decoder=TextLines,
    samples_to_detect=3,  # the decoder has already seen the line repeat
    bytes_to_detect=2 * _LONGEST_JSON_LINE,
)
