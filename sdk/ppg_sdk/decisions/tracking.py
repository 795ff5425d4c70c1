"""The tracking state machine, and the status that it gives each second."""

from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import NamedTuple

from ppg_sdk import frontend
from ppg_sdk.decisions.beats import FoundBeat
from ppg_sdk.reading import Status


class Tracking(Enum):
    FILLING = auto()
    """Fewer than 8 s have passed since the start, or since the sensor was off."""
    SEARCHING = auto()
    """Each second, scale and polarity are decided afresh from the last 8 s, which are replayed."""
    LOCKED = auto()
    """Each second is analysed once. The polarity is fixed, since a flip would fake ectopy."""


class Finding(NamedTuple):
    """What was found in the newest second."""

    analysed: bool = False
    """Whether the core has filtered it."""
    pulse_seen: bool = False
    quality: float = 0.0
    has_rate: bool = False
    """Whether the core's pulse rate can be believed."""
    has_tracked_rate: bool = False
    """Whether the rate tracker gives one in its place."""


NOTHING = Finding()


class Tracker(ABC):
    """Moves between the states. A subclass says what counts as a pulse."""

    def __init__(self, core: frontend.Core, known_sign: int) -> None:
        self._core, self._known_sign = core, known_sign
        self._last_gap_s = self._last_sensor_off_s = 0
        self.state = Tracking.FILLING
        self.sign = 0
        """1 or -1 while locked on an upright or an inverted pulse, and otherwise 0."""
        self.finding = NOTHING
        self.status = Status.WARMING_UP
        self.quality = 0.0

    @abstractmethod
    def _search(self) -> Finding:
        """Replay the last 8 s, and call `_lock` if they hold a pulse."""

    @abstractmethod
    def _follow(self) -> Finding:
        """Analyse the newest second, and call `_unlock` if the pulse is lost."""

    @abstractmethod
    def release_beats(self) -> list[FoundBeat]:
        """The beats to report. Call it once for each second that is `ok`."""

    def _lock(self, sign: int) -> None:
        self.state, self.sign = Tracking.LOCKED, sign

    def _unlock(self) -> None:
        self.state, self.sign = Tracking.SEARCHING, 0

    def advance(self, sensor_off: bool) -> None:
        """Take in the second that the core has just completed."""
        now_s, gap = self._core.seconds, self._core.had_gap
        if gap or sensor_off:
            self._last_gap_s = now_s
        if sensor_off:
            self._unlock()
            self.state, self._last_sensor_off_s = Tracking.FILLING, now_s
        elif (
            self.state is Tracking.FILLING and now_s - self._last_sensor_off_s >= frontend.ACQUIRE_S
        ):
            self.state = Tracking.SEARCHING

        self.finding = NOTHING if self.state is Tracking.FILLING else self._analyse()
        self.status = self._status(sensor_off, gap)
        self.quality = 0.0 if gap else self.finding.quality

    def _analyse(self) -> Finding:
        if self.state is Tracking.LOCKED:
            return self._follow()
        return NOTHING if self._core.had_gap else self._search()

    def _status(self, sensor_off: bool, gap: bool) -> Status:
        if sensor_off:
            return Status.SENSOR_OFF
        if gap:
            return Status.GAP
        if self.finding.has_rate:
            return Status.OK
        if self.finding.has_tracked_rate:
            return Status.RATE_ONLY
        soon_after_gap = self._core.seconds - self._last_gap_s < frontend.ACQUIRE_S
        if soon_after_gap and (self.finding.pulse_seen or self.state is not Tracking.LOCKED):
            return Status.WARMING_UP
        return Status.POOR_SIGNAL if self.finding.pulse_seen else Status.NO_PULSE
