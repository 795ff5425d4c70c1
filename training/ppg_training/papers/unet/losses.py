"""Focal, BCE and Dice for the two tasks, and InfoNCE for the pretraining."""

import torch
from torch import Tensor
from torch.nn import functional


def focal(logits: Tensor, labels: Tensor, weights: Tensor, gamma: float) -> Tensor:
    cross_entropy = functional.cross_entropy(logits, labels, reduction="none")
    return Tensor.mean(weights[labels] * (1 - torch.exp(-cross_entropy)) ** gamma * cross_entropy)


def segmentation(logits: Tensor, masks: Tensor) -> Tensor:
    """Dice is pooled over the batch, since a normal clip has nothing to overlap."""
    probabilities = logits.sigmoid()
    dice = (2 * (probabilities * masks).sum() + 1) / (probabilities.sum() + masks.sum() + 1)
    return Tensor.mean(functional.binary_cross_entropy_with_logits(logits, masks) + 1 - dice) / 2


def info_nce(
    queries: Tensor, keys: Tensor, matches: Tensor, temperature: float, spared: Tensor | None = None
) -> Tensor:
    """`spared` marks, for each query, the keys that are no negatives of it."""
    cosines = functional.normalize(queries.float()) @ functional.normalize(keys.float()).T
    logits = cosines.float() / temperature
    if spared is not None:
        logits = logits.masked_fill(spared, -torch.inf)
    return functional.cross_entropy(logits, matches)
