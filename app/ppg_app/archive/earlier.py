"""The findings of a recording that was stored without them, from its stored readings."""

import json
from collections.abc import Iterable
from typing import Any

from ppg_analysis.findings import Findings
from ppg_sdk import Alarms, Beat, BloodPressure, Reading, Status


def _beats(stored: dict[str, Any], last_beat_s: float | None) -> list[Beat]:
    """The first release kept only their times. An interval counts within a run that is `ok`."""
    if "beats" in stored:
        return [Beat(**each) for each in stored["beats"]]
    times_s = stored["beat_times_s"]
    return [
        Beat(time_s, None if before_s is None else 1000 * (time_s - before_s), 0, False)
        for before_s, time_s in zip([last_beat_s, *times_s], times_s, strict=False)
    ]


def from_readings(lines: Iterable[str]) -> tuple[Findings, bool]:
    """Also says whether they predate the labels for premature beats and fast runs."""
    findings, alarms, last_beat_s, predates = Findings(), Alarms(), None, False
    for stored in map(json.loads, lines):
        predates |= "beats" not in stored
        beats, pressure = _beats(stored, last_beat_s), stored["blood_pressure"]
        reading = Reading(
            stored["time_s"],
            Status(stored["status"]),
            stored["quality"],
            heart_rate_bpm=stored["heart_rate_bpm"],
            blood_pressure=pressure and BloodPressure(**pressure),
            beats=tuple(beats),
            pulseless_s=stored.get("pulseless_s"),
        )
        findings.add(reading, alarms.update(reading))
        if beats or reading.status is not Status.OK:
            last_beat_s = beats[-1].time_s if beats else None
    return findings, predates
