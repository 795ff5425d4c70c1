"""One stream's use of the rate tracker's network: its state, and what it puts out."""

from ppg_sdk import frontend, locks
from ppg_sdk.network import as_bytes, zero_state
from ppg_sdk.runtimes import Runtime

STATE_WIDTH = 16
SHAPES = {
    "spectra": (1, 1, frontend.RATE_BINS, frontend.RATE_CHANNELS),
    "past": (1, 1, frontend.RATE_BINS, STATE_WIDTH),
    "rates": (1, frontend.RATE_BINS + 1),
    "present": (1, 1, frontend.RATE_BINS, STATE_WIDTH),
}
"""The graph's two inputs and two outputs."""


class SharedRateNetwork:
    """A runtime's tensors, which streams on any thread take turns to use."""

    def __init__(self, runtime: Runtime) -> None:
        ports = runtime.ports
        self.run, self.turn = runtime.run, locks.new_lock()
        self.spectra, self.rates = ports["spectra"][0, 0], ports["rates"][0]
        self.past, self.present = as_bytes(ports["past"]), as_bytes(ports["present"])
        self.zero_state = zero_state(ports["past"])


class RateNetwork:
    def __init__(self, shared: SharedRateNetwork, core: frontend.Core) -> None:
        self._shared, self._core = shared, core
        self._state = shared.zero_state

    def restart(self) -> None:
        self._state = self._shared.zero_state

    def step(self, known_bpm: float) -> tuple[list[float], float]:
        """Run on the core's last 8 s. `known_bpm` is a rate to start from, or 0.

        Returns a probability for each rate and one for no pulse, and the share of the signal that
        the acceleration explains.
        """
        shared = self._shared
        with shared.turn:
            explained = self._core.rate_spectra(shared.spectra, known_bpm)
            shared.past[:] = self._state
            shared.run()
            self._state = shared.present.tobytes()
            return shared.rates.tolist(), explained
