"""MIMIC PERform AF: intensive care patients with and without AF (Charlton et al., 2022)."""

from pathlib import Path

from ppg_training.data.datasets import bedside
from ppg_training.data.datasets.recording import Recording


def read(path: Path) -> list[Recording]:
    return bedside.read(path, ("sinus", "pac", "pvc") if "non_af" in path.name else ("af",))
