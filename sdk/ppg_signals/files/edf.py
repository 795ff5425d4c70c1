"""EDF, EDF+ and BDF."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ppg_signals.arrays import Floats
from ppg_signals.files.source import PIECE, Source, explained, settle_rate


class Edf:
    def __init__(self, path: Path) -> None:
        import pyedflib

        # The library opens a file only once at a time, so it is closed between pieces.
        self._open = partial(pyedflib.EdfReader, str(path), pyedflib.DO_NOT_READ_ANNOTATIONS)
        with explained("EDF file"), self._open() as file:
            self.names = [label.strip() for label in file.getSignalLabels()]
            self.units = [file.getPhysicalDimension(place) for place in range(len(self.names))]
            self._rates_hz, self._lengths = file.getSampleFrequencies(), file.getNSamples()
        self.signals = range(len(self.names))

    def open(self, place: int, rate_hz: float | None) -> Source:
        rate = settle_rate(float(self._rates_hz[place]), "the header", rate_hz)
        return Source(self.names[place], *rate, lambda: self._pieces(place))

    def _pieces(self, place: int) -> Iterator[tuple[Floats, float]]:
        length = int(self._lengths[place])
        for first in range(0, length, PIECE):
            count = min(PIECE, length - first)
            with explained("EDF file"), self._open() as file:
                samples = file.readSignal(place, first, count)
            yield samples, (first + count) / length
