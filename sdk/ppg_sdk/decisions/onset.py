"""How a fast pulse began. That alone tells SVT and VT from a fast sinus rhythm."""

from collections import deque
from enum import Enum, auto

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds


class Onset(Enum):
    NOT_FAST = auto()
    """100 bpm or less."""
    GRADUAL = auto()
    """Faster, with no sudden start seen."""
    SUDDEN = auto()
    """It started suddenly or is too fast for sinus rhythm, but the network doubts a run."""
    RUN = auto()
    """The network believed in a run too. That holds until the rate falls by a tenth."""
    RUN_SLOWING = auto()
    """A run that has dipped to 100 bpm or less, but not yet by a tenth."""


MAY_BE_SINUS = Onset.NOT_FAST, Onset.GRADUAL, Onset.SUDDEN
MAY_BE_A_SUDDEN_RHYTHM = Onset.SUDDEN, Onset.RUN


class OnsetTracker:
    def __init__(self) -> None:
        self.state = Onset.NOT_FAST
        self._rates_bpm = deque[float](maxlen=frontend.WINDOW_S)
        self._run_ends_bpm = 0.0

    def forget(self) -> None:
        self.state = Onset.NOT_FAST
        self._rates_bpm.clear()

    def advance(self, rate_bpm: float, rate_jump: float, run_probability: float) -> Onset:
        """Call once a second. `rate_jump` is the core's."""
        self._rates_bpm.append(rate_bpm)
        fast = rate_bpm > thresholds.TACHYCARDIA_ABOVE_BPM
        if self.state not in MAY_BE_SINUS and rate_bpm >= self._run_ends_bpm:
            self.state = Onset.RUN if fast else Onset.RUN_SLOWING
        elif not fast:
            self.state = Onset.NOT_FAST
        elif rate_bpm < thresholds.SINUS_LIMIT_BPM and not self._jumped(rate_bpm, rate_jump):
            self.state = Onset.GRADUAL
        elif run_probability < thresholds.RUN_LIKELY:
            self.state = Onset.SUDDEN
        else:
            self.state, self._run_ends_bpm = Onset.RUN, thresholds.RUN_ENDS_BELOW * rate_bpm
        return self.state

    def _jumped(self, rate_bpm: float, rate_jump: float) -> bool:
        if abs(rate_jump - 2) < thresholds.DOUBLING_TOLERANCE:
            # Missed beats look the same, so the heart rate must really have been lower.
            return rate_bpm >= thresholds.SUDDEN_JUMP * min(self._rates_bpm)
        return rate_jump >= thresholds.SUDDEN_JUMP
