"""The one file in a run's folder that holds its config, its progress and its weights."""

from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from ppg_training.errors import DataError

CHECKPOINT = "checkpoint.pt"


def read_checkpoint(run: Path) -> dict[str, Any]:
    try:
        return dict(torch.load(run / CHECKPOINT, map_location="cpu", weights_only=True))
    except (OSError, RuntimeError, EOFError, UnpicklingError) as error:
        raise DataError(f"{run} holds no readable checkpoint; `ppg-train` makes one") from error


def write_checkpoint(run: Path, state: dict[str, Any]) -> None:
    """A run that is stopped while this writes keeps its last whole checkpoint."""
    torch.save(state, run / "checkpoint.tmp")
    (run / "checkpoint.tmp").replace(run / CHECKPOINT)
