import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from ppg_signals.simulator import rhythms
from ppg_signals.simulator.breathing import Breathing

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SLOWEST_FIRST = "test_install", "test_accuracy_tables", "test_bench", "test_training", "test_live"


def pytest_collection_modifyitems(items):
    """Workers take whole files in this order, so none is left with a long one at the end."""
    order = {name: place for place, name in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: order.get(item.path.stem, len(order)))


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("PPG_DATA"):
        pytest.skip("needs the public recordings: set PPG_DATA (see docs/recordings.md)")
    return Path(os.environ["PPG_DATA"]).resolve()


@pytest.fixture(scope="session")
def programs():
    """The folder that holds this environment's commands."""
    return Path(sys.executable).parent


@pytest.fixture(scope="session")
def command(programs):
    """Runs an installed command, and checks its exit status."""

    def run(name, *arguments, status=0, **options):
        done = subprocess.run(
            [programs / name, *map(str, arguments)], capture_output=True, text=True, **options
        )
        assert done.returncode == status, done.stdout + done.stderr
        if status == 2:
            assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def tiny_training():
    """A corpus and a config that need no recordings."""
    from ppg_training.engine.config import STUDENT, read
    from ppg_training.student.config import Config
    from ppg_training.student.examples.batches import Corpus

    rng = np.random.default_rng(0)
    sequences = {
        "sinus": [rhythms.sinus(90, 70, Breathing(90, 15, rng), rng)],
        "af": [rhythms.fibrillation(90, 90, rng)],
        "other": [rhythms.fibrillation(90, 150, rng, spread=0.01)],
    }
    mix = {"simulated": 4, "no_pulse": 1}
    config = replace(read(Config, STUDENT), steps=40, clip_mix=mix, window_mix=mix, bfloat16=False)
    return Corpus({}, sequences), config


@pytest.fixture
def start(programs):
    """Starts commands in the background, and kills whatever is left of them afterwards."""
    processes = []

    def run(name, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        processes.append(subprocess.Popen([programs / name, *map(str, arguments)], **options))
        return processes[-1]

    yield run
    for process in processes:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def needs():
    """Skips a test for want of a program."""

    def check(*names):
        if missing := [name for name in names if not shutil.which(name)]:
            pytest.skip(f"needs {', '.join(missing)}, which .ci/run installs")

    return check
