"""From the network's logits to probabilities, and from those to a label that can be acted on."""

import math
from collections import deque
from collections.abc import Sequence

from ppg_sdk import _core
from ppg_sdk.judges import sigmoid
from ppg_sdk.manifest import Manifest, RhythmClass
from ppg_sdk.reading import Probabilities

_SUDDEN_JUMP = 1.35  # from three beats to the next three; the sinus node turns more slowly
_USUAL_SINUS_LIMIT_BPM = 165  # a child's; above it, a doubtful tachycardia gets no label
_SINUS_LIMIT_BPM = 190
_CLEAN = 0.7  # of the window: between bouts of motion, what passes for a pulse can mimic anything
_REGULAR = 0.1  # RMSSD as a share of the beat interval


class RhythmLabeller:
    def __init__(self, manifest: Manifest) -> None:
        self._classes, self._activation = manifest.classes, manifest.activation
        self._names = [rhythm.name for rhythm in manifest.classes]
        self._held: RhythmClass | None = None
        self._rates_bpm = deque[float](maxlen=_core.WINDOW_S)
        self._run_bpm = math.inf  # a sudden tachycardia lasts until the rate falls below this

    def forget(self) -> None:
        self._held, self._run_bpm = None, math.inf
        self._rates_bpm.clear()

    def probabilities(self, logits: Sequence[float]) -> Probabilities:
        if self._activation == "sigmoid":
            return Probabilities(zip(self._names, map(sigmoid, logits), strict=True))
        top = max(logits)
        weights = [math.exp(logit - top) for logit in logits]
        total = sum(weights)
        return Probabilities(zip(self._names, [weight / total for weight in weights], strict=True))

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
        doubt = 0.0
        regular = rmssd_ms * rate_bpm < _REGULAR * 60_000
        if regular and 100 < rate_bpm <= _USUAL_SINUS_LIMIT_BPM and not may_be_sudden:
            doubt = sum(probabilities[rhythm.name] for rhythm in self._classes if rhythm.sudden)

        self._held, best = None, 0.0
        for rhythm in self._classes:
            chance = probabilities[rhythm.name] + (doubt if rhythm.label == "sinus" else 0)
            earned = chance >= (rhythm.hold if rhythm is held else rhythm.start)
            allowed = may_be_sudden if rhythm.sudden else not (running and rhythm.label == "sinus")
            if rhythm.abnormal and rhythm is not held and clean_share < _CLEAN:
                allowed = False
            if earned and allowed and chance > best:
                self._held, best = rhythm, chance
        if not running:
            began = self._held is not None and self._held.sudden
            self._run_bpm = 0.9 * rate_bpm if began else math.inf
        if self._held is None:
            return None
        if self._held.label != "sinus" or 60 <= rate_bpm <= 100:
            return self._held.label
        return "sinus_bradycardia" if rate_bpm < 60 else "sinus_tachycardia"
