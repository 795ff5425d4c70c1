"""VitalDB's .vital files. Their library reads a track whole, at 2 to 4 bytes a sample."""

import gzip
import io
from collections.abc import Iterator
from contextlib import redirect_stdout
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from ppg_signals import timing
from ppg_signals.arrays import Floats
from ppg_signals.files.source import PIECE, RecordingError, Source, at_rate, explained, settle_rate

_LAST_FLOAT_FORMAT = 2
_NO_SAMPLE_FROM = 4e9
_JITTER_S = 0.05  # a packet that starts this near the end of the last follows on from it


def _is_cut_short(path: Path) -> bool:
    """The library reads up to the cut, and says nothing."""
    try:
        with gzip.open(path) as file:
            while file.read(1 << 20):
                pass
    except EOFError:
        return True
    return False


def _physical(stored: Any, track: Any, is_packed: bool) -> Floats:
    from vitaldb.utils import FMT_NAN

    samples = np.array(stored, float)
    if track.fmt > _LAST_FLOAT_FORMAT:
        if is_packed:  # a gap is then filled with a marker
            samples[stored == FMT_NAN[track.fmt]] = np.nan
        samples = samples * track.gain + track.offset
    samples[~(samples < _NO_SAMPLE_FROM)] = np.nan
    return samples


class Vital:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        header = self._load(header_only=True)
        self._start_s = header.dtstart
        with explained(".vital file"):
            self._is_cut_short = _is_cut_short(path)
        self._rates_hz = {name: float(t.srate) for name, t in header.trks.items() if t.srate}
        self.names = list(self._rates_hz)
        self.units = [header.trks[name].unit or "" for name in self.names]
        self.signals = range(len(self.names))

    def _load(self, **options: Any) -> Any:
        import vitaldb

        with explained(".vital file"), redirect_stdout(io.StringIO()) as complaints:
            file = vitaldb.VitalFile(str(self._path), **options)
            if complaints.getvalue() and not _is_cut_short(self._path):  # it prints its errors
                raise ValueError(complaints.getvalue().strip())
        return file

    def open(self, place: int, rate_hz: float | None) -> Source:
        name = self.names[place]
        rate = settle_rate(self._rates_hz[name], "the header", rate_hz)
        if self._is_cut_short:
            rate.notes.append("it is cut short, and is read as far as it goes")
        started = datetime.fromtimestamp(self._start_s, UTC) if 0 < self._start_s < 1e10 else None
        return at_rate(name, rate, lambda: self._pieces(name), started=started)

    def _pieces(self, name: str) -> Iterator[tuple[Floats, float]]:
        file, rate_hz, done = self._load(track_names=[name]), self._rates_hz[name], 0
        track = file.trks[name]
        packets = sorted(track.recs, key=lambda packet: packet["dt"])
        if not packets and self._is_cut_short:
            raise RecordingError(f"it is cut short before any sample of {name}")
        for number, packet in enumerate(packets, 1):
            late = round((packet["dt"] - self._start_s) * rate_hz) - done
            if late > timing.LONGEST_GAP_S * rate_hz:
                raise RecordingError("it has a gap of more than 30 days, which is the limit")
            late = late if abs(late) > _JITTER_S * rate_hz else 0
            yield from ((gap, number / len(packets)) for gap in timing.missing(late))
            stored = packet["val"][max(-late, 0) :]
            for first in range(0, len(stored), PIECE):
                samples = _physical(stored[first : first + PIECE], track, file.packed)
                yield samples, number / len(packets)
            done += max(late, 0) + len(stored)
