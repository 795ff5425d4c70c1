"""What a reader of a recording must not miss, gathered as its readings go by."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from ppg_sdk import Alarm, AlarmKind, Priority, Reading, Status
from ppg_sdk.decisions.thresholds import PAUSE_S


class Extreme(NamedTuple):
    value: float
    time_s: float
    """For a length of time, its start."""


@dataclass
class Findings:
    seconds: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    slowest: Extreme | None = None
    fastest: Extreme | None = None
    lowest_spo2: Extreme | None = None
    longest_pause: Extreme | None = None
    longest_silence: Extreme | None = None
    """With no heart rate, after there had been one."""
    last_rate_s: float = 0
    calibrated_s: list[list[float]] = field(default_factory=list)
    """From when to when a cuff reading was in force."""
    _alarms: dict[tuple[AlarmKind, float], Alarm] = field(default_factory=dict)

    def add(self, reading: Reading, alarms: Iterable[Alarm]) -> bool:
        """False if it repeats the last second, as a flush may."""
        for alarm in alarms:
            self._alarms[alarm.kind, alarm.start_s] = alarm
        if (passed_s := int(reading.time_s) - self.seconds) <= 0:
            return False
        self.seconds += passed_s
        self.statuses[reading.status] += passed_s  # more than one only within a long gap
        self._note_rate(reading)
        self._note_pauses(reading)
        percent = reading.spo2_percent
        if percent and (self.lowest_spo2 is None or percent < self.lowest_spo2.value):
            self.lowest_spo2 = Extreme(percent, reading.time_s)
        if reading.blood_pressure and reading.blood_pressure.calibrated:
            if not self.calibrated_s or self.calibrated_s[-1][1] < reading.time_s - 1:
                self.calibrated_s.append([reading.time_s - 1] * 2)
            self.calibrated_s[-1][1] = reading.time_s
        return True

    def _note_rate(self, reading: Reading) -> None:
        if rate_bpm := reading.heart_rate_bpm:
            self.last_rate_s = reading.time_s
            if self.slowest is None or rate_bpm < self.slowest.value:
                self.slowest = Extreme(rate_bpm, reading.time_s)
            if self.fastest is None or rate_bpm > self.fastest.value:
                self.fastest = Extreme(rate_bpm, reading.time_s)
        elif self.last_rate_s:
            silent_s = reading.time_s - self.last_rate_s
            if self.longest_silence is None or silent_s > self.longest_silence.value:
                self.longest_silence = Extreme(silent_s, self.last_rate_s)

    def _note_pauses(self, reading: Reading) -> None:
        longest_s = self.longest_pause.value if self.longest_pause else PAUSE_S
        for beat in reading.beats:
            if (length_s := (beat.interval_ms or 0) / 1000) > longest_s:
                self.longest_pause, longest_s = Extreme(length_s, beat.time_s - length_s), length_s
        if (length_s := reading.pulseless_s or 0) > longest_s:
            self.longest_pause = Extreme(length_s, reading.time_s - length_s)

    @property
    def rated_s(self) -> int:
        """For how long there was a heart rate."""
        return self.statuses[Status.OK] + self.statuses[Status.RATE_ONLY]

    @property
    def alarms(self) -> list[Alarm]:
        """In order. Those of the kind `rhythm` are left out, as they are the episodes."""
        alarms = (each for each in self._alarms.values() if each.kind is not AlarmKind.RHYTHM)
        return sorted(alarms, key=lambda alarm: alarm.start_s)

    def to_dict(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "_alarms"}
        return own | {"alarms": [Alarm.to_dict(alarm) for alarm in self.alarms]}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        findings = cls(stored["seconds"], Counter(stored["statuses"]))
        findings.last_rate_s, findings.calibrated_s = stored["last_rate_s"], stored["calibrated_s"]
        for name in "slowest", "fastest", "lowest_spo2", "longest_pause", "longest_silence":
            setattr(findings, name, stored[name] and Extreme(*stored[name]))
        for each in stored["alarms"]:
            alarm = Alarm(
                **each | {"kind": AlarmKind(each["kind"]), "priority": Priority(each["priority"])}
            )
            findings._alarms[alarm.kind, alarm.start_s] = alarm
        return findings
