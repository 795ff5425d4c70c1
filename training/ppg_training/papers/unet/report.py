"""The paper's Tables 2 to 5, as the mean and standard deviation over seeds beside its figures."""

from collections.abc import Mapping, Sequence

import numpy as np

from ppg_app.unet.clips import CLASSES
from ppg_command import markdown_table

Scores = Mapping[str, Sequence[Mapping[str, float]]]
"""By variant, for each seed."""

_NAMES = {
    "wave": "U-Net, wave alone",
    "clinical": "U-Net and clinical variables",
    "baseline": "U-Net and HRV (the baseline)",
    "unpretrained": "Proposed, with no pretraining",
    "proposed": "Proposed",
    "augmented": "Proposed, with our augmentation",
}
_F1 = [f"{name} F1" for name in CLASSES]
_MASKS = ["sample accuracy", "Dice", "IoU"]


def _by_class(measure: str, *values: float) -> dict[str, float]:
    return {f"{name} {measure}": value for name, value in zip(CLASSES, values, strict=True)}


_PAPER = {
    "wave": {"accuracy": 0.8254, "Dice": 0.5532},
    "clinical": {"accuracy": 0.8541, "Dice": 0.5795},
    "baseline": {"accuracy": 0.8627, "sample accuracy": 0.8983, "Dice": 0.5815, "IoU": 0.4213}
    | _by_class("F1", 0.9452, 0.7940, 0.7778, 0.6000),
    "proposed": {"accuracy": 0.9119, "sample accuracy": 0.9344, "Dice": 0.7167, "IoU": 0.5902}
    | _by_class("F1", 0.9775, 0.8352, 0.8681, 0.2857)
    | _by_class("precision", 0.9849, 0.7451, 0.9405, 1.0)
    | _by_class("recall", 0.9703, 0.95, 0.8061, 0.1667),
}


def tables(scores: Scores) -> str:
    def cell(variant: str, measure: str) -> str:
        values = [each[measure] for each in scores[variant]]
        ours = f"{np.mean(values):.3f}" + (f" ± {np.std(values, ddof=1):.3f}" if values[1:] else "")
        theirs = _PAPER.get(variant, {}).get(measure)
        return ours if theirs is None else f"{ours} ({theirs:.3f})"

    def by_variant(variants: Sequence[str], measures: Sequence[str]) -> str:
        body = [(_NAMES[v], *(cell(v, measure) for measure in measures)) for v in variants]
        return markdown_table(("Network", *measures), body)

    chief, measures = ("baseline", "proposed", "augmented"), ("precision", "recall", "F1")
    by_class = [(name, *(cell("proposed", f"{name} {m}") for m in measures)) for name in CLASSES]
    parts = {
        "Table 2: classes": by_variant(chief, ["accuracy", *_F1]),
        "Table 3: the proposed network by class": markdown_table(("Class", *measures), by_class),
        "Table 4: masks": by_variant(chief, [*_MASKS, "Dice by abnormal clip"]),
        "Table 5: what each part adds": by_variant(list(_NAMES), ["accuracy", "Dice"]),
    }
    return "\n".join(f"### {title}\n\n{table}\n" for title, table in parts.items())
