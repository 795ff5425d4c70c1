"""One stream's use of a network: its state from second to second, and what it puts out."""

from functools import lru_cache
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ppg_sdk import frontend, locks
from ppg_sdk.runtimes import Runtime

Tensor: TypeAlias = NDArray[np.float32]

INPUTS = ("frames", "pooling", "cues", "spectra")
OUTPUTS = ("judgements", "estimates", "breathing")
"""The graph's tensors, named as bundles store them. `cues` takes the core's features."""
QUALITY_OUTPUTS = ("pulse", "usable", "lost_beats", "reshaped")
"""The `judgements` tensor. All are logits, but for the log count of heartbeats that sent no pulse.
Format 1 lacks the last, which says that a high-pass or the rails have changed the pulse's shape."""
PRESSURES = ("systolic", "diastolic")
"""These lead the `estimates` output, and the rhythm logits follow."""
PRESSURE_UNIT_MMHG = 20.0

FULL_WINDOW: Final[int] = (1 << frontend.WINDOW_S) - 1


@lru_cache(maxsize=256)
def pooling_weights(usable: int) -> Tensor:
    """Means over the usable seconds of the last 30 and the last 10. Bit 0 is the newest."""
    oldest_first = [usable >> age_s & 1 for age_s in reversed(range(frontend.WINDOW_S))]
    weights = np.array([oldest_first, oldest_first], np.float32)
    weights[1, : -frontend.RATE_WINDOW_S] = 0
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    return weights


@lru_cache(maxsize=256)
def _pooling_bytes(usable: int) -> bytes:
    return pooling_weights(usable).tobytes()


def as_bytes(array: np.ndarray) -> memoryview:
    """Copying between these takes a third of the time that it takes between arrays."""
    return array.data.cast("B")


def zero_state(state: np.ndarray) -> np.ndarray:
    if state.dtype.kind == "f":
        return np.zeros_like(state)
    # Whole numbers hold a ReLU6's output, so their lowest value stands for 0.
    return np.full_like(state, np.iinfo(state.dtype).min)


class Shared:
    """A runtime's tensors, which streams on any thread take turns to use."""

    def __init__(self, runtime: Runtime) -> None:
        ports = runtime.ports
        pasts = sorted(name for name in ports if name.startswith("past"))
        self.run, self.turn = runtime.run, locks.new_lock()
        self.inputs = [as_bytes(ports[name]) for name in INPUTS]
        self.outputs = [ports[name].reshape(-1) for name in OUTPUTS]
        self.pasts = [as_bytes(ports[name]) for name in pasts]
        self.next_pasts = [
            as_bytes(ports[name.replace("past", "present")])[-ports[name].nbytes :]
            for name in pasts
        ]
        self.zero_states = [zero_state(ports[name]) for name in pasts]


class Network:
    """Runs on what `core` last wrote. Each `step` replaces the three outputs."""

    quality_outputs: list[float]
    breathing: list[float]

    def __init__(self, shared: Shared, core: frontend.Core) -> None:
        self._shared, self._core = shared, core
        self.estimates: list[float] = []
        states = [zeros.copy() for zeros in shared.zero_states]
        self._states = [as_bytes(state) for state in states]
        self._rows = states[-1][0, 0]  # one for each earlier second of the window, oldest first

    def restart(self) -> None:
        for state, zeros in zip(self._states, self._shared.zero_states, strict=True):
            state[:] = as_bytes(zeros)

    def step(self, usable: int) -> None:
        shared, states = self._shared, self._states
        frames, pooling, features, spectra = shared.inputs
        quality, estimates, breathing = shared.outputs
        with shared.turn:
            frames[:], features[:], spectra[:] = self._core.network_inputs()
            pooling[:] = _pooling_bytes(usable)
            for place, state in enumerate(states):
                shared.pasts[place][:] = state
            shared.run()
            for place, state in enumerate(states):
                state[:] = shared.next_pasts[place]
            self.quality_outputs, self.estimates = quality.tolist(), estimates.tolist()
            self.breathing = breathing.tolist()

    def discard(self, age_s: int) -> None:
        """Keep one second out of later estimates. The newest has age 0."""
        self._rows[-1 - age_s] = self._shared.zero_states[-1][0, 0, 0]
