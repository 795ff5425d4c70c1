"""Stretches of intensive care patients with an arterial line (Kachuee et al., 2015), as WFDB."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ppg_training.data.datasets import bedside
from ppg_training.data.datasets.recording import Recording
from ppg_training.data.references import Events

_PIECE_S = 8  # the publisher joined pieces of this length, and not all were neighbours


def _without_splices(beats: Events) -> Events:
    """An odd interval across a join may be the join's doing, and no premature beat."""
    intervals_s = np.diff(beats.times_s)
    if len(intervals_s) == 0:
        return beats
    across_a_join = np.diff(beats.times_s // _PIECE_S) > 0
    odd = abs(intervals_s / np.median(intervals_s) - 1) > 0.07
    return Events(beats.times_s, beats.trusted & ~(across_a_join & odd))


def read(path: Path) -> list[Recording]:
    (recording,) = bedside.read(path)
    assert recording.heartbeats is not None
    return [replace(recording, heartbeats=_without_splices(recording.heartbeats))]
