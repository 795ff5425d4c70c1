"""Rhythms, times and shares as people read them."""

from collections.abc import Mapping

from ppg_sdk import Ending

ENDINGS = {
    Ending.RHYTHM_CHANGE: "the rhythm changed",
    Ending.UNCERTAIN: "the rhythm was unclear",
    Ending.SIGNAL_LOSS: "the signal was lost",
    Ending.FLUSH: "the recording ended",
}
_NAMES = {
    "sinus": "sinus rhythm",
    "af": "atrial fibrillation",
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


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
