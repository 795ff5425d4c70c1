"""Knowing an accelerometer, and its unit, by the pull of gravity."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.names import acceleration_unit

UNITS_G = {"g": 1.0, "mg": 0.001, "m/s2": 1 / 9.80665}

_NEAR_GRAVITY_G = 0.7, 2.0  # the median size of the acceleration, from rest to a sprint
_GRAVITY_IN_COUNTS = 40, 33_000  # from 64 to 16,384 counts a g, with that same latitude
_AT_REST_WITHIN_G = 0.1
_MOST_UNEQUAL_SWINGS = 20  # a limb does not move along one axis alone, and noise is alike on all
_STILL_SHARE = 0.05  # of gravity; axes that all swing by less may be exactly steady


def split_choice(choice: str) -> tuple[list[str], str | None]:
    """The columns and unit of X,Y,Z or X,Y,Z,UNIT; `none` has no columns. Raises ValueError."""
    names = [name.strip() for name in choice.split(",")]
    if [name.casefold() for name in names] == ["none"]:
        return [], None
    unit = acceleration_unit(names[3]) if len(names) == 4 else None
    if len(names) != 3 and unit is None:
        raise ValueError(
            f"--acceleration takes X,Y,Z, then g, mg or m/s2 if it is needed; not '{choice}'"
        )
    return names[:3], unit


def _whole_rows(axes: Sequence[Floats]) -> Floats:
    count = min(map(len, axes))
    rows = np.column_stack([axis[:count] for axis in axes])
    return np.asarray(rows[np.isfinite(rows).all(axis=1)])


def unit_by_gravity(axes: Sequence[Floats]) -> str | None:
    sizes = np.linalg.norm(_whole_rows(axes), axis=1)
    for unit, unit_g in UNITS_G.items():
        if len(sizes) and _NEAR_GRAVITY_G[0] < np.median(sizes) * unit_g < _NEAR_GRAVITY_G[1]:
            return unit
    return None


class Suspect(NamedTuple):
    """Three columns side by side that may be an accelerometer."""

    places: list[int]
    unit: str | None
    """None for raw counts."""
    departure_g: float
    """The median, from 1 g."""


def _suspect(places: list[int], axes: Sequence[Floats]) -> Suspect | None:
    rows = _whole_rows(axes)
    if len(rows) == 0:
        return None
    sizes, swings = np.linalg.norm(rows, axis=1), rows.std(axis=0)
    size = float(np.median(sizes))
    if swings.max() > max(_MOST_UNEQUAL_SWINGS * swings.min(), _STILL_SHARE * size):
        return None
    if unit := unit_by_gravity(axes):
        return Suspect(places, unit, float(np.median(abs(sizes * UNITS_G[unit] - 1))))
    in_counts = _GRAVITY_IN_COUNTS[0] < size < _GRAVITY_IN_COUNTS[1]
    without_gravity = size < _NEAR_GRAVITY_G[1] and abs(rows.mean(axis=0)).max() < swings.max()
    return Suspect(places, None, np.inf) if in_counts or without_gravity else None


def suspects(columns: Mapping[int, Floats]) -> list[Suspect]:
    """Among columns with no names. If one stands out from the others, only that is returned."""
    triples = [[p, p + 1, p + 2] for p in columns if p + 1 in columns and p + 2 in columns]
    found = [s for each in triples if (s := _suspect(each, [columns[p] for p in each]))]
    # A converter's counts can pass for mg, but not for these units.
    plain = [each for each in found if each.unit in ("g", "m/s2")]
    if plain or len(columns) == 3:
        found = plain
    at_rest = [each for each in found if each.departure_g < _AT_REST_WITHIN_G]
    return at_rest if len(at_rest) == 1 else found
