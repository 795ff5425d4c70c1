"""One stream's use of a network: its state from second to second, and what it puts out."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ppg_sdk import _core

Tensor = NDArray[np.float32]

INPUTS = ("frames", "pooling", "cues", "spectra")
OUTPUTS = ("judgements", "estimates", "breathing")
JUDGEMENTS = ("pulse", "usable", "lost_beats")
"""Two logits, and the logarithm of how many heartbeats sent no pulse before this second's."""
PRESSURES = ("systolic", "diastolic")
"""These lead the `estimates` output, and the rhythm logits follow."""
PRESSURE_UNIT_MMHG = 20.0

FULL_WINDOW = (1 << _core.WINDOW_S) - 1


class Runtime(Protocol):
    """A loaded network. Any number of streams, on any threads, share one."""

    @property
    def shapes(self) -> Mapping[str, tuple[int, ...]]:
        """Of every input and output."""

    def bind(self, tensors: Mapping[str, Tensor]) -> Callable[[], None]:
        """Return a call that runs the network once, reading and writing these very arrays."""


@lru_cache(maxsize=256)
def pooling_weights(usable: int) -> Tensor:
    """Means over the usable seconds of the last 30 and the last 10. Bit 0 is the newest."""
    weights = np.tile(usable >> np.arange(_core.WINDOW_S)[::-1] & 1, (2, 1)).astype(np.float32)
    weights[1, : -_core.RATE_WINDOW_S] = 0
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    return weights


class Network:
    """Runs on what `core` last wrote. The three outputs are overwritten by each `step`."""

    def __init__(self, runtime: Runtime, core: _core.Core) -> None:
        tensors = {"frames": core.frames, "cues": core.cues, "spectra": core.breathing}
        for name in runtime.shapes.keys() - tensors.keys():
            tensors[name] = np.zeros(runtime.shapes[name], np.float32).squeeze()
        pasts = sorted(name for name in tensors if name.startswith("past"))
        self._carries = [
            (tensors[name], tensors[name.replace("past", "present")][-len(tensors[name]) :])
            for name in pasts
        ]
        self._rows = tensors[pasts[-1]]
        self._pooling, self._pooled = tensors["pooling"], 0
        self._tensors = tensors  # the runtime holds only their addresses
        self._run = runtime.bind(tensors)
        self.judgements, self.estimates, self.breathing = (tensors[name] for name in OUTPUTS)

    def restart(self) -> None:
        for past, _ in self._carries:
            past.fill(0)

    def step(self, usable: int) -> None:
        if usable != self._pooled:
            self._pooling[:], self._pooled = pooling_weights(usable), usable
        self._run()
        for past, present in self._carries:
            past[:] = present

    def discard(self, age_s: int) -> None:
        """Keep one second out of later estimates. The newest has age 0."""
        self._rows[-1 - age_s] = 0
