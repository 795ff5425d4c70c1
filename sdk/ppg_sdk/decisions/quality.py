"""Two ways to say whether a second of signal holds a pulse, and whether its beats can be used."""

import math
from typing import Protocol

from ppg_sdk import frontend
from ppg_sdk.manifest import Thresholds
from ppg_sdk.network import Network

_LONE_BEATS = 2


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


class Judge(Protocol):
    usable_from: float
    lock_from: float

    def restart(self) -> None: ...

    def judge(self, usable: int) -> tuple[float, float]:
        """How likely a pulse is in the second just analysed, and how likely it is usable."""

    def discard(self, *ages_s: int) -> None:
        """Forget those seconds; the newest has age 0."""


class NetworkJudge:
    def __init__(self, network: Network, thresholds: Thresholds) -> None:
        self._network = network
        self.usable_from, self.lock_from = thresholds.usable, thresholds.lock
        self._fewest_lost, self._surely_lost = thresholds.lost_beats, thresholds.lone_lost_beat
        self._deficit = 0.0  # lost beats over about the last 30 s
        # The oldest second of a rate's window ends few of its intervals, and is left out.
        self._lost: list[float] = []

    @property
    def lost_beats(self) -> float:
        """Heartbeats that sent no pulse, within the intervals behind the pulse rate.

        A lone one looks much like a true pause, so it needs more evidence than one of many.
        """
        if self._deficit > _LONE_BEATS:
            return sum(self._lost)
        return self._deficit and round(sum([n for n in self._lost if n > self._surely_lost]))

    def restart(self) -> None:
        self._network.restart()
        self._lost.clear()
        self._deficit = 0.0

    def judge(self, usable: int) -> tuple[float, float]:
        self._network.step(usable)
        pulse, quality, log_lost = self._network.judgements
        whole = usable & 0b111 == 0b111  # an interval that began in a fault is not counted
        lost = math.exp(min(log_lost, 2))
        self._lost.append(lost if lost > self._fewest_lost and whole else 0)
        del self._lost[: 1 - frontend.RATE_WINDOW_S]
        self._deficit += self._lost[-1] - self._deficit / frontend.WINDOW_S
        return sigmoid(pulse), sigmoid(quality)

    def discard(self, *ages_s: int) -> None:
        for age_s in ages_s:
            self._network.discard(age_s)
            if age_s < len(self._lost):
                self._lost[-1 - age_s] = 0


class CueJudge:
    """With no network, beats must be alike, steep and rich in overtones.

    That is stricter, most of all on ectopy.
    """

    usable_from, lock_from = 0.5, 0.75

    def __init__(self, core: frontend.Core) -> None:
        self._core = core

    def restart(self) -> None:
        pass

    def judge(self, usable: int) -> tuple[float, float]:
        core = self._core
        if core.levels == 0:  # no two beats to compare yet, as in a slow pulse
            return 0.0, self.lock_from
        likeness = core.last_correlation
        # Noise on a sine passes for overtones, but costs as much likeness as it adds.
        if core.overtone_share < max(0.03, 0.7 * (1 - likeness)) or core.rise_s > 0.24:
            return 0.0, 0.0
        return sigmoid(20 * (likeness - 0.65)), sigmoid(30 * (likeness - 0.85))

    def discard(self, *ages_s: int) -> None:
        pass
