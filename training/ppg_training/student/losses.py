"""The student's losses. Each is a mean over the examples that have its label."""

import torch
from torch import Tensor
from torch.nn import functional

from ppg_sdk import frontend
from ppg_sdk.network import PRESSURES
from ppg_training.models.student import Outputs
from ppg_training.student.examples.clean_segment import NO_BREATHING

_TEMPERATURE = 2
_BREATH_RATES_BPM = frontend.MIN_BREATH_BPM + torch.arange(frontend.BREATH_BINS)


def _known(outputs: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    known = targets.isfinite()
    return outputs[known], targets[known]


def rhythm(logits: Tensor, allowed: Tensor) -> Tensor:
    """The label may allow several classes: what counts is the probability of them together."""
    labelled = allowed.any(1)
    log_probabilities = logits[labelled].log_softmax(1)
    inside = log_probabilities.masked_fill(allowed[labelled] == 0, -torch.inf).logsumexp(1)
    # Label smoothing keeps the logits small enough for int8.
    return -0.98 * inside - 0.02 * log_probabilities.mean(1)


def log_odds(logits: Tensor, sets: Tensor) -> Tensor:
    """The log-odds of each set of classes, from softmax logits. `sets` is (sets, classes)."""
    inside, outside = (
        logits.unsqueeze(-2).masked_fill(left_out, -torch.inf).logsumexp(-1)
        for left_out in (~sets, sets)
    )
    return inside - outside


def soft(path_logits: Tensor, sets: Tensor, taught: Tensor) -> Tensor:
    """The distillation loss. The log-odds are softened, so that unlikely classes teach too."""
    targets = (taught[:, None] / _TEMPERATURE).sigmoid().expand(-1, path_logits.shape[1], -1)
    each = functional.binary_cross_entropy_with_logits(
        log_odds(path_logits, sets) / _TEMPERATURE, targets, reduction="none"
    )
    return _TEMPERATURE**2 * each.sum(2).mean(1)


def _breathing(logits: Tensor, rates_bpm: Tensor) -> Tensor:
    logits, rates_bpm = _known(logits, rates_bpm)
    distance = (_BREATH_RATES_BPM.to(logits.device) - rates_bpm[:, None]) / 0.7
    # With no breathing, no rate is likelier than another, so none is given.
    distance = distance * (rates_bpm != NO_BREATHING)[:, None]
    return functional.cross_entropy(logits, (-0.5 * distance**2).softmax(1), reduction="none")


def example_losses(outputs: Outputs, targets: list[Tensor]) -> dict[str, Tensor]:
    """For each task, the loss of every label that is present.

    The names are the keys of a config's `loss_weights`, where `judgements` is the quality head's.
    """
    quality, pressures, rhythms, breaths_bpm = targets
    values = outputs.estimates[:, : len(PRESSURES)]
    return {
        "judgements": functional.binary_cross_entropy_with_logits(
            *_known(outputs.quality[..., :2], quality[..., :2]), reduction="none"
        ),
        "lost_beats": functional.poisson_nll_loss(
            *_known(outputs.quality[..., 2], quality[..., 2]), reduction="none"
        ),
        "reshaped": functional.binary_cross_entropy_with_logits(
            *_known(outputs.quality[..., 3], quality[..., 3]), reduction="none"
        ),
        "rhythm": torch.cat([rhythm(logits, rhythms) for logits in outputs.path_logits.unbind(1)]),
        "pressure": functional.smooth_l1_loss(
            *_known(values, pressures), reduction="none", beta=0.3
        ),
        "breathing": _breathing(outputs.breathing, breaths_bpm),
    }


def mean_losses(groups: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    joined = {task: torch.cat([group[task] for group in groups]) for task in groups[0]}
    return {task: losses.sum() / max(len(losses), 1) for task, losses in joined.items()}
