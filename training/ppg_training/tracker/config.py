"""The settings of the rate tracker's training. configs/tracker.toml explains each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    seed: int
    steps: int
    learning_rate: float
    weight_decay: float
    bfloat16: bool
    hospitals: list[str]
    wrists: list[str]
    mix: dict[str, int]
