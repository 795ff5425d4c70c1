"""From the network's logits to probabilities, and from those to a label that can be acted on."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ppg_sdk.decisions import thresholds
from ppg_sdk.decisions.onset import Onset, OnsetTracker
from ppg_sdk.decisions.quality import sigmoid
from ppg_sdk.manifest import Manifest, RhythmClass
from ppg_sdk.reading import Probabilities


class Labelling(Enum):
    UNLABELLED = auto()
    NORMAL = auto()
    """It holds a label that makes no episode, such as sinus."""
    ABNORMAL = auto()


class Window(NamedTuple):
    """What the beats of the last 30 s say, apart from the network."""

    rate_bpm: float
    unevenness: float
    """RMSSD, as a share of the beat interval."""
    rate_jump: float
    clean_share: float
    """How much of the time was usable."""
    has_pause: bool
    loses_beats: bool
    """Many are too weak to detect."""
    alternates: bool
    """Long and short intervals take turns, as in bigeminy."""
    is_erratic: bool
    """Over the whole window, the intervals are uneven and follow no breathing rate."""

    @property
    def is_clean(self) -> bool:
        return self.clean_share >= thresholds.CLEAN_SHARE_FOR_ABNORMAL

    @property
    def is_regular(self) -> bool:
        return self.unevenness < thresholds.REGULAR_BELOW


class _Label(NamedTuple):
    settings: RhythmClass
    """Of the first class that has this label."""
    class_names: list[str]


class _Classes(NamedTuple):
    names: list[str]
    labels: list[_Label]
    sudden_names: list[str]
    abnormal_names: list[str]


@lru_cache(maxsize=8)  # so that streams share the result
def _grouped(classes: tuple[RhythmClass, ...]) -> _Classes:
    by_label: dict[str, _Label] = {}
    for each in classes:
        by_label.setdefault(each.label, _Label(each, [])).class_names.append(each.name)
    labels = list(by_label.values())
    sudden = [name for label in labels if label.settings.sudden for name in label.class_names]
    abnormal = [each.name for each in classes if each.abnormal]
    return _Classes([each.name for each in classes], labels, sudden, abnormal)


def _rules_out_sinus(window: Window, onset: Onset) -> bool:
    jumped = window.rate_jump >= thresholds.SUDDEN_JUMP or onset in (Onset.SUDDEN, Onset.RUN)
    return jumped or window.has_pause or window.loses_beats or window.alternates


def _could_be_sinus(window: Window, onset: Onset, run_probability: float) -> bool:
    """An even pulse that did not start suddenly. A child's or a runner's is much like SVT."""
    if not window.is_regular or _rules_out_sinus(window, onset):
        return False
    if onset is not Onset.UNSEEN:
        return True
    if window.rate_bpm > thresholds.PLAIN_RUN_FROM_BPM and run_probability >= thresholds.PLAIN_RUN:
        return False
    return window.rate_bpm < thresholds.SINUS_LIMIT_BPM


def _sinus_label(rate_bpm: float, onset: Onset, probability: float) -> str:
    if onset is Onset.NOT_FAST:
        return "sinus_bradycardia" if rate_bpm < thresholds.BRADYCARDIA_BELOW_BPM else "sinus"
    plain = rate_bpm <= thresholds.PLAIN_SINUS_LIMIT_BPM and probability >= thresholds.PLAIN_SINUS
    return "sinus_tachycardia" if onset is Onset.GRADUAL or plain else "tachycardia"


class RhythmLabeller:
    def __init__(self, manifest: Manifest) -> None:
        self._activation, self._temperature = manifest.activation, manifest.temperature
        self._classes, self._unclear = _grouped(tuple(manifest.classes)), manifest.arrhythmia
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
        temperature, names = self._temperature, self._classes.names
        if self._activation == "sigmoid":
            return Probabilities({n: sigmoid(logits[i] / temperature) for i, n in enumerate(names)})
        top, total, softmax = max(logits), 0.0, {}
        for place, name in enumerate(names):
            softmax[name] = weight = math.exp((logits[place] - top) / temperature)
            total += weight
        for name in names:
            softmax[name] /= total
        return Probabilities(softmax)

    def label(self, probabilities: Probabilities, window: Window) -> str | None:
        """Call once a second."""
        run_probability = sum([probabilities[name] for name in self._classes.sudden_names])
        onset = self._onset.advance(window.rate_bpm, window.rate_jump, run_probability)
        could_be_sinus = _could_be_sinus(window, onset, run_probability)
        may_be_abnormal = self._may_be_abnormal(probabilities, window, onset)

        best, best_probability = None, 0.0
        for rhythm, names in self._classes.labels:
            probability = 0.0
            for name in names:
                probability += probabilities[name]
            if rhythm.label == "sinus" and onset is Onset.GRADUAL and could_be_sinus:
                probability += run_probability
            elif rhythm.sudden and onset is Onset.RUN and rhythm is self._held:
                probability = max(probability, rhythm.hold)  # it lasts as long as its rate does
            needed = rhythm.hold if rhythm is self._held else rhythm.start
            if probability < needed or probability <= best_probability:
                continue
            is_backed = may_be_abnormal or (rhythm.label == "af" and window.is_erratic)
            starts_abnormal = rhythm.abnormal and rhythm is not self._held
            if (starts_abnormal and not is_backed) or (rhythm.sudden and could_be_sinus):
                continue
            if self._fits_the_beats(rhythm, probability, window, onset):
                best, best_probability = rhythm, probability
        if best is None and may_be_abnormal and not could_be_sinus and self._unclear:
            best = self._unclear

        self._held = best
        if best is None:
            return "tachycardia" if window.is_regular and onset is not Onset.NOT_FAST else None
        if best.label == "sinus":
            return _sinus_label(window.rate_bpm, onset, best_probability)
        return best.label

    def _may_be_abnormal(self, probabilities: Probabilities, window: Window, onset: Onset) -> bool:
        """No abnormal label starts unless the rhythm is surely not sinus."""
        is_abnormal = self.state is Labelling.ABNORMAL
        if not is_abnormal and not window.is_clean:
            return False
        if self._unclear is None or onset is Onset.RUN:
            return True
        needed = self._unclear.hold if is_abnormal else self._unclear.start
        return sum([probabilities[name] for name in self._classes.abnormal_names]) >= needed

    def _fits_the_beats(
        self, rhythm: RhythmClass, probability: float, window: Window, onset: Onset
    ) -> bool:
        if rhythm.label == "sinus":
            if _rules_out_sinus(window, onset):
                return False
            # An AF that is fairly even, or a few seconds of any, can look like sinus arrhythmia.
            is_glimpse = rhythm is not self._held and not window.is_clean
            is_sure = probability >= thresholds.PLAIN_SINUS and not is_glimpse
            return is_sure or window.unevenness < thresholds.MAY_BE_AF_FROM
        if rhythm.label == "ectopy":  # no early beat explains a pause, or a pulse that stays slow
            is_slow = window.rate_bpm < thresholds.BRADYCARDIA_BELOW_BPM
            has_dropped = is_slow and window.rate_jump >= thresholds.SUDDEN_JUMP
            return not (window.has_pause or has_dropped)
        return True
