"""A recording: the bytes that a sensor sent and when, so that a replay gives the same updates.

It is JSON lines. docs/live.md describes the format.
"""

import base64
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from ppg_bridge.session import Event, Session, Settings, Update
from ppg_sdk import PpgError

FORMAT, VERSION = "ppg-recording", 2

_STORED_SETTINGS = {
    1: ["protocol", "baud", "rate_hz", "column", "polarity"],
    2: [field.name for field in fields(Settings) if field.name != "model"],
}
_FORMAT_WITHIN_BYTES = 40  # the format's name is the header's first value

# A line that passes any of these limits is damaged.
_LONGEST_LINE = 1 << 23
_LONGEST_PAUSE_S = 7 * 86_400
_LATEST_UTC_S = 1e11  # in the year 5138


class RecorderError(PpgError):
    """A recording cannot be written or read."""


class Cuff(NamedTuple):
    systolic_mmhg: float
    diastolic_mmhg: float


class Restored(NamedTuple):
    """A saved calibration that was taken up, and when."""

    saved: str
    subject_id: str
    utc_s: float


Entry = Event | Cuff | Restored


class Recorder:
    """Each event goes to the operating system at once, so a killed process loses none."""

    def __init__(self, path: Path, sensor_id: str, settings: Settings) -> None:
        self._path = path
        try:
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            self._file = os.fdopen(descriptor, "wb", buffering=0)
        except OSError as error:
            reason = "it exists: name a new file" if path.exists() else error.strerror
            raise RecorderError(f"cannot record to {path}: {reason}") from error
        stored = {name: getattr(settings, name) for name in _STORED_SETTINGS[VERSION]}
        self._write({"format": FORMAT, "version": VERSION, "sensor_id": sensor_id, **stored})

    def _write(self, value: object) -> None:
        line = json.dumps(value, separators=(",", ":")).encode() + b"\n"
        try:
            while line:  # a write may take only a part
                line = line[self._file.write(line) :]
        except OSError as error:
            raise RecorderError(f"recording stopped: {self._path}: {error.strerror}") from error

    def add(self, entry: Entry) -> None:
        if isinstance(entry, Event):
            data = None if entry.data is None else base64.b64encode(entry.data).decode()
            self._write([entry.time_s, entry.utc_s, data, *filter(None, [entry.problem])])
        elif isinstance(entry, Cuff):
            self._write({"cuff_mmhg": entry})
        else:
            self._write({"restored": entry})

    def close(self) -> None:
        self._file.close()


def is_recording(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return FORMAT.encode() in file.read(_FORMAT_WITHIN_BYTES)


def _event(line: bytes, after_s: float) -> Event | None:
    """None for any other line. The bytes of a damaged one count as lost."""
    try:
        time_s, utc_s, data, *problem = json.loads(line)
        if after_s <= time_s <= after_s + _LONGEST_PAUSE_S and 0 <= utc_s < _LATEST_UTC_S:
            data = None if data is None else base64.b64decode(data)
            return Event(time_s, utc_s, data, *map(str, problem))
    except (ValueError, TypeError):
        pass
    return None


def _calibrate(session: Session, line: bytes) -> None:
    """The line may be damaged, or hold what other settings than the recorded ones refuse."""
    with suppress(ValueError, TypeError, KeyError):
        entry = json.loads(line)
        if "restored" in entry:
            session.restore_calibration(*entry["restored"])
        else:
            session.calibrate(*entry["cuff_mmhg"])


class Replay:
    """Yields the updates that were given live.

    The keywords are those of `Settings`, and replace the recorded ones.
    """

    def __init__(self, path: str | os.PathLike[str], **overrides: Any) -> None:
        self._path = Path(path)
        self.share_read = 0.0
        try:
            with self._path.open("rb") as file:
                header = json.loads(file.readline(_LONGEST_LINE))
            if (version := header["version"]) not in _STORED_SETTINGS:
                raise RecorderError(
                    f"{path} has format version {version}, and this release reads 1 to {VERSION}"
                )
            self.sensor_id = header["sensor_id"]
            self.settings = Settings(
                **{name: header[name] for name in _STORED_SETTINGS[version]} | overrides
            )
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
            raise RecorderError(f"{path} does not start as a recording does") from error

    def __iter__(self) -> Iterator[Update]:
        session, now_s = Session(self.sensor_id, self.settings), 0.0
        with self._path.open("rb") as file:
            while line := file.readline(_LONGEST_LINE):
                if (event := _event(line, now_s)) is None:
                    _calibrate(session, line)
                    continue
                now_s = event.time_s
                if updates := session.receive(event):
                    self.share_read = file.tell() / os.fstat(file.fileno()).st_size
                    yield from updates
