"""Pauses, and a pulse that does not come back."""

from dataclasses import replace

from ppg_sdk.alarms import limits
from ppg_sdk.alarms.alarm import Alarm, AlarmKind, Priority
from ppg_sdk.reading import Reading

_SEEN_WITHIN_S = 0.15  # a reading describes the signal up to this long before its time


def _pause(start_s: float, length_s: float, end_s: float | None = None) -> Alarm:
    priority = Priority.HIGH if length_s >= limits.ASYSTOLE_S else Priority.MEDIUM
    return Alarm(AlarmKind.PAUSE, priority, start_s, end_s, length_s)


class PauseAlarm:
    def __init__(self, pause_s: float) -> None:
        self._pause_s = pause_s
        self.alarm: Alarm | None = None
        """The one in progress."""

    def update(self, reading: Reading) -> list[Alarm]:
        alarms = []
        for beat in reading.beats:
            length_s = (beat.interval_ms or 0) / 1000
            if self.alarm:
                alarms.append(self._ended(self.alarm, beat.time_s, length_s))
            elif round(length_s, 1) >= self._pause_s:
                alarms.append(_pause(beat.time_s - length_s, length_s, beat.time_s))

        pulseless_s = reading.pulseless_s
        if pulseless_s is not None and pulseless_s >= self._pause_s + _SEEN_WITHIN_S:
            alarms += self._go_on(reading.time_s, pulseless_s)
        elif self.alarm and not self._awaits_its_beat(self.alarm, reading.time_s):
            alarms.append(
                self._ended(self.alarm, self.alarm.start_s + (self.alarm.extreme or 0), 0)
            )
        return [*alarms, self.alarm] if self.alarm else alarms

    def _awaits_its_beat(self, alarm: Alarm, now_s: float) -> bool:
        """The beat that ends a pause is reported a little after it stirs the signal."""
        stirred_s = now_s - alarm.start_s - (alarm.extreme or 0)
        return alarm.kind is AlarmKind.PAUSE and stirred_s < limits.BEAT_REPORTED_WITHIN_S

    def _go_on(self, now_s: float, pulseless_s: float) -> list[Alarm]:
        """Returns the pause, if it has just become a lost pulse."""
        before = self.alarm
        start_s = before.start_s if before else now_s - pulseless_s
        if pulseless_s < limits.PULSE_LOST_S:
            self.alarm = _pause(start_s, pulseless_s)
            return []
        self.alarm = Alarm(AlarmKind.PULSE_LOST, Priority.HIGH, start_s, None, pulseless_s)
        if before and before.kind is AlarmKind.PAUSE:
            return [_pause(start_s, pulseless_s, now_s)]
        return []

    def _ended(self, alarm: Alarm, end_s: float, interval_s: float) -> Alarm:
        self.alarm, length_s = None, interval_s or end_s - alarm.start_s
        if alarm.kind is AlarmKind.PAUSE:
            return _pause(alarm.start_s, length_s, end_s)
        return replace(alarm, end_s=end_s, extreme=length_s)
