"""What a stream reports on each hop."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NoReturn


class Status(StrEnum):
    OK = "ok"
    RATE_ONLY = "rate_only"
    """There is a heart rate, but single beats cannot be trusted, so there is nothing else."""
    WARMING_UP = "warming_up"
    """Too little signal has come since the start, or since a gap."""
    NO_PULSE = "no_pulse"
    """The signal holds no pulse. That may be the patient as well as the probe."""
    POOR_SIGNAL = "poor_signal"
    """There may be a pulse, but motion or noise hides its beats."""
    GAP = "gap"
    """Samples are missing."""
    SENSOR_OFF = "sensor_off"
    """The device itself says that it is off the skin."""


class Probabilities(dict[str, float]):
    """A dict that cannot be changed. Unlike a mapping proxy, it can be copied and pickled."""

    __slots__ = ()

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a reading cannot be changed")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Probabilities, (dict(self),)


@dataclass(frozen=True, slots=True)
class BloodPressure:
    """Each range is a (low, high) that holds the true pressure about nine times in ten."""

    systolic_mmhg: float
    diastolic_mmhg: float
    systolic_range_mmhg: tuple[float, float]
    diastolic_range_mmhg: tuple[float, float]
    calibrated: bool

    def to_dict(self) -> dict[str, Any]:
        return {
            "systolic_mmhg": self.systolic_mmhg,
            "diastolic_mmhg": self.diastolic_mmhg,
            "systolic_range_mmhg": list(self.systolic_range_mmhg),
            "diastolic_range_mmhg": list(self.diastolic_range_mmhg),
            "calibrated": self.calibrated,
        }


@dataclass(frozen=True, slots=True)
class Beat:
    time_s: float
    """Of its systolic peak, on the input's time axis."""
    interval_ms: float | None
    """From the upstroke of the beat before. None across anything doubtful; a pause has one."""
    amplitude: float
    """From foot to peak, in the input's units."""
    premature: bool

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}


class Ending(StrEnum):
    RHYTHM_CHANGE = "rhythm_change"
    """Another label took its place."""
    UNCERTAIN = "uncertain"
    """There was a pulse, but no label for a minute."""
    SIGNAL_LOSS = "signal_loss"
    FLUSH = "flush"


@dataclass(frozen=True, slots=True)
class Episode:
    """From the onset of an abnormal rhythm to the last second with its label. Only `rhythm_change`
    says that the rhythm itself has ended."""

    rhythm: str
    start_s: float
    end_s: float | None = None
    """None while it lasts."""
    ended_by: Ending | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "rhythm": self.rhythm,
            "start_s": self.start_s,
            "end_s": self.end_s,
            "ended_by": self.ended_by and self.ended_by.value,
        }


@dataclass(frozen=True, slots=True)
class Reading:
    """A value that the signal does not support is None.

    All vital signs are unless `status` is `ok`, except the heart rate when it is `rate_only`.
    """

    time_s: float
    """Seconds of input consumed when the reading fell due."""
    status: Status
    quality: float
    """From 0 to 1: how likely the newest beats are to be right."""
    beat_times_s: tuple[float, ...] = ()
    """Systolic peaks confirmed since the last reading, on the input's time axis."""
    heart_rate_bpm: float | None = None
    sdnn_ms: float | None = None
    rmssd_ms: float | None = None
    pnn50_percent: float | None = None
    respiratory_rate_bpm: float | None = None
    rhythm_probabilities: Probabilities | None = None
    rhythm: str | None = None
    """The label to act on, given only on enough evidence."""
    blood_pressure: BloodPressure | None = None
    episodes: tuple[Episode, ...] = ()
    """Those that have ended since the last reading, then any in progress."""
    beats: tuple[Beat, ...] = ()
    """Those of `beat_times_s`."""
    pulseless_s: float | None = None
    """Since the last beat of a clear pulse, if that is over 2 s and the probe shows no fault."""
    spo2_percent: float | None = None
    """From red and infrared light, by the sensor's curve."""

    def to_dict(self) -> dict[str, Any]:
        """Every field, in the types that JSON has."""
        return {name: getattr(self, name) for name in self.__slots__} | {
            "status": self.status.value,
            "beat_times_s": list(self.beat_times_s),
            "rhythm_probabilities": self.rhythm_probabilities and dict(self.rhythm_probabilities),
            "blood_pressure": self.blood_pressure and self.blood_pressure.to_dict(),
            "episodes": [episode.to_dict() for episode in self.episodes],
            "beats": [beat.to_dict() for beat in self.beats],
        }
