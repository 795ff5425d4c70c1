"""What a bundle says about its network. docs/bundles.md describes the stored form."""

import math
from dataclasses import dataclass, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from ppg_sdk import frontend

FORMAT_VERSION = 2
"""Format 1 has no rate tracker and no `arrhythmia`, and its student is one graph."""
NEVER = 2.0
"""A probability that no label reaches."""

FRONT_END = {
    "version": frontend.FRONT_END_VERSION,
    "rate_hz": frontend.RATE_HZ,
    "frame_rate_hz": frontend.FRAME_RATE_HZ,
    "window_s": frontend.WINDOW_S,
}


@dataclass(frozen=True)
class RhythmClass:
    name: str
    label: str
    """Classes with one label add up their probabilities, and the first one's settings count."""
    abnormal: bool
    sudden: bool
    """A tachycardia whose wave a fast sinus rhythm can share, so the beats must differ too."""
    start: float
    """The probability that first earns the label, or NEVER."""
    hold: float
    """The probability that keeps it."""


@dataclass(frozen=True)
class Thresholds:
    usable: float
    """The network's quality at which a second counts."""
    lock: float
    """The mean quality of a replay at which the tracker locks on its pulse."""
    lost_beats: float
    """A second's expected count of beats with no pulse is taken as 0 up to this."""
    lone_lost_beat: float
    """Outside AF, a beat is added only from this count: the interval may be a true pause."""
    breathing: float
    """The probability that must lie near the respiratory rate."""
    reshaped: float | None = None
    """From this mean probability of a reshaped pulse, pressure is withheld. Format 1 has none."""


@dataclass(frozen=True)
class TrackerThresholds:
    """Probabilities that the rate tracker puts near a rate."""

    with_acceleration: float
    """From this, its own rate is given."""
    without_acceleration: float
    """The same, while it carries on from trusted beats."""
    to_start: float
    """The same, for a rate that follows on from none. A stride alone seldom reaches it."""
    contradicts: float
    """Under this, the beats' rate is withheld."""
    contradicts_in_motion: float
    """The same, while the accelerometer shows motion."""


@dataclass(frozen=True)
class PressureFit:
    """How the pulse becomes one pressure, systolic or diastolic.

    A score is the weights times the core's `shape`, plus the gain times the network's output.
    """

    typical_mmhg: float
    typical_score_mmhg: float
    weights: list[float]
    gain_mmhg: float
    below_mmhg: float
    above_mmhg: float
    cuff_weights: list[float]
    """With `cuff_gain_mmhg`, these give the score whose change follows a cuff reading."""
    cuff_gain_mmhg: float
    cuff_return: float
    """The share of the way from the cuff back to typical that pressure goes in the end."""
    cuff_memory: float
    """The same, towards what the person's earlier readings say."""
    cuff_spread_mmhg: float
    """Half the range long after the cuff."""


@dataclass(frozen=True)
class Manifest:
    format_version: int
    front_end: dict[str, int]
    sha256: dict[str, str]
    activation: Literal["softmax", "sigmoid"]
    temperature: float
    """The logits are divided by this, which calibrates the probabilities."""
    classes: list[RhythmClass]
    thresholds: Thresholds
    systolic: PressureFit
    diastolic: PressureFit
    tracker: TrackerThresholds | None = None
    """None if the bundle has no rate tracker."""
    arrhythmia: RhythmClass | None = None
    """For the abnormal classes together. Every abnormal label needs it to start, and it is the
    label where no other is likely enough."""

    @property
    def graphs(self) -> list[str]:
        """The names of its networks' files, without their endings."""
        student = ["student"] if "student.onnx" in self.sha256 else ["trunk", "heads"]
        return [*student, "tracker"] if self.tracker else student


_Parsed = TypeVar("_Parsed")


def parse(kind: type[_Parsed], value: Any, where: str) -> _Parsed:
    """Build `kind` from JSON values, or raise a ValueError that names the field at fault."""
    origin, inner = get_origin(kind), get_args(kind)
    parsed: Any = value
    if origin is UnionType:  # of one type and None
        parsed = None if value is None else parse(inner[0], value, where)
    elif is_dataclass(kind) and isinstance(value, dict):
        fields = get_type_hints(kind).items()
        parsed = kind(**{n: parse(hint, value.get(n), f"{where}.{n}") for n, hint in fields})
    elif origin is list and isinstance(value, list) and value:
        parsed = [parse(inner[0], item, f"{where}[{i}]") for i, item in enumerate(value)]
    elif origin is dict and isinstance(value, dict):
        parsed = {key: parse(inner[1], item, f"{where}.{key}") for key, item in value.items()}
    elif kind is float and type(value) in (int, float) and math.isfinite(value):
        parsed = float(value)
    elif not (value in inner if origin is Literal else type(value) is kind and kind is not float):
        raise ValueError(f"{where} is {'missing' if value is None else f'not valid: {value!r}'}")
    return parsed  # type: ignore[no-any-return]
