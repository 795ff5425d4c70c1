"""Checks a language model's words against the evidence, which it may explain and not judge."""

import re
import unicodedata
from collections.abc import Iterator

from ppg_app.reports.evidence import Evidence

# The specific ones come first, and a match is taken out before the next is looked for.
_RHYTHMS = {
    "ventricular fibrillation": r"ventricular fibrillation|v-?fib|vf",
    "atrial fibrillation": r"(?:atrial )?fibrillat\w+|a-? ?fib|af",
    "atrial flutter": r"(?:atrial )?flutter|afl",
    "supraventricular tachycardia": r"supra-? ?ventricular (?:tachy\w+|arrhythmias?)|p?svt|avn?rt",
    "ventricular tachycardia": r"ventricular (?:tachy\w+|arrhythmias?)|v-?tach|(?:ns)?vt|torsades?",
    "multifocal atrial tachycardia": r"(?:multifocal )?atrial tachycardia",
    "premature atrial beats": r"premature atrial|atrial (?:prem|ectop)\w+|pacs?",
    "premature ventricular beats": r"premature ventricular|ventricular (?:prem|ectop)\w+|pvcs?",
    "premature beats": r"premature|ectop\w+|extrasystol\w+|(?:bi|tri)geminy",
    "heart block": r"(?:heart|av|a-v|atrioventricular|branch|degree) block|sick sinus|asystole",
    "long QT or pre-excitation": r"long qt|wolff\S*|wpw|pre-?excitation|brugada",
    "paced rhythm": r"paced|pacemaker",
    "junctional rhythm": r"junctional|idioventricular",
    "bradycardia": r"(?:sinus )?brady\w+",
    "tachycardia": r"(?:sinus )?tachy\w+",
    "sinus rhythm": r"sinus|nsr|normal (?:heart )?rhythm",
}
_DENIAL = r"\b(?:no|not|never|without|free of|absence of|rules? out|excludes?|unlikely)\b|n't"
_VERDICT_OR_ADVICE = (
    r"\b(?:health\w*|normal\w*|benign|harmless|reassur\w+|fine|well|good|safe\w*|stable|nothing|"
    r"unremarkable|insignificant|worr\w+|concern\w*|risk\w*|diagnos\w+|discharg\w+|home|"
    r"(?:un)?necessary|need\w*|requir\w+|should|must|recommend\w*|advi[sc]\w+|suggest\w* that|"
    r"treat\w*|therap\w+|medic\w+|dose|give|stop|start|ignor\w+|follow-up|ecg|ekg)\b"
)
_SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_LARGE_NUMBERS = (
    r"twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|dozen|half"
)
_UNITS = {
    "bpm": r"bpm|beats (?:a|per) minute",
    "ms": r"ms|milliseconds?",
    "%": r"%|per ?cent",
    "s": r"s|secs?|seconds?",
    "min": r"mins?|minutes?",
    "h": r"h|hrs?|hours?",
    "episodes": r"episodes?",
    "mmHg": r"mm ?hg",
    "mg": r"mg(?!/)|milligrams?",
    "days": r"days?|weeks?|months?",
}
_CITATION = (
    r"\[[^\]]*\]|https?://\S+|www\.\S+|\bdoi\b|\bet al\b|"
    r"\b(?:ESC|EHRA|AHA|ACC|HRS|NICE|WHO|FDA|CDC|NIH|CCS|USPSTF)\b|"
    r"(?i:\b(?:guidelines?|trials?|stud(?:y|ies)|journal|college|association|society)\b)"
)


def _rhythms(text: str) -> set[str]:
    found = set()
    for name, pattern in _RHYTHMS.items():
        text, count = re.subn(rf"\b(?:{pattern})\b", "", text, flags=re.IGNORECASE)
        if count:
            found.add(name)
    return found


def _numbers(text: str) -> Iterator[tuple[str, str]]:
    """Each with its unit, where it has one that could be mistaken."""
    text, words = re.sub(r"\[\d+\]", "", text.lower()), _SMALL_NUMBERS.split()
    text = re.sub(rf"\b({'|'.join(words)})\b", lambda word: str(words.index(word[0])), text)
    for found in re.finditer(rf"(\d+(?:[.:,]\d+)*|\b(?:{_LARGE_NUMBERS})\b)[ -]?", text):
        after = text[found.end() :][:20]
        units = (unit for unit, forms in _UNITS.items() if re.match(rf"(?:{forms})(?!\w)", after))
        yield found[1], next(units, "")


def _citations(text: str) -> set[str]:
    return {re.sub(r"(s|ies|y)$", "", each.lower()) for each in re.findall(_CITATION, text)}


def objection(narrative: str, evidence: Evidence) -> str | None:
    """Why the narrative must not be shown, or None if it may be."""
    claimed = unicodedata.normalize("NFKC", narrative)
    lines = [line for section in evidence.sections.values() for line in section]
    known = "\n".join([*lines, *evidence.sources])

    numbers = set(_numbers(known))
    numbers |= {(number, "") for number, _ in numbers}
    if stray := [
        f"{n} {unit}".strip() for n, unit in _numbers(claimed) if (n, unit) not in numbers
    ]:
        return f"it gives the number {stray[0]}, which the evidence lacks"
    if rhythms := _rhythms(claimed) - _rhythms(known):
        return f"it names {min(rhythms)}, which the evidence lacks"
    if citations := _citations(claimed) - _citations(known):
        return f"it cites {min(citations)[:40]!r}, which the evidence lacks"

    found, ours = _rhythms(" ".join(evidence.sections["Diagnosis"])), set(_sentences(known))
    for sentence in (each for each in _sentences(claimed) if each not in ours):
        if word := re.search(_VERDICT_OR_ADVICE, sentence, re.IGNORECASE):
            return f"it judges or advises ({word[0].lower()!r}), and may only explain"
        for clause in re.split(r"[;:,]", sentence):
            denied = found & _rhythms(clause) if re.search(_DENIAL, clause, re.IGNORECASE) else ()
            if denied:
                return f"it denies {min(denied)}, which was found"
    return None


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+|\n", text.strip())
