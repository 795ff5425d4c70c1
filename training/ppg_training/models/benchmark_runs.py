"""The network in a run of `ppg-train benchmark`, loaded as a teacher or as an encoder."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ppg_training.data.benchmark_tasks import TASKS, Task
from ppg_training.data.waveforms import RATE_HZ
from ppg_training.engine.checkpoints import read_checkpoint
from ppg_training.errors import DataError
from ppg_training.models import MODELS


class InUnits(nn.Module):
    """Lets a network's outputs start near the targets, and stores that with its weights."""

    def __init__(self, network: nn.Module, targets: np.ndarray) -> None:
        super().__init__()
        self.network = network
        self.centre = nn.Buffer(torch.tensor(np.median(targets, axis=0)))
        self.spread = nn.Buffer(torch.tensor(targets.std(axis=0)))

    def forward(self, samples: Tensor) -> Tensor:
        outputs: Tensor = self.network(samples) * self.spread + self.centre
        return outputs


class Trained(NamedTuple):
    task: Task
    network: nn.Module
    """One of `MODELS`."""
    model: nn.Module
    """The same, giving logits or values in their units."""
    crop: int | None
    """The samples that it reads at once, if not a whole segment's."""


def load_trained(run: Path) -> Trained:
    """The weights that validated best."""
    checkpoint = read_checkpoint(run)
    try:
        task = TASKS[checkpoint["config"]["task"]]
        network = MODELS[checkpoint["config"]["model"]](len(task.outputs))
        model = network
        if task.regression:
            model = InUnits(network, np.ones((1, len(task.outputs)), "f4"))
        model.load_state_dict(checkpoint["best"])
        crop_s = checkpoint["config"]["crop_s"].get(task.name)
    except (KeyError, RuntimeError) as error:
        raise DataError(f"{run} is no run of `ppg-train benchmark`") from error
    return Trained(task, network, model.eval(), crop_s * RATE_HZ if crop_s else None)
