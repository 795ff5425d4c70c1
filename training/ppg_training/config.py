"""An experiment, as a TOML file. configs/student.toml explains each key."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from ppg_training.errors import DataError

SHIPPED = Path(__file__).parent / "configs" / "student.toml"


@dataclass(frozen=True)
class Config:
    seed: int
    steps: int
    learning_rate: float
    weight_decay: float
    augmented_share: float
    rhythm_left_out: list[str]
    clip_mix: dict[str, int]
    window_mix: dict[str, int]
    loss_weights: dict[str, float]

    @classmethod
    def read(cls, path: Path) -> "Config":
        try:
            return cls(**tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except (OSError, ValueError, TypeError) as error:
            raise DataError(f"cannot use the config {path}: {error}") from error
