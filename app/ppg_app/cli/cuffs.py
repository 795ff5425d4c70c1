"""Cuff readings that are typed while a sensor is read."""

import os
import threading
from collections.abc import Callable

import ppg_command
from ppg_app import typed
from ppg_sdk import PpgError

_LONGEST_LINE = 200


def listen(calibrate: Callable[[float, float], None]) -> None:
    """In the background, take a reading from each line of standard input."""

    def take(line: str) -> None:
        try:
            systolic, diastolic = typed.pressures(line)
            calibrate(systolic, diastolic)
            ppg_command.note(f"Calibrated to {systolic:g}/{diastolic:g}.")
        except PpgError as error:
            ppg_command.note(f"The cuff reading: {error}.")

    def serve() -> None:
        # Unbuffered, since a buffer's lock would hold up the interpreter's exit.
        with os.fdopen(0, "rb", buffering=0, closefd=False) as keys:
            while line := keys.readline(_LONGEST_LINE):
                if line.strip():
                    take(line.decode(errors="replace"))

    threading.Thread(target=serve, daemon=True).start()
