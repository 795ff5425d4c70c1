"""A run's measures, as a table and as a JSON file. docs/speed.md describes the stored form."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import numpy as np

import ppg_command
from ppg_sdk import PpgError
from ppg_sdk.manifest import parse

FORMAT_VERSION = 1
_LARGEST_FILE = 1 << 20

Better = Literal["lower", "higher", "neither"]


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str
    values: dict[str, float]
    """`value`, which is the mean of a cost, and for a cost its `median`, `p99` and `worst` too."""
    better: Better = "lower"
    """A peer's cost is neither: it is not ours to lose."""
    note: str = ""

    @property
    def value(self) -> float:
        return self.values["value"]


def single(name: str, value: float, unit: str, better: Better = "lower", note: str = "") -> Measure:
    return Measure(name, unit, {"value": float(value)}, better, note)


def spread(
    name: str, costs: Sequence[float], unit: str, better: Better = "lower", note: str = ""
) -> Measure:
    median, p99, worst = np.quantile(costs, [0.5, 0.99, 1]).tolist()
    values = {"value": float(np.mean(costs)), "median": median, "p99": p99, "worst": worst}
    return Measure(name, unit, values, better, note)


@dataclass(frozen=True)
class Results:
    target: str
    method: Literal["native", "emulated"]
    signal: str
    hardware: dict[str, str]
    versions: dict[str, str]
    measures: list[Measure]
    format_version: int = FORMAT_VERSION

    @property
    def heading(self) -> str:
        facts = [f"Target: {self.target}, {self.method}", f"Signal: {self.signal}"]
        facts += [f"{name}: {value}" for name, value in self.hardware.items()]
        return "\n".join([*facts, ", ".join(map(" ".join, self.versions.items()))])

    def table(self) -> str:
        columns = ("value", "median", "p99", "worst")
        body = [
            (m.name, m.unit, *(number(m.values.get(column)) for column in columns), m.note)
            for m in self.measures
        ]
        headings = ("Measure", "Unit", "Mean or value", "Median", "p99", "Worst", "")
        return ppg_command.markdown_table(headings, body)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=2) + "\n", "utf-8")


def number(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def load(path: Path) -> Results:
    try:
        with path.open("rb") as file:
            if len(content := file.read(_LARGEST_FILE + 1)) > _LARGEST_FILE:
                raise ValueError("it is over 1 MB")
        stored = json.loads(content)
        if isinstance(stored, dict) and (version := stored.get("format_version")) != FORMAT_VERSION:
            raise ValueError(f"its format version is {version}, not {FORMAT_VERSION}")
        results = parse(Results, stored, "results")
        if not all(math.isfinite(m.values.get("value", math.nan)) for m in results.measures):
            raise ValueError("a measure has no value")
    except (ValueError, OverflowError, RecursionError) as error:
        raise PpgError(f"{path} holds no results of `bench run`: {error}") from error
    return results
