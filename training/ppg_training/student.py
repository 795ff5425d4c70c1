"""The shipped network: a causal trunk that gives one row a second, and heads that pool the rows.

`Student` reads whole windows, for training. `StreamingStudent` runs the same weights one second at
a time, and is what gets exported. Signals are (batch, 1, time, channel): a 1 x k Conv2d trains
faster than a Conv1d, and channels last is the layout of int8 kernels.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ppg_sdk import _core
from ppg_sdk.network import JUDGEMENTS, PRESSURES

ROW_WIDTH = 48


class Stage(nn.Module):
    """Convolutions, each given as (channels, kernel, dilation), that look only backwards.

    It ends by keeping the largest of every five steps. A stride in its place makes the output
    depend on where a beat falls in the second, and generalises worse to new patients.
    """

    def __init__(self, channels: int, *layers: tuple[int, int, int]) -> None:
        super().__init__()
        self.channels = channels
        self.context = sum((kernel - 1) * dilation for _, kernel, dilation in layers)
        """How many earlier inputs it needs besides the new ones."""
        self.layers = nn.Sequential()
        for width, kernel, dilation in layers:
            conv = nn.Conv2d(channels, width, (1, kernel), dilation=(1, dilation), bias=False)
            self.layers.extend([conv, nn.BatchNorm2d(width, momentum=0.02), nn.ReLU6()])
            channels = width
        self.layers.append(nn.MaxPool2d((1, 5)))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.layers(inputs.permute(0, 3, 1, 2))
        return outputs.permute(0, 2, 3, 1)


class Outputs(NamedTuple):
    judgements: Tensor
    """For each second, the values of JUDGEMENTS."""
    estimates: Tensor
    """The values of PRESSURES, then one logit for each rhythm."""
    breathing: Tensor
    """One logit for each respiratory rate."""


class Student(nn.Module):
    def __init__(self, rhythm_count: int) -> None:
        super().__init__()
        self.stages = [
            Stage(_core.FRAME_CHANNELS, (24, 5, 1), (32, 3, 2), (48, 3, 4)),
            Stage(48, (48, 5, 1), (ROW_WIDTH, 5, 2)),
        ]
        self.trunk = nn.ModuleList(self.stages)
        self.judge = nn.Sequential(
            nn.Linear(ROW_WIDTH, 48), nn.ReLU6(), nn.Linear(48, len(JUDGEMENTS))
        )
        self.estimator = nn.Sequential(
            nn.Linear(3 * ROW_WIDTH + _core.CUES, 80),
            nn.ReLU6(),
            nn.Dropout(0.1),
            nn.Linear(80, len(PRESSURES) + rhythm_count),
        )
        # It slides across the breathing spectra, so what it learns at one rate holds at all.
        self.spectrum = nn.Sequential(
            nn.Conv2d(_core.BREATH_CHANNELS, 32, (1, 5), padding=(0, 2)),
            nn.ReLU6(),
            nn.Conv2d(32, 16, (1, 5), padding=(0, 4), dilation=(1, 2)),
            nn.ReLU6(),
        )
        self.breath = nn.Linear(16, 1)

    def forward(self, frames: Tensor, pooling: Tensor, cues: Tensor, spectra: Tensor) -> Outputs:
        for stage in self.stages:
            frames = stage(nn.functional.pad(frames, (0, 0, stage.context, 0)))
        rows = frames[:, :, -_core.WINDOW_S :]
        pooling = pooling[..., -rows.shape[2] :]
        usable = (pooling[:, :, 0] > 0).unsqueeze(3)
        return Outputs(self.judge(frames[:, 0]), *self.heads(rows * usable, pooling, cues, spectra))

    def heads(
        self, rows: Tensor, pooling: Tensor, cues: Tensor, spectra: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Unusable rows must be zero. `pooling` weighs the rows into a long and a short mean."""
        pooled = torch.cat([(pooling @ rows).flatten(1), rows.amax(2).flatten(1), cues], 1)
        bins = self.spectrum(spectra.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return self.estimator(pooled), self.breath(bins).flatten(1)


class StreamingStudent(nn.Module):
    """One second of `Student`. Each `past` comes back with the new values appended."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def past_shapes(self) -> list[tuple[int, int]]:
        contexts = [(stage.context, stage.channels) for stage in self.student.stages]
        return [*contexts, (_core.WINDOW_S - 1, ROW_WIDTH)]

    def forward(
        self, frames: Tensor, pooling: Tensor, cues: Tensor, spectra: Tensor, *pasts: Tensor
    ) -> tuple[Tensor, ...]:
        presents = []
        for stage, past in zip(self.student.stages, pasts, strict=False):
            presents.append(torch.cat([past, frames], 2))
            frames = stage(presents[-1])
        rows = torch.cat([pasts[-1], frames], 2)
        estimates, breathing = self.student.heads(rows, pooling, cues, spectra)
        judgements = self.student.judge(frames.flatten(1))
        return judgements, estimates, breathing.softmax(1), *presents, rows
