"""The motion hold-off: after a doubtful half minute, a heart rate needs some good seconds."""

from enum import Enum, auto

from ppg_sdk.decisions import thresholds


class Motion(Enum):
    STILL = auto()
    """Quality has been high for a long time, and one usable second gives a rate."""
    HELD_OFF = auto()
    """Quality has often been low, and the newest beats may be strides. No rate is given."""
    STEADY_AGAIN = auto()
    """Quality has often been low, but has been high for the last few seconds."""


class MotionHoldOff:
    def __init__(self) -> None:
        self._long_shortfall = 0.0
        self._recent_quality = 0.0

    @property
    def state(self) -> Motion:
        if self._long_shortfall < thresholds.MOVING_FROM:
            return Motion.STILL
        if self._recent_quality < thresholds.STEADY_FROM:
            return Motion.HELD_OFF
        return Motion.STEADY_AGAIN

    def start_replay(self) -> None:
        """The replay's own seconds will tip the recent quality one way or the other."""
        self._recent_quality = thresholds.STEADY_FROM

    def note_recent(self, quality: float) -> None:
        """Call for each second that is analysed, new or replayed."""
        self._recent_quality += (quality - self._recent_quality) / thresholds.STEADY_MEMORY_S

    def note_long(self, quality: float) -> None:
        """Call for each new second that seems to hold a pulse. An empty probe is not motion."""
        self._long_shortfall += (1 - quality - self._long_shortfall) / thresholds.MOTION_MEMORY_S
