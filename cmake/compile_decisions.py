"""Compiles with mypyc the Python that runs for every second or sample. It also runs as source.

CMake calls this for a wheel, with the repository and a scratch folder.
"""

import os
import shutil
import sys
from pathlib import Path

from mypyc.build import mypycify
from setuptools import setup

repository, scratch = map(Path, sys.argv[1:])
shutil.rmtree(scratch, ignore_errors=True)
shutil.copytree(repository / "sdk" / "ppg_sdk", scratch / "ppg_sdk")
shutil.copytree(repository / "firmware_bridge" / "ppg_bridge", scratch / "ppg_bridge")
os.chdir(scratch)


def files(*patterns: str) -> list[str]:
    return [str(file) for pattern in patterns for file in sorted(Path().glob(pattern))]


# What users may subclass, copy or pickle, such as Stream and Reading, stays ordinary Python.
decisions = files(
    "ppg_sdk/decisions/[!_]*.py",
    "ppg_sdk/*network.py",
    *(f"ppg_sdk/alarms/{name}.py" for name in ("limits", "oxygen", "pause", "rate", "signal")),
)
decoding = files(
    *(f"ppg_bridge/decoders/{name}.py" for name in ("sample", "marked", "fields", "text")),
    *(f"ppg_bridge/decoders/{name}.py" for name in ("framed", "nonin", "contec*", "berrymed")),
    *(f"ppg_bridge/session/{name}.py" for name in ("channel", "pacing", "repair")),
)
options = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
extensions = mypycify(
    [*options, *decisions, *decoding],
    opt_level="2",
    debug_level="0",
    separate=[(decisions, "ppg_sdk._decisions"), (decoding, "ppg_bridge._decoding")],
)
setup(ext_modules=extensions, packages=[], script_args=["--quiet", "build_ext", "--build-lib=lib"])
