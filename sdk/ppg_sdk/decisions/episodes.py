"""From a label each second to the stretches in which it is abnormal."""

from dataclasses import replace

from ppg_sdk.decisions import thresholds
from ppg_sdk.reading import Ending, Episode


class Episodes:
    def __init__(self) -> None:
        self._open: Episode | None = None
        self._ended: list[Episode] = []
        self._last_labelled_s = 0.0

    @property
    def in_progress(self) -> bool:
        return self._open is not None

    def note(self, time_s: int, label: str | None, abnormal: bool, signal_lost: bool) -> None:
        """Call for each second."""
        if self._open is not None:
            if signal_lost:
                self.end(Ending.SIGNAL_LOSS)
            elif label is not None and label != self._open.rhythm:
                self.end(Ending.RHYTHM_CHANGE)
            elif (
                label is None and time_s - self._last_labelled_s >= thresholds.EPISODE_UNLABELLED_S
            ):
                self.end(Ending.UNCERTAIN)
        if label is not None and abnormal:
            if self._open is None:
                self._open = Episode(label, start_s=time_s - 1.0)
            self._last_labelled_s = float(time_s)

    def end(self, why: Ending) -> None:
        if self._open is not None:
            self._ended.append(replace(self._open, end_s=self._last_labelled_s, ended_by=why))
            self._open = None

    def take(self) -> tuple[Episode, ...]:
        """Those that have ended since the last call, then any in progress."""
        episodes, self._ended = self._ended, []
        if self._open is not None:
            episodes.append(self._open)
        return tuple(episodes)
