"""VitalDB's .vital files. Their library reads a track whole, at about 4 bytes a sample."""

import io
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files.source import PIECE, RecordingError, Source, explained, settle_rate
from ppg_signals.timing import LONGEST_GAP_S


class Vital:
    def __init__(self, path: Path) -> None:
        self._path = str(path.absolute())
        tracks = self._load(header_only=True).trks
        self._rates_hz = {name: float(track.srate) for name, track in tracks.items() if track.srate}
        self.names = list(self._rates_hz)
        self.units = [tracks[name].unit or "" for name in self.names]
        self.signals = range(len(self.names))

    def _load(self, **options: Any) -> Any:
        import vitaldb

        with explained(".vital file"), redirect_stdout(io.StringIO()) as complaints:
            file = vitaldb.VitalFile(self._path, **options)
            if complaints.getvalue():  # which is how the library reports damage
                raise ValueError(complaints.getvalue().strip())
        return file

    def open(self, place: int, rate_hz: float | None) -> Source:
        name = self.names[place]
        rate = settle_rate(self._rates_hz[name], "the header", rate_hz)
        return Source(name, *rate, lambda: self._pieces(name))

    def _pieces(self, name: str) -> Iterator[tuple[Floats, float]]:
        file = self._load(track_names=[name])
        if file.dtend - file.dtstart > LONGEST_GAP_S:
            raise RecordingError("it spans more than 7 days, which is the limit")
        samples = file.get_track_samples(name, 1 / self._rates_hz[name])
        for first in range(0, len(samples), PIECE):
            yield (
                np.array(samples[first : first + PIECE], float),
                min((first + PIECE) / len(samples), 1),
            )
