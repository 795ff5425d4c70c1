"""Cuff readings as people type them."""

import os
import re
import threading
from collections.abc import Callable
from typing import NamedTuple

import ppg_command
from ppg_sdk import CalibrationError, PpgError
from ppg_sdk.decisions.pressure import checked_cuff

_PRESSURES = r"\s*(\d{1,4}(?:\.\d+)?)\s*/\s*(\d{1,4}(?:\.\d+)?)\s*(?:mmHg\s*)?"
_LONGEST_LINE = 200


class TimedCuff(NamedTuple):
    time_s: int
    pressures_mmhg: list[float]


def parse_pressures(text: str) -> list[float]:
    if not (found := re.fullmatch(_PRESSURES, text, re.IGNORECASE)):
        raise CalibrationError(f"a cuff reading is written as 128/82, not {text.strip()!r}")
    return checked_cuff(float(found[1]), float(found[2]))


def parse_timed(text: str) -> TimedCuff:
    """From `5:00=128/82`. The time is seconds, M:SS or H:MM:SS."""
    clock, _, rest = text.partition("=")
    if not (rest and re.fullmatch(r"\s*\d{1,8}(:[0-5]\d){0,2}\s*", clock)):
        raise CalibrationError(f"--cuff is a time and a reading, as in 5:00=128/82, not {text!r}")
    time_s = 0
    for part in clock.split(":"):
        time_s = 60 * time_s + int(part)
    return TimedCuff(time_s, parse_pressures(rest))


def listen(calibrate: Callable[[float, float], None]) -> None:
    """In the background, take a reading from each line of standard input."""

    def take(line: str) -> None:
        try:
            systolic, diastolic = parse_pressures(line)
            calibrate(systolic, diastolic)
            ppg_command.note(f"Calibrated to {systolic:g}/{diastolic:g}.")
        except PpgError as error:
            ppg_command.note(f"The cuff reading: {error}.")

    def serve() -> None:
        # Unbuffered, since a buffer's lock would hold up the interpreter's exit.
        with os.fdopen(0, "rb", buffering=0, closefd=False) as typed:
            while line := typed.readline(_LONGEST_LINE):
                if line.strip():
                    take(line.decode(errors="replace"))

    threading.Thread(target=serve, daemon=True).start()
