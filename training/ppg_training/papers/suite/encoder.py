"""What the suite scores, and the encoders that need no plug-in."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from ppg_signals.arrays import Floats
from ppg_training.data import waveforms
from ppg_training.models import MODELS, STRIDE
from ppg_training.models.benchmark_runs import load_trained
from ppg_training.papers.suite.task import Signal


def _z_score(samples: Floats) -> Floats:
    return np.asarray((samples - samples.mean()) / samples.std())


@dataclass(frozen=True)
class Encoder:
    network: nn.Module
    """From (batch, 1, time) to (batch, features, steps), or to (batch, features)."""
    signal: Signal = "ppg"
    rate_hz: float = waveforms.RATE_HZ
    prepare: Callable[[Floats], Floats] = _z_score
    """Applied to each clip, once it is at `rate_hz`."""
    stride: float | None = None
    """Samples from one step to the next, if the steps do not span the whole clip evenly."""

    def inputs(self, clips: ArrayLike, rate_hz: float) -> Tensor:
        resampled = (waveforms.resample(clip, rate_hz, self.rate_hz) for clip in np.asarray(clips))
        return torch.from_numpy(np.array([self.prepare(c) for c in resampled], np.float32))[:, None]


def published(name: str, signal: Signal) -> Encoder:
    """The trunk of a benchmark run's network, or of an untrained one with that name."""
    torch.manual_seed(0)
    model = MODELS[name](1) if name in MODELS else load_trained(Path(name)).network
    trunk = model.get_submodule("trunk")
    if signal == "ecg":
        return Encoder(trunk, signal, stride=STRIDE)
    return Encoder(
        trunk, prepare=lambda clip: waveforms.preprocess(clip, waveforms.RATE_HZ), stride=STRIDE
    )
