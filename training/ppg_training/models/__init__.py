"""The networks, one to a file.

`MODELS` lists the published ones that a config or a command may name. Each takes (batch, 1, time),
for any length from about 1 s. Each has a `trunk`, which gives (batch, features, steps), and a
`head`.
"""

from collections.abc import Callable
from functools import partial

from torch import nn

from ppg_training.models.lenet import lenet1d
from ppg_training.models.xresnet import xresnet1d

STRIDE = 32
"""Samples from one step of a trunk to the next."""

MODELS: dict[str, Callable[[int], nn.Module]] = {
    "lenet1d": lenet1d,
    "xresnet1d14": partial(xresnet1d, (1, 1, 1, 1)),
    "xresnet1d26": partial(xresnet1d, (2, 2, 2, 2)),
    "xresnet1d50": partial(xresnet1d, (3, 4, 6, 3)),
    "xresnet1d101": partial(xresnet1d, (3, 4, 23, 3)),
}
"""From the count of outputs."""
