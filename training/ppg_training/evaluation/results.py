"""The one file format for results. docs/results-format.md describes it.

`bench` uses this without the `train` extra, so it imports only the standard library and the SDK.
"""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from ppg_sdk import PpgError
from ppg_sdk.manifest import parse
from ppg_training.evaluation import results_format_1

FORMAT_VERSION = 2
_LARGEST_FILE_MB = 32

Better = Literal["lower", "higher", "neither"]


@dataclass(frozen=True)
class Measure:
    """One row of a results table."""

    name: str
    values: dict[str, float]
    """By metric. NaN is a value that could not be computed, and is stored as null."""
    unit: str = ""
    better: Better = "neither"
    """Which way `value` improves. `bench compare` finds no regression where this is neither."""
    note: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    """What tells it from other rows of the same name, such as the model or the seed."""
    intervals: dict[str, list[float]] = field(default_factory=dict)
    """The two ends of the 95% interval, for the values that have one."""
    details: dict[str, Any] = field(default_factory=dict)
    """Counts, subgroups and the points of plots."""

    @property
    def value(self) -> float:
        """The main value of a row of `bench run`."""
        return self.values["value"]


@dataclass(frozen=True)
class Results:
    command: str
    """The command that measured them."""
    signal: str
    """What they were measured on."""
    measures: list[Measure]
    settings: dict[str, Any] = field(default_factory=dict)
    skipped: dict[str, list[str]] = field(default_factory=dict)
    """The tasks and records that were left out, by reason."""
    target: str = ""
    """This and the rest describe the machine, where the results depend on it."""
    method: str = ""
    hardware: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)


def _with_null_for_nan(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: _with_null_for_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_null_for_nan(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def write(results: Results, path: Path) -> None:
    stored = {"format_version": FORMAT_VERSION} | _with_null_for_nan(asdict(results))
    path.write_text(json.dumps(stored, indent=1) + "\n", "utf-8")


def _field(stored: Any, name: str, kind: Any) -> Any:
    if not isinstance(stored, dict):
        raise ValueError(f"it has {stored!r:.40} in place of an object")
    return parse(kind, stored.get(name), name)


def _measure(stored: Any) -> Measure:
    values = {
        name: math.nan if value is None else parse(float, value, f"values.{name}")
        for name, value in _field(stored, "values", dict).items()
    }
    return Measure(
        name=_field(stored, "name", str),
        values=values,
        unit=_field(stored, "unit", str),
        better=_field(stored, "better", Better),
        note=_field(stored, "note", str),
        labels=_field(stored, "labels", dict[str, str]),
        intervals=_field(stored, "intervals", dict[str, list[float]]),
        details=_field(stored, "details", dict),
    )


def _results(stored: Any) -> Results:
    version = _field(stored, "format_version", int)
    if version == 1:
        stored = results_format_1.upgraded(stored)
    elif version != FORMAT_VERSION:
        raise ValueError(f"its format version is {version}, and this reads 1 to {FORMAT_VERSION}")
    return Results(
        command=_field(stored, "command", str),
        signal=_field(stored, "signal", str),
        measures=[_measure(each) for each in _field(stored, "measures", list)],
        settings=_field(stored, "settings", dict),
        skipped=_field(stored, "skipped", dict[str, list]),  # type: ignore[type-arg]
        target=_field(stored, "target", str),
        method=_field(stored, "method", str),
        hardware=_field(stored, "hardware", dict[str, str]),
        versions=_field(stored, "versions", dict[str, str]),
    )


def read(path: Path) -> Results:
    """Opens what any command of this release or an earlier one wrote."""
    largest_bytes = _LARGEST_FILE_MB * 1_000_000
    with path.open("rb") as file:
        content = file.read(largest_bytes + 1)
    try:
        if len(content) > largest_bytes:
            raise ValueError(f"it is over {_LARGEST_FILE_MB} MB")
        # Format 1 could hold NaN, which format 2 stores as null.
        return _results(json.loads(content, parse_constant=lambda _: None))
    except (ValueError, OverflowError, RecursionError) as error:
        raise PpgError(f"{path} holds no results: {error}") from error
