"""The suite's metrics, each from 0 to 1. They take targets, outputs and the clips' rate."""

import math
from bisect import bisect_left, bisect_right, insort
from itertools import groupby

import numpy as np
from scipy.signal import find_peaks
from sklearn.metrics import f1_score, roc_auc_score

from ppg_signals.arrays import Floats
from ppg_training.data.references import count_matches

TOLERANCE_S = 0.02
_CLOSEST_EVENTS_S = 0.2


def auroc(targets: Floats, outputs: Floats, rate_hz: float) -> float:
    """The mean over the outputs that have both answers. Dense outputs count every sample."""
    pairs = zip(targets.swapaxes(0, 1), outputs.swapaxes(0, 1), strict=True)
    scores = [roc_auc_score(true.ravel(), given.ravel()) for true, given in pairs if np.ptp(true)]
    return float(np.mean(scores)) if scores else math.nan


def macro_f1(targets: Floats, outputs: Floats, rate_hz: float) -> float:
    true = targets.argmax(1)
    return float(f1_score(true, outputs.argmax(1), labels=np.unique(true), average="macro"))


def detection_f1(targets: Floats, outputs: Floats, rate_hz: float) -> float:
    """An event is a peak of the logits above 0."""
    matches = events = 0
    length = targets.shape[2]
    for true, logits in zip(targets.reshape(-1, length), outputs.reshape(-1, length), strict=True):
        found = find_peaks(logits, height=0, distance=max(_CLOSEST_EVENTS_S * rate_hz, 1))[0]
        places = np.flatnonzero(true)
        matches += count_matches(found.astype(float), places.astype(float), TOLERANCE_S * rate_hz)
        events += len(found) + len(places)
    return 2 * matches / events if events else math.nan


def one_minus_smape(targets: Floats, outputs: Floats, rate_hz: float) -> float:
    """SMAPE in the form that runs from 0 to 1: the error over the sum of the magnitudes."""
    sizes = np.maximum(abs(targets) + abs(outputs), 1e-30)
    return 1 - float((abs(outputs - targets) / sizes).mean())


def concordance(targets: Floats, outputs: Floats, rate_hz: float) -> float:
    """Harrell's C: how often an event had a higher risk than someone who was followed for longer.

    Someone censored at an event's own time counts as followed for longer.
    """
    rows = sorted(
        (-time, event, risk) for (time, event), (risk,) in zip(targets, outputs, strict=True)
    )
    later: list[float] = []
    ranked = pairs = 0.0
    for (_, event), group in groupby(rows, lambda row: row[:2]):
        risks = [row[2] for row in group]
        if event:
            ranked += sum(bisect_left(later, r) + bisect_right(later, r) for r in risks) / 2
            pairs += len(risks) * len(later)
        for risk in risks:
            insort(later, risk)
    return ranked / pairs if pairs else math.nan
