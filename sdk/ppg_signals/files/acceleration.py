"""A file's accelerometer: its columns, its unit, and a row of it for each sample of the PPG."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.files.channels import first_samples, named_column, words
from ppg_signals.files.source import UNITS_G, Acceleration, Reader, RecordingError, Source

_NAME = re.compile(r"(?:a|acc|accel|acceler\w*?)?([xyz])?")
_UNIT_SPELLINGS = {
    "m/s2": r"m ?/ ?s ?(\^?2|²|/s)|m ?s\^?-2|mps2|ms2",
    "mg": "mg|milli-?g",
    "g": "g",
}
_SLOWEST_HZ = 10  # a slower accelerometer aliases a stride
_NEAR_GRAVITY_G = 0.7, 2.0  # the median size of the acceleration, from rest to a sprint


def _unit_in(text: str) -> str | None:
    for unit, spellings in _UNIT_SPELLINGS.items():
        if re.search(rf"(?<![a-z])({spellings})(?![a-z])", text.casefold()):
            return unit
    return None


def _stated_unit(reader: Reader, place: int) -> str | None:
    return _unit_in(reader.units[place]) or _unit_in(reader.names[place])


def _by_name(reader: Reader) -> list[int]:
    """The first x, y and z whose names are otherwise alike. A bare X needs a unit beside it."""
    sets: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for place, name in enumerate(reader.names):
        parts = [found for word in words(name) if (found := _NAME.fullmatch(word))]
        axes = [part[1] for part in parts if part[1]]
        says_so = any(part[0].startswith("a") for part in parts) or _stated_unit(reader, place)
        if len(axes) == 1 and says_so:
            sets[re.sub("[xyz]", "", name.casefold())].setdefault(axes[0], place)
    return next(([each[axis] for axis in "xyz"] for each in sets.values() if len(each) == 3), [])


def chosen_axes(reader: Reader, choice: str | None) -> tuple[list[int], str | None]:
    """The three columns, or none, and the unit if `choice` ends with one."""
    if choice is None:
        return _by_name(reader), None
    names = [name.strip() for name in choice.split(",")]
    if [name.casefold() for name in names] == ["none"]:
        return [], None
    unit = _unit_in(names[3]) if len(names) == 4 else None
    if len(names) != 3 and unit is None:
        raise RecordingError(
            f"--acceleration takes X,Y,Z, then g, mg or m/s2 if it is needed; not '{choice}'"
        )
    places = [named_column(reader, name) for name in names[:3]]
    if len(set(places)) < 3:
        raise RecordingError(f"--acceleration needs three different columns, not '{choice}'")
    return places, unit


def _unit_by_gravity(axes: Sequence[Source]) -> str:
    starts = [first_samples(axis) for axis in axes]
    count = min(map(len, starts))
    sizes = np.linalg.norm([start[:count] for start in starts], axis=0)
    sizes = sizes[np.isfinite(sizes)]
    for unit, unit_g in UNITS_G.items():
        if len(sizes) and _NEAR_GRAVITY_G[0] < np.median(sizes) * unit_g < _NEAR_GRAVITY_G[1]:
            return unit
    names = ",".join(axis.column for axis in axes)
    raise RecordingError(
        f"nothing tells the unit of {names}: add g, mg or m/s2, as in --acceleration {names},g"
    )


def _opened(reader: Reader, place: int, ppg: Source) -> Source:
    try:
        axis = reader.open(place, None)
    except RecordingError:  # it has no rate of its own, so its rows are the PPG's
        axis = reader.open(place, ppg.rate_hz)
    if axis.rate_hz < _SLOWEST_HZ:
        raise RecordingError(
            f"column '{axis.column}' is at {axis.rate_hz:.3g} Hz, and {_SLOWEST_HZ} Hz is the least"
        )
    return axis


def with_axes(reader: Reader, ppg: Source, places: Sequence[int], unit: str | None) -> Source:
    axes, origin = [_opened(reader, place, ppg) for place in places], "as given"
    if unit is None:
        stated = {_stated_unit(reader, place) for place in places}
        unit, origin = stated.pop() if len(stated) == 1 else None, "from the header"
    if unit is None:
        unit, origin = _unit_by_gravity(axes), "from the size of gravity"
    return replace(ppg, acceleration=Acceleration(axes, unit, origin))


class _Follower:
    """One axis, read as far as the PPG has come."""

    def __init__(self, axis: Source, ppg: Source) -> None:
        self._pieces = axis.pieces()
        self._first_place = (ppg.start_s - axis.start_s) * axis.rate_hz
        self._stride = axis.rate_hz / ppg.rate_hz
        self._kept, self._kept_from = np.empty(0), 0

    def at(self, ppg_places: Floats) -> Floats:
        places = self._first_place + self._stride * ppg_places
        while self._kept_from + len(self._kept) <= places[-1] + 1:
            passed = int(np.clip(places[0] - self._kept_from, 0, len(self._kept)))
            self._kept, self._kept_from = self._kept[passed:], self._kept_from + passed
            if (piece := next(self._pieces, None)) is None:
                break
            self._kept = np.r_[self._kept, piece[0]]
        if len(self._kept) == 0:
            return np.full(len(places), np.nan)
        own_places = self._kept_from + np.arange(len(self._kept))
        return np.asarray(np.interp(places, own_places, self._kept, np.nan, np.nan))


def pieces_with_acceleration(source: Source) -> Iterator[tuple[Floats, Floats | None, float]]:
    """As `source.pieces()`, with `acceleration_g` for `Stream.push` after the samples."""
    if (found := source.acceleration) is None:
        yield from ((samples, None, share_read) for samples, share_read in source.pieces())
        return
    followers, done = [_Follower(axis, source) for axis in found.axes], 0
    for samples, share_read in source.pieces():
        if len(samples):
            places = done + np.arange(len(samples), dtype=float)
            rows = np.column_stack([follower.at(places) for follower in followers])
            yield samples, rows * UNITS_G[found.unit], share_read
            done += len(samples)
