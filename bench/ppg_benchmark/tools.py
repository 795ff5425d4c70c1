"""Finds and runs other programs, such as compilers and emulators."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from ppg_sdk import PpgError, frontend

C_SOURCES = frontend.C_SOURCES

_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def _search_path() -> str:
    return os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])


def require(packages: Mapping[str, str]) -> None:
    """Fails unless every program is there. `packages` gives the Debian packages of each."""
    missing = [name for name in packages if not shutil.which(name, path=_search_path())]
    if missing:
        wanted = " ".join(dict.fromkeys(packages[name] for name in missing))
        raise PpgError(f"this needs {', '.join(missing)}: run sudo apt install {wanted}")


def output(
    *arguments: object,
    given: bytes = b"",
    timeout_s: float | None = None,
    **variables: str,
) -> bytes:
    try:
        done = subprocess.run(
            list(map(str, arguments)),
            input=given,
            env=os.environ | _ONE_THREAD | {"PATH": _search_path()} | variables,
            capture_output=True,
            timeout=timeout_s,
        )
    except subprocess.TimeoutExpired as error:
        raise PpgError(f"{arguments[0]} did not finish in {timeout_s} s") from error
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()[-400:]
        raise PpgError(f"{Path(str(arguments[0])).name} failed: {said}")
    return done.stdout


def version(program: str) -> str:
    """The first dotted number in its banner, outside any brackets."""
    banner = re.sub(r"\(.*?\)", "", output(program, "--version").decode())
    found = re.search(r"\d+(?:\.\d+)+", banner)
    return found[0] if found else "unknown"
