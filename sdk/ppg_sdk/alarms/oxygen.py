"""The lower limit of SpO2."""

from dataclasses import replace

from ppg_sdk.alarms import limits
from ppg_sdk.alarms.alarm import Alarm, AlarmKind, Priority
from ppg_sdk.reading import Reading


class OxygenAlarm:
    def __init__(self, limit_percent: float) -> None:
        self._limit_percent = limit_percent
        self._alarm: Alarm | None = None
        self._under_since_s: float | None = None
        self._inside_since_s: float | None = None
        self._last_value_s = self._last_sign_of_life_s = 0.0

    def update(self, reading: Reading, percent: float | None) -> list[Alarm]:
        now_s = reading.time_s
        if percent is not None or reading.heart_rate_bpm is not None:
            self._last_sign_of_life_s = now_s
        if percent is None:
            return self._without_a_value(now_s)
        self._last_value_s = now_s
        if percent < self._limit_percent:
            self._note_low(percent, now_s)
            return [self._alarm] if self._alarm else []

        self._under_since_s = None
        if self._alarm is None:
            return []
        if percent < min(self._limit_percent + limits.SPO2_HYSTERESIS, 100):
            self._inside_since_s = None
        elif self._inside_since_s is None:
            self._inside_since_s = now_s
        elif now_s - self._inside_since_s >= limits.RECOVERY_S:
            return self._end(self._inside_since_s)
        return [self._alarm]

    def _without_a_value(self, now_s: float) -> list[Alarm]:
        """SpO2 may have fallen off the end of its curve, so a pulse alone keeps the alarm up."""
        if now_s - self._last_value_s >= limits.OUTLASTS_SILENCE_S:
            self._under_since_s = None
        if now_s - self._last_sign_of_life_s >= limits.OUTLASTS_SILENCE_S:
            return self._end(self._last_sign_of_life_s)
        return [self._alarm] if self._alarm else []

    def _note_low(self, percent: float, now_s: float) -> None:
        self._inside_since_s = None
        if self._under_since_s is None:
            self._under_since_s = now_s
        start_s = self._under_since_s
        if self._alarm and self._alarm.extreme is not None:
            start_s, percent = self._alarm.start_s, min(percent, self._alarm.extreme)
        is_deep = percent <= self._limit_percent - limits.DESATURATION_BELOW
        delay_s = limits.DESATURATION_DELAY_S if is_deep else limits.SPO2_DELAY_S
        if self._alarm or now_s - start_s >= delay_s:
            priority = Priority.HIGH if is_deep else Priority.MEDIUM
            self._alarm = Alarm(AlarmKind.LOW_SPO2, priority, start_s, None, percent)

    def _end(self, end_s: float) -> list[Alarm]:
        alarm, self._alarm = self._alarm, None
        self._under_since_s = self._inside_since_s = None
        return [replace(alarm, end_s=end_s)] if alarm else []
