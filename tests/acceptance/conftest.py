"""What a bundle's weights must do before it ships. PPG_MODEL names another bundle's folder."""

import os
from pathlib import Path

import pytest

from ppg_sdk import bundle


@pytest.fixture(autouse=True)
def _candidate(monkeypatch):
    if folder := os.environ.get("PPG_MODEL"):
        monkeypatch.setattr(bundle, "SHIPPED", Path(folder))
