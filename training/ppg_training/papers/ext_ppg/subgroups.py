"""The groups of patients that results are broken down by."""

import numpy as np

from ppg_signals.arrays import Flags

SEXES = "", "F", "M"
ETHNICITIES = "", "White", "Black", "Asian", "Hispanic", "Other"


def ethnicity_group(recorded: str) -> str:
    """From MIMIC-III's labels, or from the groups' own names."""
    label = recorded.strip().capitalize()
    if label in ("Portuguese", "Middle eastern"):
        return "White"
    if not label:
        return ""
    return next((group for group in ETHNICITIES[1:] if label.startswith(group)), "Other")


def _pressure(systolic: np.ndarray, diastolic: np.ndarray) -> dict[str, Flags]:
    """Where the two pressures disagree, hypertension of either comes before hypotension."""
    rules = {
        "Stage 2 hypertension": (systolic >= 140) | (diastolic >= 90),
        "Stage 1 hypertension": (systolic >= 130) | (diastolic >= 80),
        "Hypotension": (systolic < 90) | (diastolic < 60),
        "Elevated": systolic >= 120,
        "Normal": np.isfinite(systolic + diastolic),
    }
    first = np.select(list(rules.values()), list(rules), "")
    order = "Hypotension", "Normal", "Elevated", "Stage 1 hypertension", "Stage 2 hypertension"
    return {name: first == name for name in order}


def subgroups(labels: np.ndarray) -> dict[str, dict[str, Flags]]:
    rate, bmi = labels["heart_rate_bpm"], labels["bmi"]
    return {
        "Blood pressure": _pressure(labels["systolic_mmhg"], labels["diastolic_mmhg"]),
        "Heart rate": {
            "Bradycardia": rate < 60,
            "Normal": (rate >= 60) & (rate <= 100),
            "Tachycardia": rate > 100,
        },
        "Sex": {
            "Female": labels["sex"] == SEXES.index("F"),
            "Male": labels["sex"] == SEXES.index("M"),
        },
        "BMI": {
            "Underweight": bmi < 18.5,
            "Normal": (bmi >= 18.5) & (bmi < 25),
            "Overweight": (bmi >= 25) & (bmi < 30),
            "Obese": bmi >= 30,
        },
        "Ethnicity": {
            name: labels["ethnicity"] == ETHNICITIES.index(name) for name in ETHNICITIES[1:]
        },
    }
