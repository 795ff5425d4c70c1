"""An experiment is a TOML file. Those in configs/ explain each key."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from ppg_training.errors import DataError

_FOLDER = Path(__file__).parent.parent / "configs"
STUDENT, TEACHER, DISTIL, TRACKER, FINETUNE = (
    _FOLDER / f"{name}.toml" for name in ("student", "teacher", "distil", "tracker", "finetune")
)
PAPER, SUITE, PRESSURE, UNET = (
    _FOLDER / f"{name}.toml" for name in ("benchmark", "suite", "pressure", "unet")
)


_Kind = TypeVar("_Kind")


def _keys(path: Path) -> dict[str, Any]:
    """`based_on` names a config, beside this one or among the project's, for the keys left out."""
    keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    if (base := keys.pop("based_on", None)) is None:
        return keys
    beside = path.parent / base
    return _keys(beside if beside.exists() and beside != path else _FOLDER / base) | keys


def read(kind: type[_Kind], path: Path) -> _Kind:
    try:
        return kind(**_keys(path))
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise DataError(f"cannot use the config {path}: {error}") from error
