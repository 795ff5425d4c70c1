"""The technical alarm: nobody is being watched."""

from dataclasses import replace

from ppg_sdk.alarms import limits
from ppg_sdk.alarms.alarm import Alarm, AlarmKind, Priority
from ppg_sdk.reading import Reading, Status


class SignalAlarm:
    def __init__(self) -> None:
        self._alarm: Alarm | None = None
        self._silent_since_s: float | None = None
        self._back_since_s: float | None = None

    def update(self, reading: Reading, is_explained: bool) -> list[Alarm]:
        """`is_explained` says that another alarm already tells why there is no heart rate."""
        now_s = reading.time_s
        if reading.heart_rate_bpm is None and not is_explained:
            self._back_since_s = None
            if self._silent_since_s is None:
                self._silent_since_s = now_s - 1
            is_off = reading.status is Status.SENSOR_OFF
            delay_s = limits.SENSOR_OFF_DELAY_S if is_off else limits.NO_SIGNAL_DELAY_S
            if self._alarm is None and now_s - self._silent_since_s >= delay_s:
                self._alarm = Alarm(AlarmKind.NO_SIGNAL, Priority.LOW, self._silent_since_s)
            return [self._alarm] if self._alarm else []

        self._silent_since_s = None
        if (alarm := self._alarm) is None:
            return []
        if self._back_since_s is None:
            self._back_since_s = now_s - 1
        if now_s - self._back_since_s < limits.SIGNAL_BACK_S:
            return [alarm]
        self._alarm = None
        return [replace(alarm, end_s=self._back_since_s)]
