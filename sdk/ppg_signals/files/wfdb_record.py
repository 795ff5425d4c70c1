"""WFDB records, with any number of segments and rates."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files.source import PIECE, Source, explained, settle_rate


class WfdbRecord:
    def __init__(self, record: Path) -> None:
        import wfdb

        self._record = str(record.absolute())
        with explained("WFDB record"):
            self._header = wfdb.rdheader(self._record, rd_segments=True)
            segments = getattr(self._header, "segments", [self._header])
            self._layout = next(segment for segment in segments if segment is not None)
            self.names = [(name or "").strip(" ,") for name in self._layout.sig_name]
        self.signals = range(len(self.names))

    def open(self, place: int, rate_hz: float | None) -> Source:
        per_frame = self._layout.samps_per_frame[place] or 1
        rate = settle_rate(float(self._header.fs * per_frame), "the header", rate_hz)
        return Source(self.names[place], *rate, lambda: self._pieces(place, per_frame))

    def _pieces(self, place: int, per_frame: int) -> Iterator[tuple[Floats, float]]:
        import wfdb

        frames = self._header.sig_len  # a header need not say, and then wfdb reads only the whole
        for first in range(0, frames or 1, PIECE):
            last = min(first + PIECE, frames) if frames else None
            with explained("WFDB record"):
                piece = wfdb.rdrecord(self._record, first, last, [place], smooth_frames=False)
                samples = np.asarray(piece.e_p_signal[0], float)
            yield samples, last / frames if last else 1
