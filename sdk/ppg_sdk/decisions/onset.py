"""How a fast pulse began. That, more than its wave, tells SVT and VT from a fast sinus rhythm."""

from collections import deque
from enum import Enum, auto

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds


class Onset(Enum):
    NOT_FAST = auto()
    """100 bpm or less."""
    UNSEEN = auto()
    """Faster, and how it began is not known."""
    GRADUAL = auto()
    """It was seen to climb there, as the sinus node does."""
    SUDDEN = auto()
    """It jumped there within a beat, but the network doubts a run."""
    RUN = auto()
    """It jumped, and the network believed in a run too."""


class OnsetTracker:
    def __init__(self) -> None:
        self.state = Onset.UNSEEN
        self._rates_bpm = deque[float](maxlen=frontend.WINDOW_S)
        self._fastest_bpm = 0.0  # since the jump

    def forget(self) -> None:
        self.state = Onset.UNSEEN
        self._rates_bpm.clear()

    def advance(self, rate_bpm: float, rate_jump: float, run_probability: float) -> Onset:
        """Call once a second. `rate_jump` is the core's."""
        self._rates_bpm.append(rate_bpm)
        if rate_bpm <= thresholds.TACHYCARDIA_ABOVE_BPM:
            self.state = Onset.NOT_FAST
        elif self.state in (Onset.SUDDEN, Onset.RUN):
            self._fastest_bpm = max(self._fastest_bpm, rate_bpm)
            if rate_bpm < thresholds.RUN_ENDS_BELOW * self._fastest_bpm:
                self.state = Onset.UNSEEN
        elif self._jumped(rate_bpm, rate_jump):
            self.state, self._fastest_bpm = Onset.SUDDEN, rate_bpm
        elif self._climbed_steeply(rate_bpm):
            self.state = Onset.UNSEEN
        elif self.state is Onset.NOT_FAST:
            self.state = Onset.GRADUAL
        if self.state is Onset.SUDDEN and run_probability >= thresholds.RUN_LIKELY:
            self.state = Onset.RUN
        return self.state

    def _jumped(self, rate_bpm: float, rate_jump: float) -> bool:
        if rate_jump < thresholds.SUDDEN_JUMP:
            return False
        # A jump down, or beats that were missed for a moment, leave the rate no higher than before.
        return rate_bpm >= thresholds.JUMP_RAISES_RATE * self._rates_bpm[0]

    def _climbed_steeply(self, rate_bpm: float) -> bool:
        """A jump among unusable beats shows only in the rate, which is a mean."""
        lately_bpm = list(self._rates_bpm)[-frontend.RATE_WINDOW_S - 1 :]
        return rate_bpm >= thresholds.SUDDEN_JUMP * min(lately_bpm)
