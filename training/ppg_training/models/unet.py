"""The U-Nets of Huh et al., which `ppg-train unet` trains and `ppg-export unet` writes.

Signals are (batch, channel, 1, time), since a 1 x k Conv2d trains fastest.
"""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ppg_app.unet.clinical import VARIABLES
from ppg_app.unet.clips import CLASSES, HRV_FEATURES
from ppg_training.engine.checkpoints import read_checkpoint
from ppg_training.errors import DataError

EMBEDDING = 128


class Outputs(NamedTuple):
    classes: Tensor
    mask: Tensor
    """Logits, as `classes` are."""


def _conv(before: int, after: int, kernel: int = 3, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(before, after, (1, kernel), (1, stride), (0, kernel // 2))


def _normed(before: int, after: int) -> nn.Sequential:
    return nn.Sequential(_conv(before, after), nn.GroupNorm(min(8, after), after), nn.ReLU())


def _double(before: int, after: int) -> nn.Sequential:
    return _normed(before, after) + _normed(after, after)


def _stretched(features: Tensor, like: Tensor) -> Tensor:
    return Tensor.to(
        functional.interpolate(features, like.shape[2:], mode="bilinear"), features.dtype
    )


def _classifier(*widths: int, dropout: float = 0.3) -> nn.Sequential:
    layers = nn.Sequential()
    for before, after in pairwise(widths):
        layers.extend(
            [nn.Linear(before, after), nn.LayerNorm(after), nn.ReLU(), nn.Dropout(dropout)]
        )
    return layers.append(nn.Linear(widths[-1], len(CLASSES)))


class Scaler(nn.Module):
    """Fills in what is unknown and standardises, by the training set's statistics."""

    typical: Tensor
    centre: Tensor
    spread: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        for name in "typical", "centre", "spread":
            self.register_buffer(name, torch.ones(width))

    def fit(self, rows: Tensor, binary: list[bool]) -> None:
        """A binary column's median is its mode, and it stays 0 or 1."""
        self.typical = rows.nanmedian(0).values.nan_to_num()
        filled, kept = torch.where(rows.isnan(), self.typical, rows), torch.tensor(binary)
        self.centre = filled.mean(0).masked_fill(kept, 0)
        self.spread = filled.std(0).masked_fill(kept | (filled.std(0) == 0), 1)

    def fit_range(self, rows: Tensor) -> None:
        """To 0..1, in place of standardising."""
        self.typical = rows.nanmedian(0).values.nan_to_num()
        self.centre, highest = torch.where(rows.isnan(), self.typical, rows).aminmax(dim=0)
        self.spread = (highest - self.centre).masked_fill(highest == self.centre, 1)

    def forward(self, rows: Tensor) -> Tensor:
        return (torch.where(rows.isnan(), self.typical, rows) - self.centre) / self.spread


class _Decoder(nn.Module):
    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(_double(a + b, b) for a, b in pairwise(widths[::-1]))

    def forward(self, levels: list[Tensor]) -> Tensor:
        features = levels[-1]
        for block, skip in zip(self.blocks, levels[-2::-1], strict=True):
            features = block(torch.cat([_stretched(features, skip), skip], 1))
        return features


class Network(nn.Module):
    """From a standardised wave, and HRV and clinical variables in their own units."""

    def __init__(self) -> None:
        super().__init__()
        self.hrv_scaler, self.clinical_scaler = Scaler(HRV_FEATURES), Scaler(len(VARIABLES))

    def clinical_embedding(self, clinical: Tensor) -> Tensor:
        return Tensor.float(self.clinical_scaler(clinical))


class Baseline(Network):
    def __init__(self, width: int, *, hrv: bool, clinical: bool) -> None:
        super().__init__()
        self._uses = hrv, clinical
        widths = [width * 2**level for level in range(5)]
        self.levels = nn.ModuleList([_double(1, width)])
        self.levels.extend(
            nn.Sequential(nn.MaxPool2d((1, 2)), _double(a, b)) for a, b in pairwise(widths)
        )
        deepest = widths[-1]
        self.excitation = nn.Sequential(
            nn.Linear(deepest, width), nn.ReLU(), nn.Linear(width, deepest), nn.Sigmoid()
        )
        self.decoder = _Decoder(widths)
        self.masker = _normed(width, width // 2) + _normed(width // 2, width // 4)
        self.masker.append(_conv(width // 4, 1, 1))
        context = (HRV_FEATURES if hrv else 0) + (len(VARIABLES) if clinical else 0)
        self.classifier = _classifier(deepest + context, 256, 64)

    def forward(self, wave: Tensor, hrv: Tensor, clinical: Tensor) -> Outputs:
        features, levels = wave[:, None, None], []
        for level in self.levels:
            levels.append(features := level(features))
        levels[-1] = features * self.excitation(features.mean((2, 3)))[:, :, None, None]
        scaled = self.hrv_scaler(hrv), self.clinical_scaler(clinical)
        context = [each for each, used in zip(scaled, self._uses, strict=True) if used]
        classes = self.classifier(torch.cat([levels[-1].mean((2, 3)), *context], 1))
        return Outputs(classes.float(), self.masker(self.decoder(levels)).flatten(1).float())


class _Residual(nn.Module):
    def __init__(self, before: int, after: int, kernel: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_conv(before, after, kernel, 2), nn.BatchNorm2d(after), nn.ReLU())
        self.body.extend([_conv(after, after, kernel), nn.BatchNorm2d(after)])
        self.shortcut = nn.Sequential(_conv(before, after, 1, 2), nn.BatchNorm2d(after))

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(self.body(features) + self.shortcut(features))


class WaveEncoder(nn.Module):
    WIDTHS = (32, 64, 128, 256)

    def __init__(self, kernel: int) -> None:
        super().__init__()
        stem = nn.Sequential(_conv(1, self.WIDTHS[0], 15, 2), nn.BatchNorm2d(self.WIDTHS[0]))
        self.levels = nn.ModuleList([stem.extend([nn.ReLU(), nn.MaxPool2d((1, 2))])])
        self.levels.extend(_Residual(a, b, kernel) for a, b in pairwise(self.WIDTHS))
        self.projection = nn.Linear(self.WIDTHS[-1], EMBEDDING)

    def forward(self, wave: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The embedding, and the features at each scale."""
        features, levels = wave[:, None, None], []
        for level in self.levels:
            levels.append(features := level(features))
        return self.projection(features.mean((2, 3))), levels


class Proposed(Network):
    """Its clinical encoder serves the pretraining and finds similar patients, and no more."""

    def __init__(self, kernel: int, dropout: float) -> None:
        super().__init__()
        self.encoder = WaveEncoder(kernel)
        self.clinical_encoder = nn.Sequential(
            nn.Linear(len(VARIABLES), 64), nn.BatchNorm1d(64), nn.ReLU(), nn.Linear(64, EMBEDDING)
        )
        self.decoder = _Decoder(list(WaveEncoder.WIDTHS))
        self.masker = nn.Sequential(_conv(WaveEncoder.WIDTHS[0], 16, 1), nn.ReLU(), _conv(16, 1, 1))
        self.classifier = _classifier(
            EMBEDDING + HRV_FEATURES + len(VARIABLES), 128, 64, dropout=dropout
        )

    def clinical_embedding(self, clinical: Tensor) -> Tensor:
        return Tensor.float(self.clinical_encoder(self.clinical_scaler(clinical)))

    def forward(self, wave: Tensor, hrv: Tensor, clinical: Tensor) -> Outputs:
        embedding, levels = self.encoder(wave)
        fused = torch.cat([embedding, self.hrv_scaler(hrv), self.clinical_scaler(clinical)], 1)
        mask = self.masker(_stretched(self.decoder(levels), wave[:, None, None]))
        return Outputs(self.classifier(fused).float(), mask.flatten(1).float())


_BASELINES = {"wave": (False, False), "clinical": (False, True), "baseline": (True, False)}
VARIANTS = (*_BASELINES, "unpretrained", "proposed", "augmented")


def build(variant: str, config: Mapping[str, Any]) -> Network:
    if variant in _BASELINES:
        hrv, clinical = _BASELINES[variant]
        return Baseline(config["baseline_width"], hrv=hrv, clinical=clinical)
    # Runs of ppg-sdk 0.1 name neither.
    return Proposed(config.get("residual_kernel", 3), config.get("dropout", 0.3))


def load(run: Path) -> Network:
    """The weights that validated best, from a run of `ppg-train unet`."""
    checkpoint = read_checkpoint(run)
    try:
        config = checkpoint["config"]
        network = build(config["variant"], config)
        if checkpoint["done"] < config["steps"]:
            raise DataError(f"{run} is not finished: run its command again")
        network.load_state_dict(checkpoint["best"])
    except (KeyError, RuntimeError) as error:
        raise DataError(f"{run} is not one of the runs that `ppg-train unet` makes") from error
    return network.eval()
