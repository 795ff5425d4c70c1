"""Two ways to say whether a second of signal holds a pulse, and whether its beats can be used."""

import math
from typing import Protocol

from ppg_sdk import _core
from ppg_sdk.manifest import Thresholds
from ppg_sdk.network import Network


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


class Judge(Protocol):
    usable_from: float
    lock_from: float

    def restart(self) -> None: ...

    def judge(self, usable: int) -> tuple[float, float]:
        """How likely a pulse is in the second just analysed, and how likely it is usable."""

    def discard(self, seconds: int) -> None:
        """Forget that many of the newest seconds."""


class NetworkJudge:
    def __init__(self, network: Network, thresholds: Thresholds) -> None:
        self._network = network
        self.usable_from, self.lock_from = thresholds.usable, thresholds.lock

    def restart(self) -> None:
        self._network.restart()

    def judge(self, usable: int) -> tuple[float, float]:
        self._network.step(usable)
        pulse, quality = self._network.judgements.tolist()
        return sigmoid(pulse), sigmoid(quality)

    def discard(self, seconds: int) -> None:
        self._network.discard(seconds)


class CueJudge:
    """With no network, beats must look alike. That is stricter, most of all on ectopy."""

    usable_from, lock_from = 0.5, 0.75

    def __init__(self, core: _core.Core) -> None:
        self._core = core

    def restart(self) -> None:
        pass

    def judge(self, usable: int) -> tuple[float, float]:
        core = self._core
        likeness = core.last_correlation
        return sigmoid(20 * (likeness - 0.65)), sigmoid(30 * (likeness - 0.85))

    def discard(self, seconds: int) -> None:
        pass
