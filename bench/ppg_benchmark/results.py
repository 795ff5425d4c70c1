"""The measures of `bench run`, in the project's results format, and as a table."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

import ppg_command
from ppg_sdk import PpgError
from ppg_training.evaluation.results import Better, Measure, Results, read

_COMMAND = "bench run"


def single(name: str, value: float, unit: str, better: Better = "lower", note: str = "") -> Measure:
    return Measure(name, {"value": float(value)}, unit, better, note)


def spread(
    name: str, costs: Sequence[float], unit: str, better: Better = "lower", note: str = ""
) -> Measure:
    """Its `value` is the mean of the costs."""
    median, p99, worst = np.quantile(costs, [0.5, 0.99, 1]).tolist()
    values = {"value": float(np.mean(costs)), "median": median, "p99": p99, "worst": worst}
    return Measure(name, values, unit, better, note)


def run_results(
    target: str,
    method: Literal["native", "emulated"],
    signal: str,
    hardware: dict[str, str],
    versions: dict[str, str],
    measures: list[Measure],
) -> Results:
    return Results(
        _COMMAND,
        signal,
        measures,
        target=target,
        method=method,
        hardware=hardware,
        versions=versions,
    )


def load(path: Path) -> Results:
    """Refuses the results of other commands."""
    results = read(path)
    if results.command != _COMMAND:
        raise PpgError(f"{path} holds results of `{results.command}`, and not of `{_COMMAND}`")
    values = [measure.values.get("value", math.nan) for measure in results.measures]
    if not values or any(map(math.isnan, values)):
        raise PpgError(f"{path} holds no results of `{_COMMAND}`: a measure has no value")
    return results


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def heading(results: Results) -> str:
    lines = [f"Target: {results.target}, {results.method}", f"Signal: {results.signal}"]
    lines += [f"{name}: {value}" for name, value in results.hardware.items()]
    lines.append(", ".join(f"{name} {version}" for name, version in results.versions.items()))
    return "\n".join(lines)


def table(results: Results) -> str:
    columns = ("value", "median", "p99", "worst")
    body = [
        (m.name, m.unit, *(number(m.values.get(column)) for column in columns), m.note)
        for m in results.measures
    ]
    headings = ("Measure", "Unit", "Mean or value", "Median", "p99", "Worst", "")
    return ppg_command.markdown_table(headings, body)
