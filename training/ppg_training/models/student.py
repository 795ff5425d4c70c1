"""The shipped network: a causal trunk that gives one row a second, and heads that pool the rows.

The trunk has two paths. The main one reads every channel. The other reads the wave alone, so it
cannot lean on the detector's beats; its errors on rhythm differ, and the two results are averaged.

`Student` reads whole windows, for training. `StreamingTrunk` and `StreamingHeads` run the same
weights one second at a time, and are what gets exported. Signals are (batch, 1, time, channel): a
1 x k Conv2d trains faster than a Conv1d, and channels last is the layout of int8 kernels.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ppg_sdk import frontend
from ppg_sdk.network import PRESSURES, QUALITY_OUTPUTS

_MAIN, _WAVE = 48, 32
_WAVE_CHANNELS = 3  # the first of each frame
ROW_WIDTH = _MAIN + _WAVE


class Stage(nn.Module):
    """Convolutions, each given as (kernel, dilation), that look only backwards.

    Each path is the channels that it reads and the widths of its layers. It ends by keeping the
    largest of every `pool` steps. A stride in its place makes the output depend on where a beat
    falls in the second, and generalises worse to new patients.

    A stream keeps each stage's earlier inputs, so it works out the inner layers of a stage again
    every second. That is why the wide layers have a stage each.
    """

    def __init__(
        self, shapes: Sequence[tuple[int, int]], *paths: tuple[range, Sequence[int]], pool: int
    ) -> None:
        super().__init__()
        self._reads = [slice(channels.start, channels.stop) for channels, _ in paths]
        self.channels = max(channels.stop for channels, _ in paths)
        self.context = sum((kernel - 1) * dilation for kernel, dilation in shapes)
        """How many earlier inputs it needs besides the new ones."""
        self.paths = nn.ModuleList()
        for channels, widths in paths:
            path, before = nn.Sequential(), len(channels)
            for width, (kernel, dilation) in zip(widths, shapes, strict=True):
                conv = nn.Conv2d(before, width, (1, kernel), dilation=(1, dilation), bias=False)
                path.extend([conv, nn.BatchNorm2d(width, momentum=0.02), nn.ReLU6()])
                before = width
            if pool > 1:
                path.append(nn.MaxPool2d((1, pool)))
            self.paths.append(path)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = [
            path(inputs[..., reads].contiguous().permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
            for reads, path in zip(self._reads, self.paths, strict=True)
        ]
        return torch.cat(outputs, 3)


class Outputs(NamedTuple):
    quality: Tensor
    """For each second: the values of QUALITY_OUTPUTS."""
    estimates: Tensor
    """The values of PRESSURES, then one logit for each rhythm."""
    breathing: Tensor
    """One logit for each respiratory rate."""
    path_logits: Tensor
    """Each path's own rhythm logits, as (batch, path, rhythm). They are trained apart."""


def _head(inputs: int, hidden: int, outputs: int, dropout: float = 0.1) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU6(), nn.Dropout(dropout), nn.Linear(hidden, outputs)
    )


class Student(nn.Module):
    def __init__(self, rhythm_count: int) -> None:
        super().__init__()
        wide = (range(_MAIN), [_MAIN]), (range(_MAIN, ROW_WIDTH), [_WAVE])
        self.stages = [
            Stage(
                [(5, 1), (3, 2), (3, 4)],
                (range(frontend.FRAME_CHANNELS), (24, 32, _MAIN)),
                (range(_WAVE_CHANNELS), (16, 24, _WAVE)),
                pool=5,
            ),
            Stage([(5, 1)], *wide, pool=1),
            Stage([(5, 2)], *wide, pool=5),
        ]
        self.trunk = nn.ModuleList(self.stages)
        # The quality head. Checkpoints store its weights under this name.
        self.judge = _head(ROW_WIDTH, 48, len(QUALITY_OUTPUTS), dropout=0)
        self.estimator = _head(3 * _MAIN + frontend.FEATURES, 72, len(PRESSURES) + rhythm_count)
        self.wave_estimator = _head(3 * _WAVE, 48, rhythm_count)
        # It slides across the breathing spectra, so what it learns at one rate holds at all.
        self.spectrum = nn.Sequential(
            nn.Conv2d(frontend.BREATH_CHANNELS, 32, (1, 5), padding=(0, 2)),
            nn.ReLU6(),
            nn.Conv2d(32, 16, (1, 5), padding=(0, 4), dilation=(1, 2)),
            nn.ReLU6(),
        )
        self.breath = nn.Linear(16, 1)

    def forward(
        self, frames: Tensor, pooling: Tensor, features: Tensor, spectra: Tensor
    ) -> Outputs:
        for stage in self.stages:
            frames = stage(nn.functional.pad(frames, (0, 0, stage.context, 0)))
        rows = frames[:, :, -frontend.WINDOW_S :]
        pooling = pooling[..., -rows.shape[2] :]
        usable = (pooling[:, :, 0] > 0).unsqueeze(3)
        # The quality head reads the wave's path, but only the rhythm loss trains that path.
        quality_rows = torch.cat([frames[:, 0, :, :_MAIN], frames[:, 0, :, _MAIN:].detach()], 2)
        outputs = self.judge(quality_rows), *self.heads(rows * usable, pooling, features, spectra)
        return Outputs(*(each.float() for each in outputs))

    def heads(
        self, rows: Tensor, pooling: Tensor, features: Tensor, spectra: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Unusable rows must be zero. `pooling` weighs the rows into a long and a short mean."""
        bins = self.spectrum(spectra.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        breathing = self.breath(bins).flatten(1)
        pooled = torch.cat([pooling @ rows, rows.amax(2, keepdim=True)], 2)
        main = self.estimator(torch.cat([pooled[..., :_MAIN].flatten(1), features], 1))
        wave = self.wave_estimator(pooled[..., _MAIN:].flatten(1))
        path_logits = main[:, len(PRESSURES) :], wave
        estimates = torch.cat(
            [main[:, : len(PRESSURES)], (path_logits[0] + path_logits[1]) * 0.5], 1
        )
        return estimates, breathing, torch.stack(path_logits, 1)


class StreamingTrunk(nn.Module):
    """One second's quality and row. Each `past` comes back with the new values appended."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def past_shapes(self) -> list[tuple[int, int]]:
        return [(stage.context, stage.channels) for stage in self.student.stages]

    def forward(self, frames: Tensor, *pasts: Tensor) -> tuple[Tensor, ...]:
        presents = []
        for stage, past in zip(self.student.stages, pasts, strict=True):
            presents.append(torch.cat([past, frames], 2))
            frames = stage(presents[-1])
        return self.student.judge(frames.flatten(1)), frames, *presents


class StreamingHeads(nn.Module):
    """The estimates, and a probability for each respiratory rate."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def forward(
        self, rows: Tensor, pooling: Tensor, features: Tensor, spectra: Tensor
    ) -> tuple[Tensor, Tensor]:
        estimates, breathing, _ = self.student.heads(rows, pooling, features, spectra)
        return estimates, breathing.softmax(1)
