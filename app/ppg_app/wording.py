"""Rhythms, times and shares as people read them."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from ppg_sdk import Alarm, AlarmKind, Ending

ENDINGS = {
    Ending.RHYTHM_CHANGE: "the rhythm changed",
    Ending.UNCERTAIN: "the rhythm was unclear",
    Ending.SIGNAL_LOSS: "the signal was lost",
    Ending.FLUSH: "the recording ended",
}
_LEAST_LABELLED_S, _LEAST_LABELLED_SHARE = 120, 0.5
_NAMES = {
    "sinus": "sinus rhythm",
    "af": "atrial fibrillation",
    "ectopy": "premature beats",
    "arrhythmia": "an arrhythmia of unclear kind",
    "tachycardia": "tachycardia of unknown origin",
    "pac": "premature atrial beats",
    "pvc": "premature ventricular beats",
    "svt": "supraventricular tachycardia",
    "vt": "ventricular tachycardia",
    "flutter": "atrial flutter",
    "paced": "paced rhythm",
    "junctional": "junctional rhythm",
}


def name(rhythm: str) -> str:
    return _NAMES.get(rhythm, rhythm.replace("_", " "))


def alarm_detail(alarm: Alarm) -> str:
    if alarm.extreme is None:
        return alarm.rhythm or ""
    if alarm.kind is AlarmKind.BRADYCARDIA:
        return f"down to {alarm.extreme:.0f} bpm"
    if alarm.kind is AlarmKind.TACHYCARDIA:
        return f"up to {alarm.extreme:.0f} bpm"
    if alarm.kind is AlarmKind.LOW_SPO2:
        return f"down to {alarm.extreme:.0f}%"
    return f"{alarm.extreme:.1f} s"


def clock(time_s: float) -> str:
    """M:SS, or H:MM:SS from an hour on."""
    minutes, seconds = divmod(int(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def duration(duration_s: float) -> str:
    minutes, seconds = divmod(round(duration_s), 60)
    parts = [(minutes // 60, "h"), (minutes % 60, "min"), (seconds, "s")]
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"


def share(part: float) -> str:
    """Only none of it is 0%, and only all of it is 100%."""
    if 0 < part < 0.01:
        return "under 1%"
    if 0.99 < part < 1:
        return "over 99%"
    return f"{part:.0%}"


def shares(amounts: Mapping[str, float]) -> str:
    total, ranked = sum(amounts.values()), sorted(amounts, key=amounts.__getitem__, reverse=True)
    return ", ".join(f"{name(rhythm)} {share(amounts[rhythm] / total)}" for rhythm in ranked)


def af_burden(labelled_s: Mapping[str, float], duration_s: float) -> str | None:
    """None where too little is labelled for a share of it to describe the recording."""
    total_s = sum(labelled_s.values())
    if total_s < max(_LEAST_LABELLED_S, _LEAST_LABELLED_SHARE * duration_s):
        return None
    burden, whole = share(labelled_s.get("af", 0) / total_s), share(total_s / duration_s)
    return f"{burden} of the labelled time, which is {whole} of the whole"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def moment(iso: str | None) -> str | None:
    return iso and datetime.fromisoformat(iso).isoformat(" ", "seconds")


def how_read(rate_hz: float, settings: Mapping[str, Any]) -> str:
    """From what the archive keeps of a recording's settings."""
    parts = [f"column {settings['column']}"] if "column" in settings else []
    parts.append(", ".join(filter(None, [f"{rate_hz:.5g} Hz", settings.get("rate_origin")])))
    if polarity := settings.get("polarity"):
        parts.append(polarity)
    if axes := settings.get("acceleration"):
        parts.append(f"acceleration from {', '.join(axes)}")
    for time_s, systolic_mmhg, diastolic_mmhg in settings.get("cuffs", ()):
        parts.append(f"cuff {systolic_mmhg:g}/{diastolic_mmhg:g} at {clock(time_s)}")
    return "; ".join([*parts, *settings.get("notes", ())])
