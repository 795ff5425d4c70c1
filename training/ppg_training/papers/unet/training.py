"""The pretraining and the multi-task training, as jobs for the loop."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR

from ppg_app.unet.clinical import VARIABLES
from ppg_app.unet.clips import CLASSES, HRV_FEATURES
from ppg_training.engine import loop
from ppg_training.models.unet import EMBEDDING, Network, Proposed, build
from ppg_training.papers.unet import losses, scores
from ppg_training.papers.unet.data import Batches, Examples


@dataclass(frozen=True)
class Settings:
    """configs/unet.toml explains each."""

    text_encoder: str
    variants: list[str]
    seeds: list[int]
    batch: int
    weight_decay: float
    bfloat16: bool
    focal_gamma: float
    baseline_width: int
    baseline_epochs: int
    baseline_learning_rate: float
    pretraining_epochs: int
    pretraining_learning_rate: float
    temperature: float
    clinical_weight: float
    text_weight: float
    residual_kernel: int
    projection_head: bool
    spares_alike_negatives: bool
    epochs: int
    learning_rate: float
    dropout: float

    def for_quick_run(self) -> "Settings":
        fewer = {"baseline_epochs": 1, "pretraining_epochs": 1, "epochs": 2}
        return replace(self, seeds=[0, 1], baseline_width=8, **fewer)  # type: ignore[arg-type]


_PRETRAINED = "proposed", "augmented"
_BASELINE_WEIGHTS, _PROPOSED_WEIGHTS = (1.8, 0.9), (1.0, 1.0)  # of the two tasks

Progress = Iterator[tuple[int, int]]
"""Steps done, and their total."""


class _Contrast(nn.Module):
    def __init__(self, network: Proposed, texts: Tensor, has_head: bool) -> None:
        super().__init__()
        self.head = nn.Sequential()
        if has_head:
            self.head.extend(
                [nn.Linear(EMBEDDING, EMBEDDING), nn.ReLU(), nn.Linear(EMBEDDING, EMBEDDING)]
            )
        self.encoder, self.text = network.encoder, nn.Linear(texts.shape[1], EMBEDDING)
        self.patient = nn.Sequential(network.clinical_scaler, network.clinical_encoder)
        self.texts = nn.Parameter(texts, requires_grad=False)

    def forward(self, batch: Examples) -> tuple[Tensor, Tensor, Tensor]:
        waves = self.head(self.encoder(batch.wave)[0])
        return waves, self.patient(batch.clinical), self.text(self.texts)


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
        network = build(self.variant, asdict(self.settings))
        if isinstance(network, Proposed):
            network.hrv_scaler.fit(train.hrv[train.label == 0], [False] * HRV_FEATURES)
            network.clinical_scaler.fit_range(train.clinical)
        else:
            network.hrv_scaler.fit(train.hrv, [False] * HRV_FEATURES)
            is_binary = [bool(variable.choices) for variable in VARIABLES.values()]
            network.clinical_scaler.fit(train.clinical, is_binary)
        return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]

    def _job(
        self,
        model: nn.Module,
        batches: Batches,
        epochs: int,
        learning_rate: float,
        step_losses: Callable[[nn.Module, Examples, int], loop.Losses],
        validate: Callable[[nn.Module], float],
    ) -> loop.Job:
        """Warms up for an epoch, then follows a cosine. It ends with the best epoch's weights."""
        settings, steps = self.settings, epochs * batches.per_epoch
        trained = [each for each in model.parameters() if each.requires_grad]
        optimiser = torch.optim.AdamW(
            trained, learning_rate, weight_decay=settings.weight_decay, fused=True
        )

        def rate_share(step: int) -> float:
            warm_up = min((step + 1) / batches.per_epoch, 1)
            return warm_up * (1 + math.cos(math.pi * step / steps)) / 2

        # Which other runs there are changes nothing in this one.
        own = {
            "variants": [self.variant],
            "seeds": [self.seed],
            "variant": self.variant,
            "steps": steps,
        }
        return loop.Job(
            asdict(settings) | own,
            self.seed,
            steps,
            model,
            optimiser,
            batches,
            step_losses,
            LambdaLR(optimiser, rate_share),
            gradient_limit=1.0,
            bfloat16=settings.bfloat16,
            validate=validate,
            validate_every=batches.per_epoch,
        )

    def _pretrain(
        self, network: Proposed, train: Examples, validation: Examples, texts: Tensor
    ) -> Progress:
        settings = self.settings

        def step_losses(model: nn.Module, batch: Examples, step: int) -> loop.Losses:
            waves, patients, states = model(batch)
            own, spared = torch.arange(len(waves), device=waves.device), None
            if settings.spares_alike_negatives:
                alike = (batch.patient == batch.patient[:, None]) | (
                    batch.label == batch.label[:, None]
                )
                spared = alike & (own != own[:, None])
            clinical = losses.info_nce(waves, patients, own, settings.temperature, spared)
            state = losses.info_nce(waves, states, batch.label, settings.temperature)
            total = settings.clinical_weight * clinical + settings.text_weight * state
            return {"clinical": clinical, "state": state, "total": total}

        job = self._job(
            _Contrast(network, texts, settings.projection_head),
            self._batches(train),
            settings.pretraining_epochs,
            settings.pretraining_learning_rate,
            step_losses,
            partial(_by_loss, step_losses, validation),
        )
        return ((done, job.steps) for done, _ in loop.run_job(job, self.folder / "contrast", 0))

    def _train(self, network: Network, train: Examples, validation: Examples) -> Progress:
        settings, is_frozen = self.settings, self.variant in _PRETRAINED
        class_weights = train.label.bincount(minlength=len(CLASSES)).clamp(min=1) ** -0.5
        class_weights /= class_weights[train.label].mean()
        weights = _PROPOSED_WEIGHTS if isinstance(network, Proposed) else _BASELINE_WEIGHTS

        def step_losses(model: nn.Module, batch: Examples, step: int) -> loop.Losses:
            if isinstance(network, Proposed) and is_frozen:
                network.encoder.eval()
            clinical = batch.clinical
            if self.augmented and model.training:  # another patient's cannot give the class away
                clinical = clinical.roll(1, 0)
            classes, mask = model(batch.wave, batch.hrv, clinical)
            focal = losses.focal(
                classes, batch.label, class_weights.to(mask.device), settings.focal_gamma
            )
            overlap = losses.segmentation(mask, batch.mask)
            return {"total": weights[0] * focal + weights[1] * overlap}

        def by_scores(model: nn.Module) -> float:
            found = scores.measure(model, validation)
            return found["accuracy"] + found["Dice"]

        validate: Callable[[nn.Module], float]
        if isinstance(network, Proposed):
            network.clinical_encoder.requires_grad_(False)
            network.encoder.requires_grad_(not is_frozen)
            schedule = settings.epochs, settings.learning_rate
            validate = partial(_by_loss, step_losses, validation)
        else:
            schedule = settings.baseline_epochs, settings.baseline_learning_rate
            validate = by_scores
        job = self._job(network, self._batches(train), *schedule, step_losses, validate)
        return ((done, job.steps) for done, _ in loop.run_job(job, self.folder, 0))

    def steps(
        self, network: Network, train: Examples, validation: Examples, texts: Tensor
    ) -> Progress:
        if isinstance(network, Proposed) and self.variant in _PRETRAINED:
            yield from self._pretrain(network, train, validation, texts)
        yield from self._train(network, train, validation)


@torch.no_grad()
def _by_loss(
    step_losses: Callable[[nn.Module, Examples, int], loop.Losses],
    validation: Examples,
    model: nn.Module,
) -> float:
    """The lower the validation loss, the higher this is."""
    device = next(model.parameters()).device
    batch = Examples(*(column.to(device) for column in validation))
    return -float(step_losses(model, batch, 0)["total"])
