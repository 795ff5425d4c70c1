"""The six tasks of the MIMIC-III-Ext-PPG benchmark, and how each reads a segment's labels."""

from dataclasses import dataclass

import numpy as np

from ppg_signals.arrays import Floats
from ppg_training.data.rhythms import THIRTEEN

_OTHER = "WAPACE", "JTACH", "OTHER", "PATACH", "VFIB", "ASYS", "IDIOV"
_BLOCKS = "1AVB", "LBBB", "RBBB", "2AVBM1", "3AVB", "2AVBM2"  # they can accompany any rhythm

RHYTHM_NAMES = ("", *THIRTEEN, *_OTHER, *_BLOCKS)
"""A segment stores its rhythm as a place in this; the first means that it has no label."""


@dataclass(frozen=True)
class Task:
    name: str
    outputs: dict[str, tuple[str, ...]]
    """For each output, the rhythms that set it, or the one field that it estimates."""
    regression: bool = False

    def targets(self, labels: np.ndarray) -> Floats:
        """A row for each segment, with NaN where the task leaves it out."""
        if self.regression:
            return np.stack([labels[field] for (field,) in self.outputs.values()], 1).astype(float)
        table = np.array(
            [[n in names for names in self.outputs.values()] for n in RHYTHM_NAMES], float
        )
        table[[name in ("", *_BLOCKS) for name in RHYTHM_NAMES]] = np.nan
        return np.asarray(table[labels["rhythm"]])


TASKS = {
    task.name: task
    for task in (
        Task("AF", {"AF": ("AF",), "AFLT": ("AFLT",)}),
        Task("SAA", {"SINUS": ("SR", "STACH", "SBRAD", "SARRH"), "AF+AFLT": ("AF", "AFLT")}),
        Task("ARRH", {name: (name,) for name in THIRTEEN}),
        Task("heart_rate", {"Heart rate": ("heart_rate_bpm",)}, regression=True),
        Task("respiratory_rate", {"Respiratory rate": ("respiratory_rate_bpm",)}, regression=True),
        Task(
            "pressure",
            {"Systolic": ("systolic_mmhg",), "Diastolic": ("diastolic_mmhg",)},
            regression=True,
        ),
    )
}
