"""XResNet1d: bottleneck blocks of one width throughout."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_WIDTH, _EXPANDED = 64, 256


def _layer(before: int, after: int, kernel: int, stride: int = 1) -> list[nn.Module]:
    conv = nn.Conv1d(before, after, kernel, stride, kernel // 2, bias=False)
    nn.init.kaiming_normal_(conv.weight)
    return [conv, nn.BatchNorm1d(after), nn.ReLU()]


class _Block(nn.Module):
    def __init__(self, before: int, stride: int) -> None:
        super().__init__()
        conv, norm, _ = _layer(_WIDTH, _EXPANDED, 1)
        nn.init.zeros_(norm.get_parameter("weight"))  # so each block starts as its shortcut
        self.path = nn.Sequential(
            *_layer(before, _WIDTH, 1), *_layer(_WIDTH, _WIDTH, 5, stride), conv, norm
        )
        self.shortcut = nn.Sequential()
        if stride > 1:
            self.shortcut.append(nn.AvgPool1d(stride, ceil_mode=True))
        if before != _EXPANDED:
            self.shortcut.extend(_layer(before, _EXPANDED, 1)[:2])

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.relu(self.path(inputs) + self.shortcut(inputs))


class _MaxAndMean(nn.Module):
    def forward(self, inputs: Tensor) -> Tensor:
        return torch.cat([inputs.amax(2), inputs.mean(2)], 1)


def xresnet1d(depths: Sequence[int], outputs: int) -> nn.Module:
    model = nn.Sequential(*_layer(1, 32, 5, 2), *_layer(32, 32, 5), *_layer(32, _WIDTH, 5))
    model.append(nn.MaxPool1d(3, 2, 1))
    before = _WIDTH
    for stage, depth in enumerate(depths):
        for block in range(depth):
            model.append(_Block(before, 2 if stage > 0 and block == 0 else 1))
            before = _EXPANDED
    head = nn.BatchNorm1d(2 * _EXPANDED), nn.Dropout(0.5), nn.Linear(2 * _EXPANDED, outputs)
    return model.extend([_MaxAndMean(), *head])
