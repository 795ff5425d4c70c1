"""LeNet1D, ending in the global average pooling that the benchmark paper describes."""

from torch import nn


def lenet1d(outputs: int) -> nn.Module:
    model = nn.Sequential()
    for before, width in ((1, 32), (32, 64), (64, 128)):
        pool = nn.AdaptiveAvgPool1d(1) if width == 128 else nn.MaxPool1d(2)
        model.extend([nn.Conv1d(before, width, 5, 2), nn.BatchNorm1d(width), nn.ReLU(), pool])
    return model.extend([nn.Flatten(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, outputs)])
