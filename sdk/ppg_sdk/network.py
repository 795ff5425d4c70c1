"""One stream's use of a network: its state from second to second, and what it puts out."""

import threading
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ppg_sdk import frontend
from ppg_sdk.runtimes import Runtime

Tensor = NDArray[np.float32]

INPUTS = ("frames", "pooling", "cues", "spectra")
OUTPUTS = ("judgements", "estimates", "breathing")
JUDGEMENTS = ("pulse", "usable", "lost_beats")
"""Two logits, and the logarithm of how many heartbeats sent no pulse before this second's."""
PRESSURES = ("systolic", "diastolic")
"""These lead the `estimates` output, and the rhythm logits follow."""
PRESSURE_UNIT_MMHG = 20.0

FULL_WINDOW = (1 << frontend.WINDOW_S) - 1


@lru_cache(maxsize=256)
def pooling_weights(usable: int) -> Tensor:
    """Means over the usable seconds of the last 30 and the last 10. Bit 0 is the newest."""
    weights = np.tile(usable >> np.arange(frontend.WINDOW_S)[::-1] & 1, (2, 1)).astype(np.float32)
    weights[1, : -frontend.RATE_WINDOW_S] = 0
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    return weights


@lru_cache(maxsize=256)
def _pooling_bytes(usable: int) -> bytes:
    return pooling_weights(usable).tobytes()


def _bytes(array: np.ndarray) -> memoryview:
    """Copying between these takes a third of the time that it takes between arrays."""
    return array.data.cast("B")


def _zeros(state: np.ndarray) -> bytes:
    """Whole numbers hold a ReLU6's output, so their lowest stands for 0."""
    return np.full_like(
        state, 0 if state.dtype.kind == "f" else np.iinfo(state.dtype).min
    ).tobytes()


class Shared:
    """A runtime's tensors, which streams on any thread take turns to use."""

    def __init__(self, runtime: Runtime) -> None:
        ports = runtime.ports
        pasts = sorted(name for name in ports if name.startswith("past"))
        self.run, self.turn = runtime.run, threading.Lock()
        self.inputs = [_bytes(ports[name]) for name in INPUTS]
        self.outputs = [ports[name].reshape(-1) for name in OUTPUTS]
        self.pasts = [_bytes(ports[name]) for name in pasts]
        self.next_pasts = [
            _bytes(ports[name.replace("past", "present")])[-ports[name].nbytes :] for name in pasts
        ]
        self.rest = [_zeros(ports[name]) for name in pasts]


class Network:
    """Runs on what `core` last wrote. Each `step` replaces the three outputs."""

    judgements: list[float]
    breathing: Tensor

    def __init__(self, shared: Shared, core: frontend.Core) -> None:
        self._shared, self._core = shared, core
        self.estimates: list[float] = []
        self.restart()

    def restart(self) -> None:
        self._states = self._shared.rest.copy()

    def step(self, usable: int) -> None:
        shared, states = self._shared, self._states
        frames, pooling, cues, spectra = shared.inputs
        judgements, estimates, breathing = shared.outputs
        with shared.turn:
            frames[:], cues[:], spectra[:] = self._core.network_inputs()
            pooling[:] = _pooling_bytes(usable)
            for place, past in enumerate(shared.pasts):
                past[:] = states[place]
            shared.run()
            states[:] = map(memoryview.tobytes, shared.next_pasts)
            self.judgements, self.estimates = judgements.tolist(), estimates.tolist()
            self.breathing = breathing.copy()

    def discard(self, age_s: int) -> None:
        """Keep one second out of later estimates. The newest has age 0."""
        rows, rest = self._states[-1], self._shared.rest[-1]
        size = len(rows) // (frontend.WINDOW_S - 1)
        end = len(rows) - age_s * size
        self._states[-1] = rows[: end - size] + rest[:size] + rows[end:]
