"""Tracking with no network. The C core's own lock decides, as it does in firmware."""

from ppg_sdk import frontend
from ppg_sdk.decisions.beats import FoundBeat
from ppg_sdk.decisions.tracking import Finding, Tracker


class CoreTracker(Tracker):
    def __init__(self, core: frontend.Core, known_sign: int) -> None:
        super().__init__(core, known_sign)
        self._core_lock = frontend.Lock(known_sign)

    def advance(self, sensor_off: bool) -> None:
        if sensor_off:
            self._core_lock = frontend.Lock(self._known_sign)
        super().advance(sensor_off)

    def release_beats(self) -> list[FoundBeat]:
        return self._core_lock.beats

    def _search(self) -> Finding:
        return self._follow()  # the core knows by itself which of the two to do

    def _follow(self) -> Finding:
        lock = self._core_lock
        has_rate = self._core.follow(lock)
        if lock.sign:
            self._lock(lock.sign)
        else:
            self._unlock()
        return Finding(lock.analysed, lock.pulse_seen, lock.quality, has_rate)
