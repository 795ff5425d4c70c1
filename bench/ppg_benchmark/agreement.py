"""Checks that an emulated processor finds the same beats as this machine."""

from collections.abc import Sequence

import numpy as np

from ppg_benchmark.results import single
from ppg_sdk import PpgError
from ppg_training.evaluation.results import Measure

_MOST_APART_MS = 1.0


def beats(theirs_s: Sequence[float], ours_s: Sequence[float], label: str) -> Measure:
    if len(theirs_s) != len(ours_s) or not len(ours_s):
        raise PpgError(f"{label} found {len(theirs_s)} beats, and this machine {len(ours_s)}")
    apart_ms = 1000 * float(abs(np.subtract(theirs_s, ours_s)).max())
    if apart_ms > _MOST_APART_MS:
        raise PpgError(f"{label} found a beat {apart_ms:.1f} ms from where this machine does")
    name = f"Furthest beat from the host's, {label}"
    return single(name, apart_ms, "ms", "neither", f"of {len(ours_s)}")
