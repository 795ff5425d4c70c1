"""Compiles the Python that runs every second with mypyc. The same source also runs as it is.

CMake calls this for a wheel, with the package's folder and a scratch folder.
"""

import os
import shutil
import sys
from pathlib import Path

from mypyc.build import mypycify
from setuptools import setup

package, scratch = map(Path, sys.argv[1:])
shutil.rmtree(scratch, ignore_errors=True)
shutil.copytree(package, scratch / "ppg_sdk")
os.chdir(scratch)

# What users may subclass, copy or pickle, such as Stream and Reading, stays ordinary Python.
modules = [
    *sorted(Path("ppg_sdk/decisions").glob("[!_]*.py")),
    *sorted(Path("ppg_sdk").glob("*network.py")),
    *(f"ppg_sdk/alarms/{name}.py" for name in ("limits", "oxygen", "pause", "rate", "signal")),
]
options = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
extensions = mypycify(
    [*options, *map(str, modules)], opt_level="2", debug_level="0", group_name="ppg_sdk._decisions"
)
setup(ext_modules=extensions, packages=[], script_args=["--quiet", "build_ext", "--build-lib=lib"])
