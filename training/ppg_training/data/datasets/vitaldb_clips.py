"""Clips of about five beats from operations, with abnormal stretches marked (Huh et al., 2026)."""

import io
import zipfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from ppg_signals.arrays import Floats
from ppg_training.data.datasets import tables

RATE_HZ = 100

_FOLDERS = {
    "train": ("train", "train_normal"),
    "validation": ("valid", "val_normal"),
    "test": ("test",),
}
_LABELS = {0: "normal", 2: "af", 3: "bradycardia", 4: "tachycardia"}
_COLUMNS = {
    "age_years": "age",
    "bmi_kg_m2": "bmi",
    "diabetes": "preop_dm",
    "hypertension": "preop_htn",
    "sodium_mmol_l": "preop_na",
    "potassium_mmol_l": "preop_k",
    "urea_nitrogen_mg_dl": "preop_bun",
    "creatinine_mg_dl": "preop_cr",
    "emergency": "emop",
    "ephedrine_mg": "intraop_eph",
    "phenylephrine_ug": "intraop_phe",
}


class Clip(NamedTuple):
    case: str
    ppg: Floats
    abnormal: Floats
    """1 or 0 for each sample."""
    label: str


def read_all(folder: Path, split: str) -> list[Clip]:
    clips = []
    with zipfile.ZipFile(folder / "PPG_data.zip") as archive:
        for name in map(PurePosixPath, sorted(archive.namelist())):
            if name.parent.name in _FOLDERS[split] and name.suffix in (".npy", ".npz"):
                stored = np.load(io.BytesIO(archive.read(str(name))))
                if name.suffix == ".npy":  # a normal clip is stored with no labels
                    ppg, mask, label = stored, np.zeros(len(stored)), "normal"
                else:
                    ppg, mask = stored["signal"], stored["mask"]
                    label = _LABELS[int(stored["class"].max())]
                case = name.name.split("_")[0]
                clips.append(Clip(case, ppg.astype(float), mask.astype(float), label))
    return clips


def _number(cell: str) -> float:
    """The oldest ages are given as `>89`."""
    return float(cell.lstrip(">").replace(",", ".") or "nan")


def read_cases(folder: Path) -> dict[str, dict[str, float]]:
    """Each case's clinical variables."""
    columns = "caseid", "sex", "opstart", "opend", *_COLUMNS.values()
    return {
        row["caseid"]: {name: _number(row[column]) for name, column in _COLUMNS.items()}
        | {
            "male": {"M": 1, "F": 0}.get(row["sex"].upper(), np.nan),
            "operation_min": (_number(row["opend"]) - _number(row["opstart"])) / 60,
        }
        for _, row in tables.rows(folder / "cases.csv", *columns)
    }
