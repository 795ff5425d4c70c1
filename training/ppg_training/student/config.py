"""The settings of a student's or a teacher's training. configs/student.toml explains each."""

from dataclasses import dataclass, field
from typing import Literal

from ppg_training.data.rhythms import RHYTHMS


@dataclass(frozen=True)
class Config:
    network: Literal["student", "teacher"]
    seed: int
    steps: int
    learning_rate: float
    weight_decay: float
    bfloat16: bool
    augmented_share: float
    rhythm_left_out: list[str]
    clip_mix: dict[str, int]
    window_mix: dict[str, int]
    loss_weights: dict[str, float]
    uses_of_a_batch: int = 1
    validation_trains: list[str] = field(default_factory=list)
    held_out: list[str] = field(default_factory=list)
    """Records of those sets that do not train. Cross-validation sets this."""
    classes: list[str] = field(default_factory=lambda: list(RHYTHMS))
    teachers: list[str] = field(default_factory=list)
    """Their checksums. Distillation sets this and the classes."""
