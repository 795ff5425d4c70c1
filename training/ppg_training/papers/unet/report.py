"""The paper's Tables 2 to 5, as the mean and standard deviation over seeds beside its figures."""

from collections.abc import Sequence

import numpy as np

from ppg_app.unet.clips import CLASSES
from ppg_command import markdown_table
from ppg_training.evaluation.results import Measure

_NAMES = {
    "wave": "U-Net, wave alone",
    "clinical": "U-Net and clinical variables",
    "baseline": "U-Net and HRV (the baseline)",
    "unpretrained": "Proposed, with no pretraining",
    "proposed": "Proposed",
    "augmented": "Proposed, with our augmentation",
}
_F1 = [f"{name} F1" for name in CLASSES]
_MASKS = [
    "sample accuracy",
    "Dice",
    "IoU",
    "Dice by abnormal clip",
    "Dice by clip",
    "Dice by batch",
]


def _by_class(metric: str, *values: float) -> dict[str, float]:
    return {f"{name} {metric}": value for name, value in zip(CLASSES, values, strict=True)}


_PAPER = {
    "wave": {"accuracy": 0.8254, "Dice by clip": 0.5532},
    "clinical": {"accuracy": 0.8541, "Dice by clip": 0.5795},
    "baseline": {"accuracy": 0.8627, "sample accuracy": 0.8983, "Dice by clip": 0.5815}
    | _by_class("F1", 0.9452, 0.7940, 0.7778, 0.6000),
    "proposed": {"accuracy": 0.9119, "sample accuracy": 0.9344, "Dice by batch": 0.7167}
    | _by_class("F1", 0.9775, 0.8352, 0.8681, 0.2857)
    | _by_class("precision", 0.9849, 0.7451, 0.9405, 1.0)
    | _by_class("recall", 0.9703, 0.95, 0.8061, 0.1667),
}


def tables(runs: Sequence[Measure]) -> str:
    """From one measure for each variant and seed."""

    ran = {run.name for run in runs}

    def cell(variant: str, metric: str) -> str:
        values = [run.values[metric] for run in runs if run.name == variant]
        if not values:
            return "-"
        ours = f"{np.mean(values):.3f}"
        if len(values) > 1:
            ours += f" ± {np.std(values, ddof=1):.3f}"
        theirs = _PAPER.get(variant, {}).get(metric)
        return ours if theirs is None else f"{ours} ({theirs:.3f})"

    def by_variant(variants: Sequence[str], metrics: Sequence[str]) -> str:
        body = [(_NAMES[v], *(cell(v, metric) for metric in metrics)) for v in variants if v in ran]
        return markdown_table(("Network", *metrics), body)

    main, metrics = ("baseline", "proposed", "augmented"), ("precision", "recall", "F1")
    by_class = [(name, *(cell("proposed", f"{name} {m}") for m in metrics)) for name in CLASSES]
    parts = {
        "Table 2: classes": by_variant(main, ["accuracy", *_F1]),
        "Table 3: the proposed network by class": markdown_table(("Class", *metrics), by_class),
        "Table 4: masks": by_variant(main, _MASKS),
        "Table 5: what each part adds": by_variant(list(_NAMES), ["accuracy", "Dice"]),
    }
    return "\n".join(f"### {title}\n\n{table}\n" for title, table in parts.items())
