"""Fits one linear head to an encoder for one task: first frozen, then with the encoder."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ppg_training.engine import loop
from ppg_training.errors import DataError
from ppg_training.papers.suite.encoder import Encoder
from ppg_training.papers.suite.kinds import KINDS, Kind
from ppg_training.papers.suite.task import Clips, Task

_VALIDATIONS = 5


@dataclass(frozen=True)
class Budget:
    """configs/suite.toml explains each key."""

    seed: int
    batch: int
    probe_steps: int
    probe_learning_rate: float
    tuning_steps: int
    tuning_learning_rate: float
    weight_decay: float

    def __post_init__(self) -> None:
        if min(self.probe_steps, self.tuning_steps) < 1 or self.batch < 2:
            raise ValueError("steps start at 1, and batch at 2")

    def for_quick_run(self) -> "Budget":
        return replace(self, batch=8, probe_steps=2, tuning_steps=2)


class _Features(nn.Module):
    """The encoder's steps, or for a task on whole clips their mean."""

    def __init__(self, network: nn.Module, dense: bool) -> None:
        super().__init__()
        self.network, self._dense = deepcopy(network), dense

    def train(self, mode: bool = True) -> Self:
        """Normalisation keeps the statistics that the probe was fitted under."""
        return super().train(False)

    def forward(self, inputs: Tensor) -> Tensor:
        features: Tensor = self.network(inputs)
        if features.ndim not in (2, 3):
            raise DataError(f"the encoder must give (batch, features, steps), not {features.shape}")
        features = features.reshape(*features.shape[:2], -1)
        return features if self._dense else features.mean(2, keepdim=True)


class _Head(nn.Module):
    """Linear. In a dense task each step gives an output for each of the samples that it spans."""

    def __init__(self, features: Tensor, targets: Tensor, kind: Kind, stride: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(features.mean((0, 2))[:, None])
        deviation = features.std((0, 2))[:, None]
        self.deviation = nn.Buffer(deviation + 0.1 * deviation.mean() + 1e-9)
        self.centre = nn.Buffer(targets.median(0).values if kind.in_units else torch.tensor(0.0))
        self.spread = nn.Buffer(targets.std(0) if kind.in_units else torch.tensor(1.0))
        outputs = kind.outputs or targets.shape[1]
        self.linear = nn.ConvTranspose1d(features.shape[1], outputs, stride, stride)
        nn.init.zeros_(self.linear.weight)

    def forward(self, features: Tensor) -> Tensor:
        outputs: Tensor = self.linear((features - self.mean) / self.deviation)
        return outputs * self.spread[..., None] + self.centre[..., None]


class _Drawn(torch.utils.data.Dataset[tuple[Tensor, Tensor]]):
    def __init__(self, inputs: Tensor, targets: Tensor, budget: Budget) -> None:
        self._inputs, self._targets, self._budget = inputs, targets, budget

    def __getitem__(self, number: int) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng([self._budget.seed, number])
        rows = rng.integers(len(self._inputs), size=self._budget.batch)
        return self._inputs[rows], self._targets[rows]


@torch.no_grad()
def _apply(model: nn.Module, inputs: Tensor) -> Tensor:
    device = loop.accelerator().device
    model.to(device).eval()
    return torch.cat([model(part.to(device)).cpu() for part in torch.split(inputs, 32)])


def _fingerprint(tensors: Iterable[Tensor]) -> str:
    digest = hashlib.sha256()
    for tensor in tensors:
        digest.update(tensor.detach().cpu().float().contiguous().numpy().tobytes())
    return digest.hexdigest()[:16]


class Fitting:
    def __init__(
        self, encoder: Encoder, task: Task, clips: Mapping[str, Clips], budget: Budget, run: Path
    ) -> None:
        self._kind, self._clips, self._budget, self._run = KINDS[task.kind], clips, budget, run
        self._inputs = {name: encoder.inputs(c.samples, c.rate_hz) for name, c in clips.items()}
        self._targets = {n: torch.tensor(np.asarray(c.targets, "f4")) for n, c in clips.items()}
        self._encoder = _Features(encoder.network, self._kind.dense)
        self._features = {name: _apply(self._encoder, x) for name, x in self._inputs.items()}
        length, steps = self._inputs["train"].shape[2], self._features["train"].shape[2]
        stride = encoder.stride or length / steps
        self._span_s = stride * steps / encoder.rate_hz
        torch.manual_seed(budget.seed)
        self._head = _Head(
            self._features["train"],
            self._targets["train"],
            self._kind,
            math.ceil(stride) if self._kind.dense else 1,
        )
        known = encoder.network.state_dict(), self._inputs, self._targets
        self._config = asdict(budget) | {
            "kind": task.kind,
            "encoder_and_data": _fingerprint(t for each in known for t in each.values()),
        }

    def scores(self) -> tuple[float, float]:
        """On the test split: by linear probe, and by fine-tuning from where that ended."""
        budget, tuned = self._budget, nn.Sequential(self._encoder, self._head)
        return (
            self._fit(
                "probe", self._head, self._features, budget.probe_steps, budget.probe_learning_rate
            ),
            self._fit(
                "tuned", tuned, self._inputs, budget.tuning_steps, budget.tuning_learning_rate
            ),
        )

    def _like_targets(self, outputs: Tensor, split: str) -> Tensor:
        """Dense outputs go onto the clip's own samples, with the encoder's steps centred on it."""
        if not self._kind.dense:
            return outputs[..., 0]
        length, count = self._targets[split].shape[2], outputs.shape[2]
        times_s = (np.arange(length) + 0.5 - length / 2) / self._clips[split].rate_hz
        return outputs[
            ..., np.clip((times_s / self._span_s + 0.5) * count, 0, count - 1).astype(int)
        ]

    def _fit(
        self, stage: str, model: nn.Module, inputs: Mapping[str, Tensor], steps: int, rate: float
    ) -> float:
        def measure(split: str) -> float:
            outputs = self._like_targets(_apply(model, inputs[split]), split)
            true = self._targets[split].numpy()
            return self._kind.metric(true, outputs.numpy(), self._clips[split].rate_hz)

        def losses(wrapped: nn.Module, batch: tuple[Tensor, Tensor], _: int) -> loop.Losses:
            outputs, spread = self._like_targets(wrapped(batch[0]), "train"), self._head.spread
            return {"total": self._kind.loss(outputs / (spread + 1e-9), batch[1] / (spread + 1e-9))}

        budget = self._budget
        optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=budget.weight_decay)
        job = loop.Job(
            self._config,
            budget.seed,
            steps,
            model,
            optimiser,
            _Drawn(inputs["train"], self._targets["train"], budget),
            losses,
            torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps + 2),
            validate=lambda _: measure("validation"),
            validate_every=max(steps // _VALIDATIONS, 2),
        )
        for _ in loop.run_job(job, self._run / stage, workers=0):
            pass
        return measure("test")
