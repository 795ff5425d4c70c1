"""From the network's logits to probabilities, and from those to a label that can be acted on."""

import math
from collections import deque
from collections.abc import Sequence
from functools import lru_cache

from ppg_sdk import frontend
from ppg_sdk.decisions.quality import sigmoid
from ppg_sdk.manifest import Manifest, RhythmClass
from ppg_sdk.reading import Probabilities

_SUDDEN_JUMP = 1.35  # from three beats to the next three; the sinus node turns more slowly
_USUAL_SINUS_LIMIT_BPM = 165  # a child's; above it, a doubtful tachycardia gets no label
_SINUS_LIMIT_BPM = 190
_CLEAN = 0.7  # of the window: between bouts of motion, what passes for a pulse can mimic anything
_LIKELY = 0.7
_REGULAR = 0.1  # RMSSD as a share of the beat interval


@lru_cache(maxsize=8)
def _grouped(
    classes: tuple[RhythmClass, ...],
) -> tuple[list[str], list[tuple[RhythmClass, list[str]]]]:
    """The classes' names, and for each label its first class and the names of all."""
    labels: dict[str, tuple[RhythmClass, list[str]]] = {}
    for rhythm in classes:
        labels.setdefault(rhythm.label, (rhythm, []))[1].append(rhythm.name)
    return [rhythm.name for rhythm in classes], list(labels.values())


class RhythmLabeller:
    def __init__(self, manifest: Manifest) -> None:
        self._activation, self._temperature = manifest.activation, manifest.temperature
        self._names, self._labels = _grouped(tuple(manifest.classes))
        self._held: RhythmClass | None = None
        self._rates_bpm = deque[float](maxlen=frontend.WINDOW_S)
        self._run_bpm = math.inf  # a sudden tachycardia lasts until the rate falls below this

    @property
    def abnormal(self) -> bool:
        """Of the last label."""
        return self._held is not None and self._held.abnormal

    def forget(self) -> None:
        self._held, self._run_bpm = None, math.inf
        self._rates_bpm.clear()

    def probabilities(self, logits: Sequence[float]) -> Probabilities:
        temperature, names = self._temperature, self._names
        if self._activation == "sigmoid":
            return Probabilities({n: sigmoid(logits[i] / temperature) for i, n in enumerate(names)})
        top, total, chances = max(logits), 0.0, {}
        for place, name in enumerate(names):
            chances[name] = weight = math.exp((logits[place] - top) / temperature)
            total += weight
        for name in names:
            chances[name] /= total
        return Probabilities(chances)

    def _began_suddenly(self, rate_bpm: float, rate_jump: float) -> bool:
        if abs(rate_jump - 2) < 0.25:  # missing every other beat for a moment looks the same
            return rate_bpm >= _SUDDEN_JUMP * min(self._rates_bpm)
        return rate_jump >= _SUDDEN_JUMP

    def label(
        self,
        probabilities: Probabilities,
        rate_bpm: float,
        rmssd_ms: float,
        rate_jump: float,
        clean_share: float,
    ) -> str | None:
        """Call once a second: a label is easier to keep than to earn."""
        held = self._held
        self._rates_bpm.append(rate_bpm)
        running = rate_bpm >= self._run_bpm
        proven = (
            running or self._began_suddenly(rate_bpm, rate_jump) or rate_bpm >= _SINUS_LIMIT_BPM
        )
        may_be_sudden = rate_bpm > 100 and proven
        sudden = 0.0
        if rate_bpm > 100:
            sudden = sum([probabilities[n] for c, names in self._labels if c.sudden for n in names])
        if may_be_sudden and sudden >= _LIKELY and not running:  # whether or not it can be named
            running, self._run_bpm = True, 0.9 * rate_bpm
        elif not running:
            self._run_bpm = math.inf
        regular = rmssd_ms * rate_bpm < _REGULAR * 60_000
        childlike = regular and 100 < rate_bpm <= _USUAL_SINUS_LIMIT_BPM and not may_be_sudden
        doubt = sudden if childlike and sudden < _LIKELY else 0

        self._held, best = None, 0.0
        for rhythm, names in self._labels:
            chance = doubt if rhythm.label == "sinus" else 0
            for name in names:
                chance += probabilities[name]
            if chance <= best or chance < (rhythm.hold if rhythm is held else rhythm.start):
                continue
            allowed = may_be_sudden if rhythm.sudden else not (running and rhythm.label == "sinus")
            if allowed and not (rhythm.abnormal and rhythm is not held and clean_share < _CLEAN):
                self._held, best = rhythm, chance
        if self._held is None:
            return None
        if self._held.label != "sinus" or 60 <= rate_bpm <= 100:
            return self._held.label
        return "sinus_bradycardia" if rate_bpm < 60 else "sinus_tachycardia"
