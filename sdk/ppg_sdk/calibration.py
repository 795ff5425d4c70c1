"""Cuff readings as JSON text, to outlast a restart. docs/blood-pressure.md describes the form."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from ppg_sdk.decisions.pressure import Cuff, checked_cuff
from ppg_sdk.decisions.thresholds import CUFF_LAPSES_S
from ppg_sdk.errors import CalibrationError
from ppg_sdk.manifest import parse

FORMAT_VERSION = 1

_CLOCK_SLACK_S = 5


@dataclass(frozen=True)
class _Reading:
    unix_s: float
    systolic_mmhg: float
    diastolic_mmhg: float
    systolic_score_mmhg: float
    diastolic_score_mmhg: float


@dataclass(frozen=True)
class _Saved:
    format_version: int
    subject_id: str
    bundle_id: str
    readings: list[_Reading]


def _check_subject(subject_id: str) -> None:
    if not isinstance(subject_id, str) or not subject_id.strip():
        raise CalibrationError(f"subject_id must be text that names the person, not {subject_id!r}")


def dumps(cuffs: Sequence[Cuff], now_s: float, subject_id: str, bundle_id: str) -> str:
    """`now_s` is the present on the stream's time axis."""
    _check_subject(subject_id)
    if not cuffs:
        raise CalibrationError("there is no calibration to save")
    origin_s = time.time() - now_s
    # A stream may have stalled or run ahead of the clock, and the older date is the safe one.
    readings = [
        _Reading(min(origin_s + at_s, unix_s), *mmhg, *scores)
        for at_s, mmhg, scores, unix_s in cuffs
    ]
    return json.dumps(asdict(_Saved(FORMAT_VERSION, subject_id, bundle_id, readings)))


def _parsed(text: str) -> _Saved:
    try:
        stored = json.loads(text)
        if isinstance(stored, dict) and (version := stored.get("format_version")) != FORMAT_VERSION:
            raise ValueError(f"its format version is {version}, not {FORMAT_VERSION}")
        return parse(_Saved, stored, "calibration")
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise CalibrationError(f"cannot use the saved calibration: {error}") from error


def loads(
    text: str, now_s: float, subject_id: str, bundle_id: str, unix_s: float | None = None
) -> list[Cuff]:
    _check_subject(subject_id)
    saved = _parsed(text)
    if unix_s is None:
        unix_s = time.time()
    if saved.subject_id != subject_id:
        raise CalibrationError("the saved calibration is another subject's")
    if saved.bundle_id != bundle_id:
        raise CalibrationError(
            f"the calibration was made with the bundle {saved.bundle_id}, not {bundle_id}"
        )
    age_s = unix_s - max(reading.unix_s for reading in saved.readings)
    if age_s < -_CLOCK_SLACK_S:
        raise CalibrationError("the saved calibration is dated in the future: check the clock")
    if age_s > CUFF_LAPSES_S:
        raise CalibrationError(f"the saved calibration lapsed: it is {age_s / 60:.0f} minutes old")
    return sorted(
        Cuff(
            now_s - max(unix_s - each.unix_s, 0),
            checked_cuff(each.systolic_mmhg, each.diastolic_mmhg),
            [each.systolic_score_mmhg, each.diastolic_score_mmhg],
            each.unix_s,
        )
        for each in saved.readings
    )
