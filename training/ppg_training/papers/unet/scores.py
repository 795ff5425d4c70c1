"""The paper's measures."""

import torch
from sklearn.metrics import precision_recall_fscore_support
from torch import Tensor, nn

from ppg_app.unet.clips import CLASSES
from ppg_training.papers.unet.data import Examples

_BATCH, _PAPERS_BATCH = 64, 32


def _dice_by_batch(found: Tensor, true: Tensor) -> Tensor:
    batches = zip(torch.split(found, _PAPERS_BATCH), torch.split(true, _PAPERS_BATCH), strict=True)
    return (
        torch.stack([2 * (a & b).sum() / (a.sum() + b.sum()) for a, b in batches])
        .nan_to_num(1)
        .mean()
    )


def of(guesses: Tensor, found: Tensor, examples: Examples) -> dict[str, float]:
    """From a class and a mask for each clip. Dice and IoU pool every sample of every clip."""
    true = examples.mask > 0.5
    both, either = (found & true).sum(1), (found | true).sum(1)
    scores = {
        "accuracy": (guesses == examples.label).float().mean(),
        "sample accuracy": (found == true).float().mean(),
        "Dice": 2 * both.sum() / (both + either).sum(),
        "IoU": both.sum() / either.sum(),
        "Dice by abnormal clip": (2 * both / (both + either))[true.any(1)].mean(),
        # The paper's own two, for its baseline and for its proposed network.
        "Dice by clip": (2 * both / (both + either)).nan_to_num(1).mean(),
        "Dice by batch": _dice_by_batch(found & (guesses != 0)[:, None], true),
    }
    by_class = precision_recall_fscore_support(
        examples.label, guesses, labels=range(len(CLASSES)), zero_division=0
    )
    for measure, values in zip(("precision", "recall", "F1"), by_class, strict=False):
        scores |= {f"{name} {measure}": value for name, value in zip(CLASSES, values, strict=True)}
    return {name: float(value) for name, value in scores.items()}


@torch.no_grad()
def measure(network: nn.Module, examples: Examples) -> dict[str, float]:
    device = next(network.parameters()).device
    pieces = zip(
        *(torch.split(column.to(device), _BATCH) for column in examples.inputs), strict=True
    )
    outputs = [network(*inputs) for inputs in pieces]
    classes, masks = (torch.cat(each).cpu() for each in zip(*outputs, strict=True))
    return of(classes.argmax(1), masks > 0, examples)
