"""The patients in the archive who are most like one, and what their recordings showed."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ppg_app.archive.records import Patient
from ppg_app.archive.store import Archive
from ppg_app.unet.clinical import VARIABLES
from ppg_app.unet.model import UNet
from ppg_signals.arrays import Floats

_MOST_NEIGHBOURS = 5


class Neighbours(NamedTuple):
    cosines: list[float]
    rhythm_shares: dict[str, float]
    """Of the labelled time, with each patient counting alike."""


def _standardised(known: dict[str, float]) -> Floats:
    """The scales are fixed, since scaling by a small archive would set its patients far apart."""
    return np.array([(known.get(n, v.usual) - v.usual) / v.spread for n, v in VARIABLES.items()])


def neighbours(archive: Archive, patient: Patient, unet: UNet | None) -> Neighbours:
    embed = unet.embedding if unet else _standardised
    own, found = embed(patient.variables), []
    for other in archive.patients():
        if other.key == patient.key or not other.variables.keys() & patient.variables.keys():
            continue
        labelled_s: Counter[str] = Counter()
        for recording in archive.recordings(other):
            if recording.origin != "simulated":
                labelled_s.update(recording.rhythms_s)
        if not labelled_s:
            continue
        theirs = embed(other.variables)
        if (product := own @ theirs) > 0:
            found.append((product / np.linalg.norm(own) / np.linalg.norm(theirs), labelled_s))
    nearest = sorted(found, key=lambda pair: -pair[0])[:_MOST_NEIGHBOURS]
    shares: dict[str, float] = defaultdict(float)
    for _, labelled_s in nearest:
        for rhythm, time_s in labelled_s.items():
            shares[rhythm] += time_s / labelled_s.total() / len(nearest)
    return Neighbours([float(cosine) for cosine, _ in nearest], dict(shares))
