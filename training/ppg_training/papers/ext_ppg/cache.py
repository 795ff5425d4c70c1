"""Prepared segments on disk, in shards. Only their labels are ever all in memory.

A shard is `N.f16`, the samples of its segments end to end, and `N.npz`, their labels. The second is
written last, so its presence says that the shard is whole.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ppg_training.data.benchmark_tasks import RHYTHM_NAMES
from ppg_training.data.datasets import SPLITS
from ppg_training.errors import DataError
from ppg_training.papers.ext_ppg.segments import Labels, Record
from ppg_training.papers.ext_ppg.subgroups import ETHNICITIES, SEXES

VERSION = 1
SHARD_RECORDS = 1024

_CODES = {"split": SPLITS, "rhythm": RHYTHM_NAMES, "sex": SEXES, "ethnicity": ETHNICITIES}
_ROW = np.dtype(
    [("shard", "i4"), ("start", "i8"), ("length", "i4"), ("subject", "i4")]
    + [(name, "i1" if name in (*_CODES, "external") else "f4") for name in Labels._fields[1:]]
)


def _coded(labels: Labels) -> list[object]:
    """A sex that is neither F nor M is stored as not recorded."""
    values = []
    for name, value in list(labels._asdict().items())[1:]:
        if name in _CODES:
            value = _CODES[name].index(value) if value in _CODES[name] else 0
        values.append(value)
    return values


def _write_shard(folder: Path, shard: int, records: Sequence[Record], fingerprint: str) -> None:
    rows, unreadable = [], []
    subjects: dict[str, int] = {}
    with (folder / f"{shard}.f16").open("wb") as file:
        for record in records:
            try:
                segments = list(record.read())
            except Exception as error:  # a reader raises whatever its parsing happens to meet
                unreadable.append(f"{record.name}: {error}")
                continue
            for samples, labels in segments:
                subject = subjects.setdefault(labels.subject, len(subjects))
                rows.append((shard, file.tell(), len(samples), subject, *_coded(labels)))
                file.write(samples.astype("<f2").tobytes())
    np.savez(
        folder / "shard.tmp.npz",
        fingerprint=fingerprint,
        rows=np.array(rows, _ROW),
        subjects=np.array(list(subjects), str),
        unreadable=np.array(unreadable, str),
    )
    (folder / "shard.tmp.npz").replace(folder / f"{shard}.npz")


def _is_current(file: Path, fingerprint: str) -> bool:
    """A shard with unreadable records is made again, in case they have been mended."""
    if not file.exists():
        return False
    with np.load(file) as stored:
        return bool(stored["fingerprint"] == fingerprint and len(stored["unreadable"]) == 0)


def prepare(records: Iterable[Record], folder: Path) -> Iterator[int]:
    """Write the shards that are not there yet, yielding the count of records done."""
    folder.mkdir(parents=True, exist_ok=True)
    remaining = iter(records)
    for shard in count():
        file = folder / f"{shard}.npz"
        if not (group := list(islice(remaining, SHARD_RECORDS))):
            file.unlink(missing_ok=True)  # a cache ends at the first shard that is absent
            return
        listed = repr([VERSION, *((record.name, record.labels) for record in group)])
        fingerprint = hashlib.sha256(listed.encode()).hexdigest()
        if not _is_current(file, fingerprint):
            file.unlink(missing_ok=True)
            _write_shard(folder, shard, group, fingerprint)
        yield shard * SHARD_RECORDS + len(group)


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.unreadable: list[str] = []
        """Each such record's name, and why."""
        subjects: dict[str, int] = {}
        shards = [np.empty(0, _ROW)]
        while (file := folder / f"{len(shards) - 1}.npz").exists():
            with np.load(file) as stored:
                rows = stored["rows"]
                numbers = [subjects.setdefault(str(n), len(subjects)) for n in stored["subjects"]]
                rows["subject"] = np.array(numbers, int)[rows["subject"]]
                self.unreadable += stored["unreadable"].tolist()
            shards.append(rows)
        self.labels = np.concatenate(shards)
        if len(self.labels) == 0:
            raise DataError(f"no segment could be read. {' '.join(self.unreadable[:1])}")
        self.fingerprint = hashlib.sha256(self.labels.tobytes()).hexdigest()[:16]

        in_splits = [
            np.unique(self.labels["subject"][self.labels["split"] == code])
            for code in range(len(SPLITS))
        ]
        splits_by_patient = np.bincount(np.concatenate(in_splits))
        if len(twice := np.flatnonzero(splits_by_patient > 1)):
            raise DataError(f"patient {list(subjects)[twice[0]]} is in more than one split")

    def samples(self, rows: Iterable[int], length: int) -> NDArray[np.float32]:
        """The middle `length` samples of those segments, as (batch, 1, time)."""
        pieces = []
        for shard, start, stored in self.labels[["shard", "start", "length"]][list(rows)].tolist():
            skipped_bytes = 2 * ((stored - length) // 2)
            file = self._folder / f"{shard}.f16"
            pieces.append(np.fromfile(file, "<f2", length, offset=start + skipped_bytes))
        return np.array(pieces, np.float32)[:, None]
