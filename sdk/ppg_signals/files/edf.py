"""EDF, EDF+ with its breaks, and BDF."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from ppg_signals import timing
from ppg_signals.arrays import Floats
from ppg_signals.files.source import PIECE, Source, at_rate, explained, settle_rate

_STATED_RECORDS = slice(236, 244)  # of the header's bytes


def _text(field: str) -> str:
    """Headers should be ASCII, and are often Latin-1 or UTF-8."""
    with suppress(UnicodeError):
        return field.encode("latin-1").decode().strip()
    return field.strip()


def _record_onsets_s(file: Any) -> Floats:
    """Each record's first annotation is its time. edfio has no public way to those."""
    records = file._timekeeping_signal.digital.reshape(file.num_data_records, -1)
    onsets = [re.match(rb"[-+][\d.]+", record.tobytes()) for record in records]
    return np.array([float(onset[0]) if onset else np.nan for onset in onsets])


class Edf:
    def __init__(self, path: Path) -> None:
        import edfio

        with path.open("rb") as file:
            header = file.read(256)
        read = edfio.read_bdf if header.startswith(b"\xff") else edfio.read_edf
        self._onsets_s: Floats | None = None
        self._started: datetime | None = None
        with explained("EDF file"), warnings.catch_warnings(action="ignore"):
            self._file = read(path, header_encoding="latin-1")
            self._stated_records = int(header[_STATED_RECORDS])
            if self._file.reserved.endswith("+D"):
                self._onsets_s = _record_onsets_s(self._file)
            self.names = [_text(signal.label) for signal in self._file.signals]
            self.units = [_text(signal.physical_dimension) for signal in self._file.signals]
            with suppress(ValueError):  # the date may have been taken out
                self._started = self._file.startdatetime
        self.signals = range(len(self.names))

    def open(self, place: int, rate_hz: float | None) -> Source:
        signal, file = self._file.signals[place], self._file
        rate = settle_rate(float(signal.sampling_frequency), "the header", rate_hz)
        if self._stated_records < 0:
            rate.notes.append("it was still being written, so its end may be missing")
        elif (lost := self._stated_records - file.num_data_records) > 0:
            lost_s = lost * file.data_record_duration
            rate.notes.append(f"it is cut short: the last {lost_s:g} s are missing")
        return at_rate(self.names[place], rate, lambda: self._pieces(signal), started=self._started)

    def _pieces(self, signal: Any) -> Iterator[tuple[Floats, float]]:
        count, record_s = self._file.num_data_records, self._file.data_record_duration
        lost = np.zeros(count)  # samples, before each record
        if self._onsets_s is not None:
            breaks_s = np.nan_to_num(np.diff(self._onsets_s) - record_s)
            lost[1:] = np.round(breaks_s.clip(0, timing.LONGEST_GAP_S) * signal.sampling_frequency)
        at_once = max(PIECE // max(signal.samples_per_data_record, 1), 1)
        firsts = sorted({*range(0, count, at_once), *np.flatnonzero(lost).tolist()})
        for first, end in zip(firsts, [*firsts[1:], count], strict=False):
            yield from ((gap, first / count) for gap in timing.missing(int(lost[first])))
            with explained("EDF file"), warnings.catch_warnings(action="ignore"):
                samples = signal.get_data_slice(first * record_s, end * record_s)
            yield samples, end / count
