"""Makes the records that each second reports."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

from ppg_sdk.reading import Beat, BloodPressure, Reading

_Fields = ParamSpec("_Fields")
_Record = TypeVar("_Record")


def _maker(kind: Callable[_Fields, _Record]) -> Callable[_Fields, _Record]:
    """For a frozen dataclass with slots, whose own `__init__` looks up each field by its name.

    The result takes every field, by position, and costs a third as much.
    """
    frozen: Any = kind
    setters = [getattr(frozen, name).__set__ for name in frozen.__slots__]

    def make(*values: Any) -> Any:
        record = object.__new__(frozen)
        for place, setter in enumerate(setters):
            setter(record, values[place])
        return record

    return cast("Callable[_Fields, _Record]", make)


new_beat, new_blood_pressure, new_reading = _maker(Beat), _maker(BloodPressure), _maker(Reading)
