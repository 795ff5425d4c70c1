"""A file of text, perhaps gzipped, in blocks of whole lines."""

import gzip
import io
import json
from collections.abc import Iterator
from pathlib import Path

from ppg_signals.files.source import RecordingError, explained

BLOCK = 1 << 19
"""Characters at a time. It is also the longest line."""

GZIP_MARK = b"\x1f\x8b"


def raw_blocks(path: Path) -> Iterator[tuple[str, float]]:
    """Each with the share of the file read. They end anywhere."""
    size = path.stat().st_size
    with path.open("rb") as file, explained("gzip file"):
        binary = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MARK) else file
        # Numbers are spelt alike in all other encodings, so words in those do no harm.
        encoding = json.detect_encoding(binary.peek(4)[:4])
        with io.TextIOWrapper(binary, encoding, errors="replace") as text:
            while block := text.read(BLOCK):
                yield block, file.tell() / size


def blocks(path: Path) -> Iterator[tuple[str, float]]:
    """The same, each ending with a whole line and its newline."""
    rest = ""
    for block, share_read in raw_blocks(path):
        whole, newline, rest = (rest + block).rpartition("\n")
        if len(rest) > BLOCK:
            raise RecordingError(f"a line is over {BLOCK:,} characters, which is the limit")
        if newline:
            yield whole + newline, share_read
    if rest := rest.strip("\0\x1a"):
        yield rest + "\n", 1.0
