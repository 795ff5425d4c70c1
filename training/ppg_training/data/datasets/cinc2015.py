"""Intensive care records that end in a monitor's alarm, at 300 s (Clifford et al., 2015)."""

from dataclasses import replace
from pathlib import Path

from ppg_training.data.datasets import bedside
from ppg_training.data.datasets.recording import Recording
from ppg_training.data.datasets.wfdb_record import WfdbRecord


def read(path: Path) -> list[Recording]:
    (recording,) = bedside.read(path)
    kind, _, verdict = WfdbRecord(path).comments.strip().partition(" ")
    return [replace(recording, true_alarm=kind if "True" in verdict else "")]
