"""The networks in the runs of `ppg-train student`, `teacher` and `distil`."""

from pathlib import Path

from ppg_training.engine.checkpoints import read_checkpoint
from ppg_training.errors import DataError
from ppg_training.models.student import Student
from ppg_training.models.teacher import Teacher
from ppg_training.student.config import Config

NETWORKS: dict[str, type[Student | Teacher]] = {"student": Student, "teacher": Teacher}


def load_network(run: Path) -> tuple[Student | Teacher, Config]:
    checkpoint = read_checkpoint(run)
    try:
        config = Config(**checkpoint["config"])
        network = NETWORKS[config.network](len(config.classes))
        network.load_state_dict(checkpoint["model"])
    except (KeyError, RuntimeError, TypeError) as error:
        raise DataError(f"{run} is no run of this release's `ppg-train`") from error
    if checkpoint["done"] < config.steps:
        raise DataError(f"{run} is not finished: run its command again")
    return network.eval(), config


def holds_student(run: Path) -> bool:
    return bool(read_checkpoint(run).get("config", {}).get("network") == "student")


def load_student(run: Path) -> tuple[Student, Config]:
    network, config = load_network(run)
    if not isinstance(network, Student):
        raise DataError(f"{run} holds a teacher, and only a student can be exported")
    return network, config
