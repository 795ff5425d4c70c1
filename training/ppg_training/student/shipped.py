"""The shipped student's float weights, from which it can be trained on."""

from dataclasses import asdict
from pathlib import Path

from safetensors.torch import load_file, save_file

from ppg_training.engine.checkpoints import write_checkpoint
from ppg_training.engine.config import DISTIL, read
from ppg_training.models.student import Student
from ppg_training.student.config import Config

WEIGHTS = Path(__file__).parent.parent / "models" / "student.safetensors"


def write_weights(student: Student, file: Path) -> None:
    weights = {name: tensor.contiguous() for name, tensor in student.state_dict().items()}
    save_file(weights, file, metadata={"format_version": "1"})


def as_run(folder: Path) -> Path:
    """Makes that folder a finished run, which can teach and be started from."""
    config = read(Config, DISTIL)
    folder.mkdir(parents=True, exist_ok=True)
    state = {"config": asdict(config), "done": config.steps, "model": load_file(WEIGHTS)}
    write_checkpoint(folder, state)
    return folder
