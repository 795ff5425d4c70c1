"""One stream's use of the student: its state from second to second, and what it puts out.

The student is two graphs. The trunk turns each second into a row, and judges that second's quality.
The heads read the last 30 rows, and need to run only when their estimates will be reported.
"""

from functools import lru_cache
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ppg_sdk import frontend, locks
from ppg_sdk.runtimes import Runtime

Tensor: TypeAlias = NDArray[np.float32]

QUALITY_OUTPUTS = ("pulse", "usable", "lost_beats", "reshaped")
"""The `judgements` tensor. All are logits, but for the log count of heartbeats that sent no pulse.
Format 1 lacks the last, which says that a high-pass or the rails have changed the pulse's shape."""
PRESSURES = ("systolic", "diastolic")
"""These lead the `estimates` output, and the rhythm logits follow."""
PRESSURE_UNIT_MMHG = 20.0

FULL_WINDOW: Final[int] = (1 << frontend.WINDOW_S) - 1
MEMORY_S: Final = 3
"""A row depends on this many earlier seconds, and on the last frame before those."""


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


def zero_state(state: np.ndarray) -> bytes:
    if state.dtype.kind == "f":
        return bytes(state.nbytes)
    # Whole numbers hold a ReLU6's output, so their lowest value stands for 0.
    return np.full_like(state, np.iinfo(state.dtype).min).tobytes()


class Shared:
    """The student's tensors, which streams on any thread take turns to use.

    In a bundle of format 1, `trunk` and `heads` are one graph, whose last state is the rows.
    """

    def __init__(self, trunk: Runtime, heads: Runtime) -> None:
        self.is_one_graph = trunk is heads
        self.run_trunk, self.run_heads, self.turn = trunk.run, heads.run, locks.new_lock()
        ports = {**trunk.ports, **heads.ports}
        names = sorted(name for name in ports if name.startswith("past"))
        pasts = [ports[name] for name in names]
        presents = [ports[name.replace("past", "present")] for name in names]
        if self.is_one_graph:
            ports["rows"], ports["row"] = pasts.pop(), presents.pop()[0, 0, -1]

        self.frames, self.pooling = as_bytes(ports["frames"]), as_bytes(ports["pooling"])
        self.features, self.spectra = as_bytes(ports["cues"]), as_bytes(ports["spectra"])
        self.row, self.rows = as_bytes(ports["row"]), as_bytes(ports["rows"])
        self.quality_outputs, self.estimates = ports["judgements"][0], ports["estimates"][0]
        self.breathing = ports["breathing"][0]
        self.pasts = [as_bytes(past) for past in pasts]
        self.next_pasts = [
            as_bytes(present)[-past.nbytes :] for past, present in zip(pasts, presents, strict=True)
        ]
        self.zero_states = [zero_state(past) for past in pasts]
        self.zero_row, self.zero_rows = zero_state(ports["row"]), zero_state(ports["rows"])


class Network:
    """Runs on what `core` last wrote."""

    quality_outputs: list[float]
    breathing: list[float]

    def __init__(self, shared: Shared, core: frontend.Core) -> None:
        self._shared, self._core = shared, core
        self.estimates: list[float] = []
        self._states = shared.zero_states.copy()
        self._rows = shared.zero_rows  # one for each second of the window, oldest first
        self._usable = 0

    def restart(self) -> None:
        self._states, self._rows = self._shared.zero_states.copy(), self._shared.zero_rows

    def skip(self) -> None:
        """Only keep the second's last frames. The trunk is right again after MEMORY_S steps."""
        self._states[0] = self._core.frame_bytes[-len(self._states[0]) :]

    def step(self, usable: int) -> None:
        """Run the trunk on a second, which replaces `quality_outputs`."""
        shared, states, self._usable = self._shared, self._states, usable
        with shared.turn:
            shared.frames[:] = self._core.frame_bytes
            for place, state in enumerate(states):
                shared.pasts[place][:] = state
            if shared.is_one_graph:
                self._run_heads()
            else:
                shared.run_trunk()
            for place, next_past in enumerate(shared.next_pasts):
                states[place] = next_past.tobytes()
            self.quality_outputs, row = shared.quality_outputs.tolist(), shared.row.tobytes()
        self._rows = self._rows[len(row) :] + row

    def estimate(self) -> None:
        """Run the heads after the newest step, which replaces `estimates` and `breathing`."""
        if not self._shared.is_one_graph:
            with self._shared.turn:
                self._run_heads()

    def _run_heads(self) -> None:
        shared, core = self._shared, self._core
        shared.rows[:], shared.pooling[:] = self._rows, _pooling_bytes(self._usable)
        shared.features[:], shared.spectra[:] = core.feature_bytes, core.breathing_bytes
        shared.run_heads()
        self.estimates, self.breathing = shared.estimates.tolist(), shared.breathing.tolist()

    def discard(self, age_s: int) -> None:
        """Keep one second out of later estimates. The newest has age 0."""
        zeros = self._shared.zero_row
        end = len(self._rows) - age_s * len(zeros)
        self._rows = self._rows[: end - len(zeros)] + zeros + self._rows[end:]
