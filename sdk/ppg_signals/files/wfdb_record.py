"""WFDB records, with any number of segments and rates."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files.source import PIECE, Source, at_rate, explained, settle_rate


class WfdbRecord:
    def __init__(self, record: Path) -> None:
        import wfdb

        self._record = str(record.absolute())
        with explained("WFDB record"):
            self._header = wfdb.read_header(self._record)
            self._channels = wfdb.read_channel_header(self._record).signals
            if not self._channels:
                raise ValueError("its header lists no signal")
        self.names = [(channel.name or "").strip(" ,") for channel in self._channels]
        self.units = [channel.units or "" for channel in self._channels]
        self.signals = range(len(self.names))

    def open(self, place: int, rate_hz: float | None) -> Source:
        per_frame = self._channels[place].samples_per_frame or 1
        rate = settle_rate(float(self._header.fs * per_frame), "the header", rate_hz)
        day, time = self._header.base_date, self._header.base_time
        started = datetime.combine(day, time) if day and time is not None else None
        return at_rate(self.names[place], rate, lambda: self._pieces(place), started=started)

    def _pieces(self, place: int) -> Iterator[tuple[Floats, float]]:
        import wfdb

        frames = self._header.n_frames  # a header need not say, and then wfdb reads only the whole
        for first in range(0, frames or 1, PIECE):
            last = min(first + PIECE, frames) if frames else None
            with explained("WFDB record"):
                piece = wfdb.read_record(
                    self._record, layout="expanded", start=first, stop=last, channels=[place]
                )
                samples = np.array(piece.signals.values[0], float)
            yield samples, last / frames if last else 1
