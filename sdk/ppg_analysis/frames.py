"""Arrays, and pandas' Series and DataFrames, as columns for the file readers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ppg_signals.files import dates
from ppg_signals.files.arrays import Arrays, Variable, from_array
from ppg_signals.files.dates import ClockParser


def _as_dates(cells: Any) -> Any:
    """From text, if it spells times out."""
    example = next((cell for cell in cells[:1000] if isinstance(cell, str)), "")
    if not dates.is_time(example):
        return None
    clock = ClockParser(example)
    seconds = pd.to_timedelta(clock.column(np.asarray(cells.fillna(""), dates.TEXT)), "s")
    if not clock.is_dated:
        return seconds
    moments = pd.Timestamp(0) + seconds
    return moments.tz_localize("UTC").tz_convert(clock.zone) if clock.zone else moments


def _variable(name: str, values: Any) -> Variable:
    values = pd.Index(values)
    if isinstance(values, pd.PeriodIndex):
        values = values.to_timestamp()
    if values.dtype.kind not in "fiumM" and (read := _as_dates(values)) is not None:
        values = read
    if values.dtype.kind in "mM":
        zone = getattr(values, "tz", None)
        return Variable(name, (values.tz_convert(None) if zone else values).to_numpy(), zone=zone)
    numbers = pd.to_numeric(values, errors="coerce")
    return Variable(name, numbers.to_numpy(float, na_value=np.nan))


def _variables(frame: Any) -> Iterator[Variable]:
    for place, name in enumerate(frame.columns):
        yield _variable(str(name), frame.iloc[:, place])
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if not isinstance(values, pd.RangeIndex):
            unnamed = "row number" if values.dtype.kind in "iu" else "time"
            yield _variable(str(name or unnamed), values)


def columns_of(source: Any) -> Arrays:
    if isinstance(source, pd.Series):
        source = source.to_frame("samples")
    if isinstance(source, pd.DataFrame):
        return Arrays(_variables(source))
    array = np.ma.filled(source.astype(float), np.nan) if np.ma.isMA(source) else np.asarray(source)
    return from_array(array.astype(float) if array.dtype.kind == "O" else array)
