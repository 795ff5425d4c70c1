"""The thirteen clinical variables that go with a recording. Any may be unknown."""

import math
from collections.abc import Mapping
from typing import NamedTuple


class Variable(NamedTuple):
    label: str
    usual: float
    spread: float
    """With `usual`, a round figure for adults in hospital, which puts all on one scale."""
    low: float = 0
    high: float = 1
    choices: tuple[str, str] | None = None
    """What 0 and 1 mean, if it has only those."""


_NO_YES = "no", "yes"

VARIABLES = {
    "age_years": Variable("Age, years", 58, 15, 0, 120),
    "male": Variable("Sex", 0.5, 0.5, choices=("female", "male")),
    "bmi_kg_m2": Variable("Body mass index", 25, 4, 8, 100),
    "diabetes": Variable("Diabetes", 0.15, 0.35, choices=_NO_YES),
    "hypertension": Variable("Hypertension", 0.3, 0.45, choices=_NO_YES),
    "sodium_mmol_l": Variable("Sodium, mmol/L", 140, 3, 100, 190),
    "potassium_mmol_l": Variable("Potassium, mmol/L", 4.2, 0.4, 1, 10),
    "urea_nitrogen_mg_dl": Variable("Urea nitrogen, mg/dL", 15, 8, 0, 300),
    "creatinine_mg_dl": Variable("Creatinine, mg/dL", 0.9, 0.5, 0, 30),
    "operation_min": Variable("Length of operation, min", 140, 100, 0, 2880),
    "emergency": Variable("Emergency operation", 0.1, 0.3, choices=_NO_YES),
    "ephedrine_mg": Variable("Ephedrine given, mg", 8, 12, 0, 500),
    "phenylephrine_ug": Variable("Phenylephrine given, mcg", 40, 200, 0, 100_000),
}


def as_row(values: Mapping[str, float]) -> list[float]:
    return [values.get(name, math.nan) for name in VARIABLES]
