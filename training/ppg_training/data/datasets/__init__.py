"""The recordings, by dataset and split. A patient is in one split only."""

import csv
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Literal

from ppg_training.data.datasets import (
    bidmc,
    capnobase,
    cinc2015,
    labelled,
    liu2022,
    marsh,
    mimic_perform_af,
    spc2015,
    uci,
    vitaldb,
)
from ppg_training.data.datasets.recording import Recording
from ppg_training.errors import DataError

__all__ = ["READERS", "SPLITS", "Recording", "Split", "assignments", "load"]

Split = Literal["train", "validation", "test"]
SPLITS = "train", "validation", "test"

READERS: dict[str, Callable[[Path], list[Recording]]] = {
    "bami": labelled.read,
    "bidmc": bidmc.read,
    "camera": labelled.read,
    "capnobase": capnobase.read,
    "cinc2015": cinc2015.read,
    "galaxy": labelled.read,
    "liu2022": liu2022.read,
    "marsh": marsh.read,
    "mimic_perform_af": mimic_perform_af.read,
    "outpatients": labelled.read,
    "spc2015": spc2015.read,
    "uci": uci.read,
    "vitaldb": vitaldb.read,
    "wrist_exercise": labelled.read,
}


def assignments() -> list[dict[str, str]]:
    """Rows of dataset, record, subject and split."""
    return list(csv.DictReader((files(__name__) / "splits.csv").read_text().splitlines()))


def load(data: Path, dataset: str, split: Split) -> list[Recording]:
    """Read one split of a dataset from its folder under `data`."""
    recordings = []
    for row in assignments():
        if (row["dataset"], row["split"]) == (dataset, split):
            try:
                recordings += READERS[dataset](data / dataset / row["record"])
            except OSError as error:
                raise DataError(f"cannot read {dataset} record {row['record']}: {error}") from error
    return recordings
