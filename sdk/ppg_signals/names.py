"""What the name of a file's column, or of a sensor's field, says that it holds."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

_PPG_NAMES = (r"pleth\w*|photopleth\w*", r"ppg|bvp|cardiac", r"ir|infrared")  # the surest first
_NOT_A_WAVE = {"quality", "sqi", "peak", "peaks", "rate", "bpm", "hr", "status", "flag", "ambient"}
_OTHER_SIGNAL = re.compile(
    r"ecg|ekg|eeg|emg|resp\w*|abp|art|pap|cvp|acc|accel\w*|gyro|spo|i{1,3}|av[rlf]|trigger"
)
_AXIS = re.compile(r"(?:a|acc|accel|acceler\w*?)?([xyz])?")
_ACCELERATION_UNITS = {
    "m/s2": r"m ?/ ?s ?(\^?2|²|/s)|m ?s\^?-2|mps2|ms2",
    "mg": "mg|milli-?g",
    "g": "g",
}
_TIME_UNITS_S = {
    "ns|nanos?|nanosec.*": 1e-9,
    "us|μs|usec|micros?|microsec.*": 1e-6,
    "ms|msec|millis?|millisec.*": 1e-3,
    "s|secs?|seconds?": 1.0,
    "mins?|minutes?": 60.0,
    "h|hrs|hours?": 3600.0,
    "days?": 86_400.0,
}
_TIME_WORD = re.compile(r"t|ts|.*time|time.*|stamp|elapsed|epoch|date|zeit|ticks?|tics|clock")
_COUNTER_WORD = re.compile(
    r"sample|n|i|no|nr|num|number|idx|index|seq|sequence|cnt|counter|packet|frame"
)


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def surely_ppg(names: Mapping[int, str]) -> list[int]:
    """The places whose names say most surely that they are PPG."""
    waves = {p: words(name) for p, name in names.items() if _NOT_A_WAVE.isdisjoint(words(name))}
    for pattern in _PPG_NAMES:
        if named := [p for p, name in waves.items() if any(re.fullmatch(pattern, w) for w in name)]:
            return named
    return []


def is_another_signal(name: str) -> bool:
    return any(map(_OTHER_SIGNAL.fullmatch, words(name))) or names_an_axis(name)


def named_ppg(names: Mapping[int, str]) -> list[int]:
    """Those of `surely_ppg`; or else, the places whose names do not say no."""
    return surely_ppg(names) or [
        place
        for place, name in names.items()
        if _NOT_A_WAVE.isdisjoint(words(name)) and not is_another_signal(name)
    ]


def named_lights(names: Sequence[str]) -> tuple[int, int] | None:
    """The places of the infrared and the red, if one of each is named."""
    infrared = [p for p, name in enumerate(names) if {"ir", "infrared"} & set(words(name))]
    red = [p for p, name in enumerate(names) if "red" in words(name) or words(name) == ["r"]]
    return (infrared[0], red[0]) if len(infrared) == len(red) == 1 else None


def acceleration_unit(text: str) -> str | None:
    for unit, spellings in _ACCELERATION_UNITS.items():
        if re.search(rf"(?<![a-z])({spellings})(?![a-z])", text.casefold()):
            return unit
    return None


def _axis(name: str, has_unit: bool) -> str | None:
    """x, y or z. A bare X needs a unit beside it."""
    parts = [found for word in words(name) if (found := _AXIS.fullmatch(word))]
    axes = [part[1] for part in parts if part[1]]
    says_so = has_unit or any(part[0].startswith("a") for part in parts)
    return axes[0] if len(axes) == 1 and says_so else None


def names_an_axis(name: str) -> bool:
    return _axis(name, acceleration_unit(name) is not None) is not None


def named_axes(names: Sequence[str], units: Sequence[str] = ()) -> list[int]:
    """The first x, y and z of an accelerometer whose names are otherwise alike, or none."""
    sets: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for place, name in enumerate(names):
        unit = acceleration_unit(f"{name} {units[place] if units else ''}")
        if axis := _axis(name, unit is not None):
            sets[re.sub("[xyz]", "", name.casefold())].setdefault(axis, place)
    return next(([each[axis] for axis in "xyz"] for each in sets.values() if len(each) == 3), [])


def time_unit_s(text: str) -> float | None:
    for pattern, unit_s in _TIME_UNITS_S.items():
        if any(re.fullmatch(pattern, word) for word in words(text)):
            return unit_s
    return None


def names_a_time(name: str) -> bool:
    """A unit alone names a time, but after another word it may be an interval's."""
    parts = words(name)
    return any(map(_TIME_WORD.fullmatch, parts)) or time_unit_s(" ".join(parts[:1])) is not None


def names_a_counter(name: str) -> bool:
    return any(map(_COUNTER_WORD.fullmatch, words(name)))


def place_of(column: str, names: Sequence[str]) -> list[int]:
    """The places that a user's word can mean: a name in any letter case, or a position from 1."""
    wanted = column.strip().casefold()
    places = [place for place, name in enumerate(names) if name.casefold() == wanted]
    if not places and wanted.isdecimal() and 0 < int(wanted) <= len(names):
        return [int(wanted) - 1]
    return places
