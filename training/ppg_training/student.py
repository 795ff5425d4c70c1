"""The shipped network: a causal trunk that gives one row a second, and heads that pool the rows.

`Student` reads whole windows, for training. `StreamingStudent` runs the same weights one second at
a time, and is what gets exported. Signals are (batch, 1, time, channel): a 1 x k Conv2d trains
faster than a Conv1d, and channels last is the layout of int8 kernels.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ppg_sdk import _core
from ppg_sdk.network import ESTIMATES, JUDGEMENTS

ROW_WIDTH = 48


class Stage(nn.Module):
    """Convolutions, each given as (channels, kernel, stride, dilation)."""

    def __init__(
        self, channels: int, *layers: tuple[int, int, int, int], centred: bool = False
    ) -> None:
        super().__init__()
        self.channels = channels
        self.layers = nn.Sequential()
        span, step = 1, 1
        for width, kernel, stride, dilation in layers:
            padding = kernel // 2 * dilation if centred else 0
            conv = nn.Conv2d(channels, width, (1, kernel), (1, stride), (0, padding), (1, dilation))
            nn.init.kaiming_normal_(conv.weight)
            self.layers.extend([conv, nn.ReLU6()])
            span += (kernel - 1) * dilation * step
            step *= stride
            channels = width
        self.context = span - step
        """How many earlier inputs it needs besides the new ones."""

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.layers(inputs.permute(0, 3, 1, 2))
        return outputs.permute(0, 2, 3, 1)


class Outputs(NamedTuple):
    judgements: Tensor
    """Logits for each second, in the order of JUDGEMENTS."""
    estimates: Tensor
    """The values of ESTIMATES, then one logit for each rhythm."""
    breathing: Tensor
    """One logit for each respiratory rate."""


class Student(nn.Module):
    def __init__(self, rhythm_count: int) -> None:
        super().__init__()
        self.stages = [
            Stage(_core.FRAME_CHANNELS, (24, 7, 1, 1), (32, 10, 5, 1)),
            Stage(32, (32, 5, 1, 1), (32, 5, 1, 2), (ROW_WIDTH, 10, 5, 1)),
            Stage(ROW_WIDTH, (ROW_WIDTH, 3, 1, 1)),
        ]
        self.trunk = nn.ModuleList(self.stages)
        self.judge = nn.Linear(ROW_WIDTH, len(JUDGEMENTS))
        self.estimator = nn.Sequential(
            nn.Linear(3 * ROW_WIDTH + _core.CUES, 80),
            nn.ReLU6(),
            nn.Dropout(0.1),
            nn.Linear(80, len(ESTIMATES) + rhythm_count),
        )
        self.spectrum = Stage(_core.BREATH_CHANNELS, (24, 5, 1, 1), (16, 5, 1, 2), centred=True)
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
        return self.estimator(pooled), self.breath(self.spectrum(spectra)).flatten(1)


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
