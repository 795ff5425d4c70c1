"""Figures as a table."""

import math
from collections.abc import Iterable, Mapping, Sequence

from ppg_command import markdown_table
from ppg_training.evaluation.figure import Figure, Floor

_HEADINGS = ("Measure", "Records", "Count", "ppg-sdk", "Answered", "Beside it", "Floor", "Met")


def number(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.{4 if value <= 1 else 2}f}"


def _floor(floor: Floor) -> str:
    parts = [
        f"{words} {limit:.3g}"
        for words, limit in ((">=", floor.at_least), ("<=", floor.at_most))
        if math.isfinite(limit)
    ]
    return ", ".join(parts) + (f" at {floor.answered:.0%}" if floor.answered else "")


def _cells(figure: Figure) -> tuple[str, ...]:
    return (
        figure.measure,
        figure.source,
        f"{figure.count:,}",
        number(figure.value),
        "" if figure.answered is None or not figure.count else f"{figure.answered:.1%}",
        f"{figure.rival[0]} {number(figure.rival[1])}" if figure.rival else "",
        _floor(figure.floor) if figure.floor else "",
        {None: "", True: "yes", False: "NO"}[figure.met],
    )


def markdown(figures: Iterable[Figure]) -> str:
    return markdown_table(_HEADINGS, map(_cells, figures))


def side_by_side(trials: Mapping[str, Sequence[Figure]]) -> str:
    """The same figures from several trials, each with its share of answers."""

    def cell(figure: Figure) -> str:
        answered = "" if figure.answered is None else f" at {figure.answered:.1%}"
        return number(figure.value) + answered + ("" if figure.met else ", NOT MET")

    body = [
        (row[0].measure, _floor(row[0].floor or Floor()), *map(cell, row))
        for row in zip(*trials.values(), strict=True)
    ]
    return markdown_table(("Measure", "Floor", *trials), body)
