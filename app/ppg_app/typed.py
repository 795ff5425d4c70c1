"""Cuff readings, times and numbers as people type them."""

import re

from ppg_analysis.steps import Cuff
from ppg_sdk import CalibrationError, SettingError
from ppg_sdk.decisions.pressure import checked_cuff

_PRESSURES = r"\s*(\d{1,4}(?:\.\d+)?)\s*/\s*(\d{1,4}(?:\.\d+)?)\s*(?:mmHg\s*)?"


def pressures(text: str) -> list[float]:
    if not (found := re.fullmatch(_PRESSURES, text, re.IGNORECASE)):
        raise CalibrationError(f"a cuff reading is written as 128/82, not {text.strip()!r}")
    return checked_cuff(float(found[1]), float(found[2]))


def time_s(text: str) -> int | None:
    """From seconds, M:SS or H:MM:SS."""
    if not re.fullmatch(r"\s*\d{1,8}(:[0-5]\d){0,2}\s*", text):
        return None
    return sum(int(part) * 60**power for power, part in enumerate(reversed(text.split(":"))))


def timed_cuff(text: str) -> Cuff:
    clock, _, rest = text.partition("=")
    if not rest or (at_s := time_s(clock)) is None:
        raise CalibrationError(f"--cuff is a time and a reading, as in 5:00=128/82, not {text!r}")
    return Cuff(at_s, *pressures(rest))


def number(label: str, text: str) -> float | None:
    """With a decimal point or comma. None if nothing was typed."""
    if not (text := text.strip()):
        return None
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        point, plain = text.replace(",", "."), text.replace(",", "")
        raise SettingError(f"{label}: {text} may be {point} or {plain}, so type one of those")
    if not re.fullmatch(r"-?(\d+[.,]?\d*|[.,]\d+)", text):
        raise SettingError(f"{label}: {text!r} is not a number")
    return float(text.replace(",", "."))
