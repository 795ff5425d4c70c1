"""From the network's logits to probabilities, and from those to a label that can be acted on."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ppg_sdk.decisions import thresholds
from ppg_sdk.decisions.onset import MAY_BE_A_SUDDEN_RHYTHM, MAY_BE_SINUS, Onset, OnsetTracker
from ppg_sdk.decisions.quality import sigmoid
from ppg_sdk.manifest import Manifest, RhythmClass
from ppg_sdk.reading import Probabilities


class Labelling(Enum):
    UNLABELLED = auto()
    NORMAL = auto()
    """It holds a label that makes no episode, such as sinus."""
    ABNORMAL = auto()


class _Label(NamedTuple):
    settings: RhythmClass
    """Of the first class that has this label."""
    class_names: list[str]


class _Classes(NamedTuple):
    names: list[str]
    labels: list[_Label]
    sudden_names: list[str]


@lru_cache(maxsize=8)  # so that streams share the result
def _grouped(classes: tuple[RhythmClass, ...]) -> _Classes:
    by_label: dict[str, _Label] = {}
    for each in classes:
        by_label.setdefault(each.label, _Label(each, [])).class_names.append(each.name)
    labels = list(by_label.values())
    sudden = [name for label in labels if label.settings.sudden for name in label.class_names]
    return _Classes([each.name for each in classes], labels, sudden)


def _sinus_label(rate_bpm: float) -> str:
    if rate_bpm < thresholds.BRADYCARDIA_BELOW_BPM:
        return "sinus_bradycardia"
    if rate_bpm > thresholds.TACHYCARDIA_ABOVE_BPM:
        return "sinus_tachycardia"
    return "sinus"


def _could_be_a_childs_sinus(rate_bpm: float, rmssd_ms: float) -> bool:
    regular = rmssd_ms * rate_bpm < thresholds.REGULAR_BELOW * 60_000
    return regular and rate_bpm <= thresholds.USUAL_SINUS_LIMIT_BPM


class RhythmLabeller:
    def __init__(self, manifest: Manifest) -> None:
        self._activation, self._temperature = manifest.activation, manifest.temperature
        self._names, self._labels, self._sudden_names = _grouped(tuple(manifest.classes))
        self._onset = OnsetTracker()
        self._held: RhythmClass | None = None

    @property
    def state(self) -> Labelling:
        if self._held is None:
            return Labelling.UNLABELLED
        return Labelling.ABNORMAL if self._held.abnormal else Labelling.NORMAL

    def forget(self) -> None:
        self._held = None
        self._onset.forget()

    def probabilities(self, logits: Sequence[float]) -> Probabilities:
        temperature, names = self._temperature, self._names
        if self._activation == "sigmoid":
            return Probabilities({n: sigmoid(logits[i] / temperature) for i, n in enumerate(names)})
        top, total, softmax = max(logits), 0.0, {}
        for place, name in enumerate(names):
            softmax[name] = weight = math.exp((logits[place] - top) / temperature)
            total += weight
        for name in names:
            softmax[name] /= total
        return Probabilities(softmax)

    def label(
        self,
        probabilities: Probabilities,
        rate_bpm: float,
        rmssd_ms: float,
        rate_jump: float,
        clean_share: float,
        misses_beats: bool = False,
    ) -> str | None:
        """Call once a second. `clean_share` is how much of the window was usable.

        `misses_beats` says that it holds a pause, or that many beats are too weak to detect.
        """
        run_probability = sum([probabilities[name] for name in self._sudden_names])
        onset = self._onset.advance(rate_bpm, rate_jump, run_probability)

        # With no sudden start, what the network half takes for SVT or VT counts towards sinus.
        sinus_credit = 0.0
        if (
            onset is Onset.GRADUAL
            and run_probability < thresholds.RUN_LIKELY
            and _could_be_a_childs_sinus(rate_bpm, rmssd_ms)
        ):
            sinus_credit = run_probability

        best, best_probability = None, 0.0
        for rhythm, names in self._labels:
            probability = sinus_credit if rhythm.label == "sinus" else 0.0
            for name in names:
                probability += probabilities[name]
            needed = rhythm.hold if rhythm is self._held else rhythm.start
            likeliest = probability >= needed and probability > best_probability
            if likeliest and self._is_allowed(rhythm, onset, clean_share, misses_beats):
                best, best_probability = rhythm, probability

        self._held = best
        if best is None:
            return None
        return _sinus_label(rate_bpm) if best.label == "sinus" else best.label

    def _is_allowed(
        self, rhythm: RhythmClass, onset: Onset, clean_share: float, misses_beats: bool
    ) -> bool:
        starts_abnormal = rhythm.abnormal and rhythm is not self._held
        if starts_abnormal and clean_share < thresholds.CLEAN_SHARE_FOR_ABNORMAL:
            return False
        if rhythm.sudden:
            return onset in MAY_BE_A_SUDDEN_RHYTHM
        if rhythm.label == "sinus":
            return onset in MAY_BE_SINUS and not misses_beats
        return True
