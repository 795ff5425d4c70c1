"""What goes with a file's PPG, a row for each of its samples: red light, and acceleration."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ppg_signals import accelerometer, names
from ppg_signals.arrays import Floats
from ppg_signals.files.channels import first_samples, named_column
from ppg_signals.files.columns import ColumnReader
from ppg_signals.files.source import Acceleration, Reader, RecordingError, Source
from ppg_signals.timing import is_gap

_SLOWEST_HZ = 10  # a slower accelerometer aliases a stride


class Axes(NamedTuple):
    places: list[int]
    """Three, or none."""
    unit: str | None
    suspected: set[int]
    """Every place that may be an axis, and so is no PPG."""


def _stated_unit(reader: Reader, place: int) -> str | None:
    return names.acceleration_unit(f"{reader.units[place]} {reader.names[place]}")


def _by_gravity(reader: Reader) -> Axes:
    """Among columns whose names are the same but for a number."""
    if not isinstance(reader, ColumnReader):
        return Axes([], None, set())
    if len({tuple(names.words(reader.names[place])) for place in reader.signals}) > 1:
        return Axes([], None, set())
    if names.surely_ppg({place: reader.names[place] for place in reader.signals}):
        return Axes([], None, set())
    suspects = accelerometer.suspects({place: reader.head(place) for place in reader.signals})
    suspected = {place for each in suspects for place in each.places}
    is_sure = len(suspects) == 1 and suspects[0].unit is not None
    return Axes(suspects[0].places if is_sure else [], None, suspected)


def find_axes(reader: Reader, choice: str | None) -> Axes:
    try:
        chosen, unit = accelerometer.split_choice(choice or "none")
    except ValueError as error:
        raise RecordingError(str(error)) from error
    places = [named_column(reader, name) for name in chosen]
    if len(set(places)) < len(places):
        raise RecordingError(f"--acceleration needs three different columns, not '{choice}'")
    places = places or names.named_axes(reader.names, reader.units)
    found = Axes(places, unit, set(places)) if places else _by_gravity(reader)
    return found._replace(places=[]) if choice and not chosen else found


def opened_beside(reader: Reader, place: int, ppg_place: int, rate_hz: float | None) -> Source:
    """A given rate is the PPG's, and holds for what the file has at that same rate."""
    if rate_hz is None:
        return reader.open(place, None)
    try:
        scale = reader.open(place, None).rate_hz / reader.open(ppg_place, None).rate_hz
    except RecordingError:  # the file states no rate, so the rows are the PPG's
        scale = 1
    return reader.open(place, scale * rate_hz)


def with_axes(reader: Reader, ppg: Source, axes: Sequence[Source], found: Axes) -> Source:
    for axis in axes:
        if axis.rate_hz < _SLOWEST_HZ:
            raise RecordingError(
                f"column '{axis.column}' is at {axis.rate_hz:.3g} Hz, "
                f"and {_SLOWEST_HZ} Hz is the least"
            )
    unit, origin = found.unit, "as given"
    if unit is None:
        stated = {_stated_unit(reader, place) for place in found.places}
        unit, origin = stated.pop() if len(stated) == 1 else None, "from the header"
    if unit is None:
        unit = accelerometer.unit_by_gravity([first_samples(axis) for axis in axes])
        origin = "from the size of gravity"
    if unit is None:
        listed = ",".join(axis.column for axis in axes)
        raise RecordingError(
            f"nothing tells the unit of {listed}: add g, mg or m/s2, "
            f"as in --acceleration {listed},g"
        )
    return replace(ppg, acceleration=Acceleration(axes, unit, origin))


class _Follower:
    """One column, read as far as the PPG has come."""

    def __init__(self, own: Source, ppg: Source) -> None:
        self._pieces = own.pieces()
        self._first_place = (ppg.start_s - own.start_s) * own.rate_hz
        self._stride = own.rate_hz / ppg.rate_hz
        self._kept, self._kept_from = np.empty(0), 0

    def at(self, ppg_places: Floats) -> Floats:
        places = self._first_place + self._stride * ppg_places
        while self._kept_from + len(self._kept) <= places[-1] + 1:
            passed = int(np.clip(places[0] - self._kept_from, 0, len(self._kept)))
            self._kept, self._kept_from = self._kept[passed:], self._kept_from + passed
            if (piece := next(self._pieces, None)) is None:
                break
            self._kept = np.r_[self._kept, piece[0]] if len(self._kept) else piece[0]
        first = int(np.clip(places[0] - self._kept_from, 0, len(self._kept)))
        near = self._kept[first : first + int(places[-1] - places[0]) + 3]
        if len(near) == 0:
            return np.full(len(places), np.nan)
        own_places = self._kept_from + first + np.arange(len(near))
        return np.asarray(np.interp(places, own_places, near, np.nan, np.nan))


class Piece(NamedTuple):
    samples: Floats
    red: Floats | None
    acceleration_g: Floats | None
    """These are what `Stream.push` takes."""
    share_read: float


def all_channels(source: Source) -> Iterator[Piece]:
    """As `source.pieces()`, with the other channels that the source has."""
    red = _Follower(source.red, source) if source.red else None
    found, done = source.acceleration, 0
    axes = [_Follower(axis, source) for axis in found.axes] if found else []
    for samples, share_read in source.pieces():
        piece = Piece(samples, None, None, share_read)
        if (red or found) and len(samples) and not is_gap(samples):
            places = done + np.arange(len(samples), dtype=float)
            if red:
                piece = piece._replace(red=red.at(places))
            if found:
                rows = np.column_stack([axis.at(places) for axis in axes])
                piece = piece._replace(acceleration_g=rows * accelerometer.UNITS_G[found.unit])
        done += len(samples)
        yield piece
