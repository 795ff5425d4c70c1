"""A recording of any kind through a stream and its alarms, in constant memory."""

import math
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ppg_bridge.recordings import Replay, is_recording
from ppg_bridge.session import Update
from ppg_sdk import Alarm, Alarms, CalibrationError, Reading, SettingError, Stream, find_pulse
from ppg_sdk.errors import needs_extra
from ppg_sdk.stream import Polarity
from ppg_signals.arrays import Floats
from ppg_signals.files import Piece, Source, all_channels, open_recording
from ppg_signals.timing import is_gap

_PUSH_S = 10  # the polarity and the waveform are seen once a push, so it must not be long
_LONG_GAP_S = 3600  # within a longer one, there is no reading for every second


class Cuff(NamedTuple):
    time_s: float
    systolic_mmhg: float
    diastolic_mmhg: float


@dataclass(frozen=True)
class Options:
    """What a user may say about a recording. None leaves it to the file."""

    rate_hz: float | None = None
    column: str | None = None
    red: str | None = None
    acceleration: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    polarity: Polarity = "auto"
    model: str | os.PathLike[str] | None = None
    spo2_curve: Sequence[float] | None = None
    cuffs: Sequence[Cuff] = ()
    limits: Mapping[str, float] = field(default_factory=dict)
    """The keywords of `Alarms`."""

    def stream(self, rate_hz: float) -> Stream:
        return Stream(rate_hz, polarity=self.polarity, model=self.model, spo2_curve=self.spo2_curve)

    @property
    def rhythm_classes(self) -> tuple[str, ...]:
        return self.stream(Stream.WAVEFORM_RATE_HZ).rhythm_classes

    def for_columns(self) -> dict[str, Any]:
        """The keywords of `source_of`."""
        red = self.spo2_curve is not None and (self.red or True)
        chosen = {"column": self.column, "acceleration": self.acceleration, "red": red}
        return chosen | {"rate_hz": self.rate_hz, "find_pulse": find_pulse}


class Step(NamedTuple):
    """Some readings, and how far through the recording they are."""

    readings: Sequence[Reading]
    alarms: Sequence[Sequence[Alarm]]
    """Of each reading."""
    origin: Stream | Update
    """What gave them. Either kind has the polarity and the waveform."""
    share_read: float
    first_sample: int = 0
    samples: Floats = np.empty(0)
    """What they were made from; or in a replay, the filtered pulse. A long gap has none."""


def open_file(file: Path, options: Options) -> Source | Replay:
    """Raises RecordingError, which says "it" for the file."""
    if not is_recording(file):
        with needs_extra("files", f"reading {file.name}"):
            return open_recording(
                file, delimiter=options.delimiter, decimal=options.decimal, **options.for_columns()
            )
    if options.cuffs:
        raise SettingError("--cuff is for sample files: this replays the readings given live")
    names = "rate_hz", "column", "red", "acceleration", "polarity", "model", "spo2_curve"
    given = {name: getattr(options, name) for name in names}
    overrides = {name: value for name, value in given.items() if value not in (None, "auto")}
    return Replay(file, **overrides, **options.limits)


def _of_replay(replay: Replay) -> Iterator[Step]:
    """A sensor's rate can change on the way, so the samples are the stream's filtered pulse."""
    rate_hz = Stream.WAVEFORM_RATE_HZ
    no_pulse = np.full(rate_hz, np.nan)
    for done, update in enumerate(replay):
        second = update.waveform[-rate_hz:] if len(update.waveform) >= rate_hz else no_pulse
        samples = np.asarray(second, float)
        yield Step(
            [update.reading], [update.alarms], update, replay.share_read, done * rate_hz, samples
        )


def _with_gaps_joined(source: Source) -> Iterator[Piece | int]:
    """A gap comes as its count of samples."""
    missing = 0
    for piece in all_channels(source):
        if is_gap(piece.samples):
            missing += len(piece.samples)
        elif len(piece.samples):
            if missing:
                yield missing
            missing = 0
            yield piece
    if missing:
        yield missing


class _Run:
    def __init__(self, source: Source, options: Options) -> None:
        self._source, self._stream = source, options.stream(source.rate_hz)
        self._alarms, self._cuffs = Alarms(**options.limits), deque(sorted(options.cuffs))
        self._pushed, self._share_read = 0, 0.0

    def _step(self, readings: list[Reading], count: int = 0, *samples: Floats) -> Step:
        alarms = list(map(self._alarms.update, readings))
        first, self._pushed = self._pushed, self._pushed + count
        return Step(readings, alarms, self._stream, self._share_read, first, *samples)

    def _until_cuff(self) -> float:
        """In samples."""
        if not self._cuffs:
            return math.inf
        return math.ceil(self._cuffs[0].time_s * self._source.rate_hz) - self._pushed

    def _calibrate_if_due(self) -> None:
        while self._until_cuff() <= 0:
            time_s, *pressures_mmhg = self._cuffs.popleft()
            try:
                self._stream.calibrate_blood_pressure(*pressures_mmhg)
            except CalibrationError:
                self._note_unused(time_s, "no usable pulse")

    def _note_unused(self, time_s: float, why: str) -> None:
        minutes, seconds = divmod(int(time_s), 60)
        clock = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
        self._source.notes.append(f"the cuff reading at {clock}:{seconds:02} is unused: {why}")

    def _push(self, piece: Piece) -> Iterator[Step]:
        samples, red, acceleration_g, self._share_read = piece
        size, start = round(_PUSH_S * self._source.rate_hz), 0
        while start < len(samples):
            part = slice(start, start + int(min(size, len(samples) - start, self._until_cuff())))
            readings = self._stream.push(
                samples[part],
                red=None if red is None else red[part],
                acceleration_g=None if acceleration_g is None else acceleration_g[part],
            )
            yield self._step(readings, part.stop - start, samples[part])
            start = part.stop
            self._calibrate_if_due()

    def steps(self) -> Iterator[Step]:
        for piece in _with_gaps_joined(self._source):
            if isinstance(piece, Piece):
                yield from self._push(piece)
                continue
            gap_s = piece / self._source.rate_hz
            pass_over = self._stream.leap if gap_s > _LONG_GAP_S else self._stream.skip
            yield self._step(pass_over(gap_s), piece)
            self._calibrate_if_due()
        for cuff in self._cuffs:
            self._note_unused(cuff.time_s, "it is past the end")
        self._share_read = 1
        yield self._step(self._stream.flush())


def steps_of(recording: Source | Replay, options: Options) -> Iterable[Step]:
    return (
        _of_replay(recording) if isinstance(recording, Replay) else _Run(recording, options).steps()
    )


def sample_rate_hz(recording: Source | Replay) -> float:
    """Of its steps' samples."""
    return Stream.WAVEFORM_RATE_HZ if isinstance(recording, Replay) else recording.rate_hz


def started(recording: Source | Replay, first: Step) -> datetime | None:
    """The wall clock at time 0, if the recording has one."""
    if isinstance(first.origin, Update):
        return first.origin.utc - timedelta(seconds=first.origin.reading.time_s)
    return recording.started if isinstance(recording, Source) else None
