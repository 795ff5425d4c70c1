"""The sample rates that a file's header states, and which of them is a column's."""

import re
from collections.abc import Mapping, Sequence

from ppg_signals.names import is_another_signal, surely_ppg, time_unit_s, words

_NUMBER = r"\d+(?:[.,]\d+)?(?:e[-+]?\d+)?"
_RATE = re.compile(
    rf"(?:sampl\w*[ _]?(?:rate|freq[a-z]*)|\bfs(?![a-z]))([^\d\n]{{0,16}})({_NUMBER})\s*(k?)", re.I
)
_INTERVALS = [
    re.compile(rf"({_NUMBER}) ?([a-zµ]+)/sample", re.I),
    re.compile(rf"(?:^interval=|sampl\w*[ _]?(?:interval|period))\W*({_NUMBER}) ?([a-zµ]+)", re.I),
]
_IS_NO_SAMPLE_RATE = re.compile(r"\b(hr|heart|pulse rate|bpm|temp\w*|eda|gsr|imu)\b")


def _number(text: str) -> float:
    if re.fullmatch(r"[1-9]\d?,000", text):
        return float(text.replace(",", ""))
    return float(text.replace(",", "."))


def rates_in(lines: Sequence[str]) -> dict[str, float]:
    """Each under the words that stand beside it."""
    rates_hz = {}
    for number, line in enumerate(lines):
        start = 0
        for found in _RATE.finditer(line):
            about = f"{number}.{start} {line[start : found.start()]} {found[1]}"
            rates_hz[about], start = _number(found[2]) * (1000 if found[3] else 1), found.end()
        for found in filter(None, (pattern.search(line) for pattern in _INTERVALS)):
            if (unit_s := time_unit_s(found[2])) and (interval := _number(found[1])):
                rates_hz[f"{number} {line[: found.start()]}"] = round(1 / (interval * unit_s), 6)
    return rates_hz


def rate_of(column: str, rates_hz: Mapping[str, float]) -> float | None:
    """The one that is stated for that column, or for all. None if that is in doubt."""
    stated = {about: rate_hz for about, rate_hz in rates_hz.items() if 0 < rate_hz < 1e7}
    own = {hz for about, hz in stated.items() if set(words(about)) & set(words(column))}
    if len(own) == 1:
        return own.pop()
    general = {
        about: rate_hz
        for about, rate_hz in stated.items()
        if not is_another_signal(about) and not _IS_NO_SAMPLE_RATE.search(" ".join(words(about)))
    }
    of_ppg = {rate_hz for about, rate_hz in general.items() if surely_ppg({0: about})}
    found = of_ppg or set(general.values())
    return found.pop() if len(found) == 1 else None
