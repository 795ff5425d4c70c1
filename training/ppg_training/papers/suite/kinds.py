"""The kinds of task: what their targets are, how each is learnt and how it is measured."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ppg_signals.arrays import Floats
from ppg_training.papers.suite import metrics


def _binary(targets: Floats) -> bool:
    return bool(np.isin(targets, (0, 1)).all())


@dataclass(frozen=True)
class Kind:
    metric_name: str
    metric: Callable[[Floats, Floats, float], float]
    loss: Callable[[Tensor, Tensor], Tensor]
    """From outputs and targets."""
    targets: str = "0 or 1"
    accepts: Callable[[Floats], bool] = _binary
    dense: bool = False
    """It has outputs for every sample."""
    outputs: int | None = None
    """Where that is not one for each target."""
    in_units: bool = False


def _event_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """An event's neighbours count too, and the few events are weighed up."""
    near = functional.max_pool1d(targets, 3, 1, 1)
    weight = near.mean().clamp(min=1e-3) ** -0.5
    return functional.binary_cross_entropy_with_logits(outputs, near, pos_weight=weight)


def _cox_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """The partial likelihood within the batch."""
    risks, (times, events) = outputs[:, 0], targets.T
    at_risk = torch.where(times[None] >= times[:, None], risks, -torch.inf).logsumexp(1)
    return torch.sum((at_risk - risks) * events) / torch.sum(events).clamp(min=1)


KINDS = {
    "classification": Kind("AUROC", metrics.auroc, functional.binary_cross_entropy_with_logits),
    "choice": Kind(
        "macro F1",
        metrics.macro_f1,
        functional.cross_entropy,
        "a 1 for the clip's class and 0 for each other",
        lambda targets: _binary(targets) and bool((targets.sum(1) == 1).all()),
    ),
    "segmentation": Kind(
        "AUROC", metrics.auroc, functional.binary_cross_entropy_with_logits, dense=True
    ),
    "detection": Kind("F1 within 20 ms", metrics.detection_f1, _event_loss, dense=True),
    "regression": Kind(
        "1 - SMAPE",
        metrics.one_minus_smape,
        functional.l1_loss,
        "numbers",
        lambda _: True,
        in_units=True,
    ),
    "survival": Kind(
        "C-index",
        metrics.concordance,
        _cox_loss,
        "a time, then 1 for an event or 0 if censored",
        lambda targets: targets.shape[1] == 2 and _binary(targets[:, 1]),
        outputs=1,
    ),
}
