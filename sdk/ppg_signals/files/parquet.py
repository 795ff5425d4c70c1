"""Parquet, a batch of rows at a time."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files import dates
from ppg_signals.files.arrays import as_floats
from ppg_signals.files.clocks import Column
from ppg_signals.files.columns import HEAD_ROWS, Rows
from ppg_signals.files.dates import ClockParser
from ppg_signals.files.source import PIECE, RecordingError, explained


def _values(array: Any, clock: ClockParser | None) -> Floats:
    if clock:
        return clock.column(np.array(array.fill_null("").to_pylist(), dates.TEXT))
    return as_floats(array.to_numpy(zero_copy_only=False))


class Parquet:
    started: datetime | None = None

    def __init__(self, path: Path) -> None:
        import pyarrow.parquet
        from pyarrow import types

        self._path, self.columns = path, []
        self._examples: dict[str, str] = {}  # of each column that spells its times out
        with explained("Parquet file"), pyarrow.parquet.ParquetFile(path) as file:
            if (batch := next(file.iter_batches(HEAD_ROWS), None)) is None:
                raise RecordingError("it is empty")
            for name, array in zip(batch.schema.names, batch.columns, strict=True):
                kind, first = array.type, array[0].as_py() if "string" in str(array.type) else None
                if first and dates.is_time(first):
                    self._examples[name], clock = first, ClockParser(first)
                    head = _values(array, clock)
                    self.columns.append(
                        Column(name, head, "", True, None, clock.is_dated, clock.zone)
                    )
                elif types.is_timestamp(kind) or types.is_duration(kind):
                    is_dated = types.is_timestamp(kind)
                    zone = UTC if is_dated and kind.tz else None
                    self.columns.append(
                        Column(name, _values(array, None), "", True, None, is_dated, zone)
                    )
                elif types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
                    self.columns.append(Column(name, _values(array, None)))

    def read(self, *places: int) -> Rows:
        import pyarrow.parquet

        names, done = [self.columns[place].name for place in places], 0
        clocks = {name: ClockParser(example) for name, example in self._examples.items()}
        with explained("Parquet file"), pyarrow.parquet.ParquetFile(self._path) as file:
            for batch in file.iter_batches(PIECE, columns=names, use_threads=False):
                done += batch.num_rows
                columns = [_values(batch[name], clocks.get(name)) for name in names]
                yield columns, done / file.metadata.num_rows
