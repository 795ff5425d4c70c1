"""Alarms from readings. There is no I/O here, so they are the same live and on a file."""

from collections.abc import Iterable
from dataclasses import replace

from ppg_sdk.alarms.alarm import Alarm, AlarmKind, Priority
from ppg_sdk.alarms.oxygen import OxygenAlarm
from ppg_sdk.alarms.pause import PauseAlarm
from ppg_sdk.alarms.rate import RateAlarm
from ppg_sdk.alarms.signal import SignalAlarm
from ppg_sdk.arguments import number_between
from ppg_sdk.decisions.thresholds import FASTEST_BPM, PAUSE_S, SLOWEST_BPM
from ppg_sdk.errors import SettingError
from ppg_sdk.reading import Episode, Reading

__all__ = ["Alarm", "AlarmKind", "Alarms", "Priority", "rhythm_priority"]

_RHYTHM_PRIORITIES = {
    "ectopy": Priority.LOW,
    "tachyarrhythmia": Priority.HIGH,
    "svt": Priority.HIGH,
    "vt": Priority.HIGH,
}
_LONGEST_PAUSE_LIMIT_S = 8


def rhythm_priority(rhythm: str) -> Priority:
    return _RHYTHM_PRIORITIES.get(rhythm, Priority.MEDIUM)


def _of_episode(episode: Episode) -> Alarm:
    priority = rhythm_priority(episode.rhythm)
    return Alarm(AlarmKind.RHYTHM, priority, episode.start_s, episode.end_s, None, episode.rhythm)


class Alarms:
    """For the readings of one stream. This is no certified alarm system.

    Args:
        low_bpm: a heart rate under this is a bradycardia.
        high_bpm: one over this is a tachycardia.
        pause_s: this long from one beat to the next is a pause. From 2 to 8.
        low_spo2_percent: an SpO2 under this is low. From 51 to 100.
    """

    def __init__(
        self,
        *,
        low_bpm: float = 50,
        high_bpm: float = 120,
        pause_s: float = 3,
        low_spo2_percent: float = 90,
    ) -> None:
        self._low_spo2_percent = number_between("low_spo2_percent", low_spo2_percent, 51, 100)
        self._low_bpm = number_between("low_bpm", low_bpm, SLOWEST_BPM, FASTEST_BPM)
        self._high_bpm = number_between("high_bpm", high_bpm, SLOWEST_BPM, FASTEST_BPM)
        self._pause_s = number_between("pause_s", pause_s, PAUSE_S, _LONGEST_PAUSE_LIMIT_S)
        if low_bpm >= high_bpm:
            raise SettingError(f"low_bpm must be under high_bpm, not {low_bpm:g} and {high_bpm:g}")
        self.reset()

    def reset(self) -> None:
        """Start again for a new person."""
        self._slow = RateAlarm(AlarmKind.BRADYCARDIA, self._low_bpm)
        self._fast = RateAlarm(AlarmKind.TACHYCARDIA, self._high_bpm)
        self._pause, self._signal = PauseAlarm(self._pause_s), SignalAlarm()
        self._oxygen = OxygenAlarm(self._low_spo2_percent)
        self._in_progress: list[Alarm] = []
        self._time_s = 0.0

    def update(self, reading: Reading, device_spo2_percent: float | None = None) -> list[Alarm]:
        """The alarms that have just ended, then those in progress, the most urgent first.

        Where the reading and the device both have an SpO2, the lower counts.
        """
        spo2_percent = reading.spo2_percent
        if device_spo2_percent is not None and 0 < device_spo2_percent <= (spo2_percent or 100):
            spo2_percent = device_spo2_percent
        alarms = []
        if reading.time_s < self._time_s:  # the stream has been reset
            alarms = [replace(alarm, end_s=self._time_s) for alarm in self._in_progress]
            self.reset()
        self._time_s = reading.time_s
        alarms += self._pause.update(reading)
        alarms += self._slow.update(reading)
        alarms += self._fast.update(reading)
        alarms += self._oxygen.update(reading, spo2_percent)
        alarms += map(_of_episode, reading.episodes)
        alarms += self._signal.update(reading, is_explained=self._pause.alarm is not None)
        if not alarms:
            self._in_progress = []
            return []

        self._in_progress = [alarm for alarm in alarms if alarm.end_s is None]
        self._in_progress.sort(key=lambda alarm: list(Priority).index(alarm.priority))
        return [alarm for alarm in alarms if alarm.end_s is not None] + self._in_progress

    def over(self, readings: Iterable[Reading]) -> list[Alarm]:
        """Each alarm of a whole recording once, by its start. The last ones may have no end."""
        ended = [
            alarm for each in readings for alarm in self.update(each) if alarm.end_s is not None
        ]
        return sorted(ended + self._in_progress, key=lambda alarm: alarm.start_s)
