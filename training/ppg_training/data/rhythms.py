"""The two sets of rhythm classes, and how the names of one map onto the other."""

from collections.abc import Iterable, Sequence

RHYTHMS = ("sinus", "af", "pac", "pvc", "svt", "vt")
"""The shipped student's classes."""
MEANINGS = {
    "sinus": ("sinus",),
    "af": ("af",),
    "ectopy": ("pac", "pvc"),
    "tachyarrhythmia": ("svt", "vt"),
    "arrhythmia": RHYTHMS[1:],
}
"""Which of those classes each label stands for."""
ABNORMAL_LABELS = "af", "ectopy", "tachyarrhythmia", "arrhythmia"
THIRTEEN = (
    *("SR", "STACH", "AF", "SBRAD", "VPACE", "AVPACE", "AFLT"),
    *("APACE", "SARRH", "JR", "SVTACH", "MATACH", "VTACH"),
)
"""The classes of the MIMIC-III-Ext-PPG benchmark's ARRH task."""

# MIMIC-III-Ext-PPG names the rhythm under any ectopic beats, and not those beats.
_ALIKE = (
    ({"sinus", "pac", "pvc"}, {"SR", "STACH", "SBRAD", "SARRH"}),
    ({"af"}, {"AF"}),
    ({"svt"}, {"SVTACH"}),
    ({"vt"}, {"VTACH"}),
)


def members(names: Iterable[str], classes: Sequence[str]) -> tuple[bool, ...]:
    """Which of the classes a rhythm may be, if it is known to be one of these names."""
    known = set(names)
    possible = set(known)
    for six, thirteen in _ALIKE:
        possible |= (thirteen if known & six else set()) | (six if known & thirteen else set())
    return tuple(name in possible for name in classes)
