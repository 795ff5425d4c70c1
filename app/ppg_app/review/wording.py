"""Rhythms, lengths and shares in words."""

from collections.abc import Mapping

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


def duration(duration_s: float) -> str:
    minutes, seconds = divmod(round(duration_s), 60)
    parts = [(minutes // 60, "h"), (minutes % 60, "min"), (seconds, "s")]
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"


def share(part: float) -> str:
    return "under 1%" if 0 < part < 0.01 else "over 99%" if 0.99 < part < 1 else f"{part:.0%}"


def shares(amounts: Mapping[str, float]) -> str:
    total, ranked = sum(amounts.values()), sorted(amounts, key=amounts.__getitem__, reverse=True)
    return ", ".join(f"{name(rhythm)} {share(amounts[rhythm] / total)}" for rhythm in ranked)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
