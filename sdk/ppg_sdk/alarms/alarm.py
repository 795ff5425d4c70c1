"""What `Alarms` reports."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class AlarmKind(StrEnum):
    BRADYCARDIA = "bradycardia"
    TACHYCARDIA = "tachycardia"
    PAUSE = "pause"
    PULSE_LOST = "pulse_lost"
    """A clear pulse has stopped, with no sign of a probe fault."""
    LOW_SPO2 = "low_spo2"
    RHYTHM = "rhythm"
    """An episode."""
    NO_SIGNAL = "no_signal"
    """There is no heart rate, and the signal does not say why. The person is not being watched."""


class Priority(StrEnum):
    """As in IEC 60601-1-8: respond at once, soon, or when there is time."""

    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


@dataclass(frozen=True, slots=True)
class Alarm:
    """Its kind and its start name it. Its priority can rise while it lasts."""

    kind: AlarmKind
    priority: Priority
    start_s: float
    """When the condition began, which is before the alarm is first reported."""
    end_s: float | None = None
    """None while it lasts."""
    extreme: float | None = None
    """The lowest or highest rate so far in bpm, the lowest SpO2, or the seconds without a pulse."""
    rhythm: str | None = None
    """The episode's label, if the kind is `rhythm`."""

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in Alarm.__slots__}
        return fields | {"kind": self.kind.value, "priority": self.priority.value}
