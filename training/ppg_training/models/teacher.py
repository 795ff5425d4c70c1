"""A rhythm network that reads a whole waveform, in both directions, without the C core.

Its errors differ from the student's, so the two make a good ensemble.
"""

import torch
from torch import Tensor, nn

_DECIMATION = 3  # the waveform is at 125 Hz, and has nothing over 8 Hz
_WIDTH = 96


def _layer(before: int, after: int, kernel: int, dilation: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(
        before, after, (1, kernel), 1, (0, kernel // 2 * dilation), (1, dilation), bias=False
    )
    return nn.Sequential(conv, nn.BatchNorm2d(after, momentum=0.02), nn.ReLU())


class _Residual(nn.Module):
    def __init__(self, width: int, kernel: int, dilation: int = 1) -> None:
        super().__init__()
        self.layer = _layer(width, width, kernel, dilation)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.add(inputs, self.layer(inputs))


class Teacher(nn.Module):
    def __init__(self, rhythm_count: int) -> None:
        super().__init__()
        halve = nn.MaxPool2d((1, 2), ceil_mode=True)
        self.trunk = nn.Sequential(_layer(2, 24, 7), halve, _layer(24, 32, 5), halve)
        self.trunk.extend(
            [_layer(32, 48, 5), halve, _Residual(48, 5), _layer(48, _WIDTH, 3), halve]
        )
        self.trunk.extend(_Residual(_WIDTH, 3, dilation) for dilation in (1, 2, 4))
        self.head = nn.Sequential(
            nn.Linear(2 * _WIDTH, 80), nn.ReLU(), nn.Dropout(0.1), nn.Linear(80, rhythm_count)
        )

    def forward(self, waveforms: Tensor) -> Tensor:
        """From (batch, 1, time), as the benchmark's networks take it, to logits."""
        level = waveforms[:, :, ::_DECIMATION]
        slope = 2 * torch.diff(level, prepend=level[:, :, :1])
        steps = self.trunk(torch.stack([level, slope], 3).permute(0, 3, 1, 2))
        logits: Tensor = self.head(torch.cat([steps.mean((2, 3)), steps.amax((2, 3))], 1))
        return logits
