"""Copies on disk of what cannot be read twice, or in any order: a pipe, or a gzipped array."""

import gzip
import shutil
import weakref
from pathlib import Path
from tempfile import mkdtemp
from typing import BinaryIO

from ppg_signals.files.source import RecordingError, explained
from ppg_signals.files.text_file import GZIP_MARK

_MOST_BYTES = 20 * 10**9
_MARKS = {
    b"\x93NUMPY": ".npy",
    b"PAR1": ".parquet",
    b"MATLAB": ".mat",
    b"0       ": ".edf",
    b"\xffBIOSEMI": ".bdf",
}


def suffix_by_mark(start: bytes) -> str:
    """Of the binary format that starts so, or none."""
    suffix = next((suffix for mark, suffix in _MARKS.items() if start.startswith(mark)), "")
    return "" if suffix == ".edf" and b"\n" in start[:256] else suffix


class Spool:
    """The copy is readable by its owner alone, and lasts as long as this object."""

    def __init__(self, stream: BinaryIO) -> None:
        folder = mkdtemp(prefix="ppg-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.path = Path(folder) / "copy"
        _copy(stream, self.path)
        with self.path.open("rb") as file:
            start = file.read(256)
        if not start.startswith(GZIP_MARK):
            self.path = self.path.rename(self.path.with_suffix(suffix_by_mark(start)))
            return
        with explained("gzip file"), gzip.open(self.path) as unpacked:
            if (start := unpacked.peek(256)).startswith(b"VITA"):
                self.path = self.path.rename(self.path.with_suffix(".vital"))
            elif suffix := suffix_by_mark(start):
                self.path = self.path.with_suffix(suffix)
                _copy(unpacked, self.path)


def _copy(stream: BinaryIO | gzip.GzipFile, path: Path) -> None:
    with path.open("wb") as copy:
        while piece := stream.read(1 << 20):
            if copy.tell() > _MOST_BYTES:
                raise RecordingError(
                    "it is over 20 GB, which is the limit for a pipe or a gzip file"
                )
            copy.write(piece)
