"""What changed from one run to another."""

import math
from typing import NamedTuple

import ppg_command
from ppg_benchmark.results import number
from ppg_sdk import PpgError
from ppg_training.evaluation.results import Measure, Results


class Change(NamedTuple):
    before: Measure
    after: Measure | None

    @property
    def ratio(self) -> float:
        assert self.after is not None
        before, after = self.before.value, self.after.value
        if before == 0:
            return 1.0 if after == 0 else math.inf
        return after / before

    def is_regression(self, tolerance: float) -> bool:
        if self.after is None or self.before.better == "neither":
            return False
        if self.before.better == "lower":
            return self.ratio > 1 + tolerance
        return self.ratio < 1 / (1 + tolerance)


def changes(before: Results, after: Results) -> list[Change]:
    for what in ("target", "method", "signal"):
        if (one := getattr(before, what)) != (other := getattr(after, what)):
            raise PpgError(f"the runs cannot be compared: one's {what} is {one}, and one's {other}")
    later = {(m.name, m.unit): m for m in after.measures}
    return [Change(m, later.get((m.name, m.unit))) for m in before.measures]


def table(found: list[Change], tolerance: float) -> str:
    body = [
        (
            each.before.name,
            each.before.unit,
            number(each.before.value),
            number(each.after.value) if each.after else "not measured",
            f"{each.ratio - 1:+.0%}" if each.after else "",
            "REGRESSION" if each.is_regression(tolerance) else "",
        )
        for each in found
    ]
    return ppg_command.markdown_table(("Measure", "Unit", "Before", "After", "Change", ""), body)
