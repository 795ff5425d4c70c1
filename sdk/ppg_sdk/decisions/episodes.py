"""From a label each second to the stretches that a person would count.

A label can flicker, and a cough can hide it. So an episode starts, and changes, only once another
label has been given for some time, and it is then dated back to where that began.
"""

from dataclasses import dataclass, replace

from ppg_sdk.decisions import thresholds
from ppg_sdk.reading import Ending, Episode, Status

_UNCLEAR = "arrhythmia"
_NO_EVIDENCE = "tachycardia"
_NORMAL = ""  # stands for every label that makes no episode
_SIGNAL_LOST = Status.NO_PULSE, Status.GAP, Status.SENSOR_OFF, Status.WARMING_UP


@dataclass
class _Evidence:
    """For a label other than the episode's own, since that was last given."""

    start_s: float
    last_s: float
    seconds: int = 0


class Episodes:
    def __init__(self) -> None:
        self._open: Episode | None = None
        self._ended: list[Episode] = []
        self._evidence: dict[str, _Evidence] = {}
        self._last_supported_s = 0.0
        self._earliest_start_s = 0.0  # of a new episode, which overlaps nothing that is known
        self._off_s = self._last_signal_loss_s = 0

    @property
    def in_progress(self) -> bool:
        return self._open is not None

    def note(self, time_s: int, status: Status, label: str | None, abnormal: bool) -> None:
        """Call for each second."""
        if status in _SIGNAL_LOST:
            self._last_signal_loss_s = time_s
        self._off_s = self._off_s + 1 if status is Status.SENSOR_OFF else 0
        if self._off_s >= thresholds.ANOTHER_PERSON_AFTER_S:
            self.end(Ending.SIGNAL_LOSS)
            self._evidence.clear()
        elif self._open and time_s - self._last_supported_s > thresholds.EPISODE_BRIDGE_S:
            lost = self._last_signal_loss_s > self._last_supported_s
            self.end(Ending.SIGNAL_LOSS if lost else Ending.UNCERTAIN)

        if label is None or label == _NO_EVIDENCE:
            return
        if self._open and label == self._open.rhythm:
            self._last_supported_s = self._earliest_start_s = float(time_s)
            self._evidence.clear()
        elif self._open and label == _UNCLEAR:  # which every abnormal rhythm also is
            self._last_supported_s = float(time_s)
        elif abnormal:
            self._weigh(label, time_s)
        else:
            self._earliest_start_s = float(time_s)
            if self._open or self._evidence:
                self._weigh(_NORMAL, time_s)

    def _weigh(self, label: str, time_s: float) -> None:
        evidence = self._evidence.get(label)
        if evidence is None or time_s - evidence.last_s > thresholds.EPISODE_BRIDGE_S:
            start_s = max(time_s - thresholds.FIRST_RHYTHM_S, self._earliest_start_s)
            evidence = self._evidence[label] = _Evidence(min(start_s, time_s - 1.0), time_s)
        evidence.seconds, evidence.last_s = evidence.seconds + 1, time_s
        if label != _NORMAL:
            self._evidence.pop(_NORMAL, None)

        needed_s = thresholds.EVIDENCE_FOR_S.get(label, thresholds.USUAL_EVIDENCE_S)
        if self._open and self._open.rhythm == "af":
            needed_s = thresholds.EVIDENCE_AGAINST_AF_S
        if evidence.seconds < needed_s:
            return
        if label == _NORMAL:
            self.end(Ending.RHYTHM_CHANGE)
            self._evidence.clear()
            return
        self._last_supported_s = min(self._last_supported_s, evidence.start_s)
        self.end(Ending.RHYTHM_CHANGE)
        self._open = Episode(label, float(evidence.start_s))
        self._last_supported_s = self._earliest_start_s = float(time_s)
        self._evidence.clear()

    def end(self, why: Ending) -> None:
        if self._open is not None:
            self._ended.append(replace(self._open, end_s=self._last_supported_s, ended_by=why))
            self._earliest_start_s = max(self._earliest_start_s, self._last_supported_s)
            self._open = None

    def take(self) -> tuple[Episode, ...]:
        """Those that have ended since the last call, then any in progress."""
        episodes, self._ended = self._ended, []
        if self._open is not None:
            episodes.append(self._open)
        return tuple(episodes)
