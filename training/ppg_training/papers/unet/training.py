"""The pretraining and the multi-task training, as jobs for the loop."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR

from ppg_app.unet.clinical import VARIABLES
from ppg_app.unet.clips import CLASSES, HRV_FEATURES
from ppg_training.engine import loop
from ppg_training.models.unet import EMBEDDING, VARIANTS, Network, Proposed
from ppg_training.papers.unet import losses, scores
from ppg_training.papers.unet.data import Batches, Examples


@dataclass(frozen=True)
class Settings:
    """configs/unet.toml explains each."""

    text_encoder: str
    seeds: list[int]
    batch: int
    weight_decay: float
    bfloat16: bool
    focal_gamma: float
    baseline_width: int
    baseline_epochs: int
    baseline_learning_rate: float
    pretraining_epochs: int
    temperature: float
    epochs: int
    frozen_epochs: int
    learning_rate: float

    def for_quick_run(self) -> "Settings":
        fewer = dict.fromkeys(("baseline_epochs", "pretraining_epochs", "frozen_epochs"), 1)
        return replace(self, seeds=[0, 1], baseline_width=8, epochs=2, **fewer)  # type: ignore[arg-type]


_PRETRAINED = "proposed", "augmented"
_BASELINE_WEIGHTS, _PROPOSED_WEIGHTS = (1.8, 0.9), (1.0, 1.0)  # of the two tasks

Progress = Iterator[tuple[int, int]]
"""Steps done, and their total."""


class _Contrast(nn.Module):
    def __init__(self, network: Proposed, texts: Tensor) -> None:
        super().__init__()
        self.encoder, self.text = network.encoder, nn.Linear(texts.shape[1], EMBEDDING)
        self.patient = nn.Sequential(network.clinical_scaler, network.clinical_encoder)
        self.texts = nn.Parameter(texts, requires_grad=False)

    def forward(self, batch: Examples) -> tuple[Tensor, Tensor, Tensor]:
        return self.encoder(batch.wave)[0], self.patient(batch.clinical), self.text(self.texts)


@dataclass(frozen=True)
class Run:
    variant: str
    seed: int
    settings: Settings
    folder: Path

    @property
    def augmented(self) -> bool:
        return self.variant == "augmented"

    def _batches(self, train: Examples) -> Batches:
        return Batches(train, self.settings.batch, self.seed, self.augmented)

    def network(self, train: Examples) -> Network:
        torch.manual_seed(self.seed)
        network = VARIANTS[self.variant](self.settings.baseline_width)
        network.hrv_scaler.fit(train.hrv, [False] * HRV_FEATURES)
        network.clinical_scaler.fit(train.clinical, [bool(v.choices) for v in VARIABLES.values()])
        return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]

    def _job(
        self,
        model: nn.Module,
        batches: Batches,
        epochs: int,
        learning_rate: float,
        step_losses: Callable[[nn.Module, Examples, int], loop.Losses],
        frozen_steps: int = 0,
    ) -> loop.Job:
        """Warms up for an epoch, then follows a cosine. The encoder may be frozen at first."""
        settings, steps = self.settings, epochs * batches.per_epoch
        named = list(model.named_parameters())
        groups = [
            {"params": [p for name, p in named if name.startswith("encoder") == is_encoder]}
            for is_encoder in (False, True)
        ]
        optimiser = torch.optim.AdamW(
            groups, learning_rate, weight_decay=settings.weight_decay, fused=True
        )

        def rate_share(step: int) -> float:
            warm_up = min((step + 1) / batches.per_epoch, 1)
            return warm_up * (1 + math.cos(math.pi * step / steps)) / 2

        return loop.Job(
            asdict(settings) | {"variant": self.variant, "seed": self.seed, "steps": steps},
            self.seed,
            steps,
            model,
            optimiser,
            batches,
            step_losses,
            LambdaLR(
                optimiser,
                [rate_share, lambda step: rate_share(step) if step >= frozen_steps else 0.0],
            ),
            gradient_limit=1.0,
            bfloat16=settings.bfloat16,
        )

    def _pretrain(self, network: Proposed, train: Examples, texts: Tensor) -> Progress:
        settings = self.settings

        def step_losses(model: nn.Module, batch: Examples, step: int) -> loop.Losses:
            waves, patients, states = model(batch)
            own = torch.arange(len(waves), device=waves.device)
            clinical = losses.info_nce(waves, patients, own, settings.temperature)
            state = losses.info_nce(waves, states, batch.label, settings.temperature)
            return {"clinical": clinical, "state": state, "total": clinical + state}

        batches, epochs = self._batches(train), settings.pretraining_epochs
        job = self._job(
            _Contrast(network, texts), batches, epochs, settings.learning_rate, step_losses
        )
        return ((done, job.steps) for done, _ in loop.run_job(job, self.folder / "contrast", 0))

    def _train(self, network: Network, train: Examples, validation: Examples) -> Progress:
        """The network ends as it was after the epoch with the best accuracy plus Dice."""
        settings, batches = self.settings, self._batches(train)
        frozen_steps = 0
        if self.variant in _PRETRAINED:
            frozen_steps = settings.frozen_epochs * batches.per_epoch
        epochs, learning_rate, weights = settings.epochs, settings.learning_rate, _PROPOSED_WEIGHTS
        if isinstance(network, Proposed):
            network.clinical_encoder.requires_grad_(False)
        else:
            epochs, learning_rate = settings.baseline_epochs, settings.baseline_learning_rate
            weights = _BASELINE_WEIGHTS
        class_weights = train.label.bincount(minlength=len(CLASSES)).clamp(min=1) ** -0.5
        class_weights /= class_weights[train.label].mean()

        def step_losses(model: nn.Module, batch: Examples, step: int) -> loop.Losses:
            if isinstance(network, Proposed):
                network.encoder.train(step > frozen_steps)
            clinical = batch.clinical
            if self.augmented:  # another patient's variables cannot give the class away
                clinical = clinical.roll(1, 0)
            classes, mask = model(batch.wave, batch.hrv, clinical)
            focal = losses.focal(
                classes, batch.label, class_weights.to(mask.device), settings.focal_gamma
            )
            overlap = losses.segmentation(mask, batch.mask)
            return {"total": weights[0] * focal + weights[1] * overlap}

        def validate(model: nn.Module) -> float:
            found = scores.measure(model, validation)
            return found["accuracy"] + found["Dice"]

        job = self._job(network, batches, epochs, learning_rate, step_losses, frozen_steps)
        job = replace(job, validate=validate, validate_every=batches.per_epoch)
        return ((done, job.steps) for done, _ in loop.run_job(job, self.folder, 0))

    def steps(
        self, network: Network, train: Examples, validation: Examples, texts: Tensor
    ) -> Progress:
        if isinstance(network, Proposed) and self.variant in _PRETRAINED:
            yield from self._pretrain(network, train, texts)
        yield from self._train(network, train, validation)
