"""Which reported beats came early."""

from itertools import pairwise
from statistics import median

from ppg_sdk.decisions import thresholds
from ppg_sdk.decisions.beats import FoundBeat
from ppg_sdk.decisions.records import new_beat
from ppg_sdk.reading import Beat


class PrematureBeats:
    def __init__(self) -> None:
        self._intervals_s: list[float] = []  # the newest few
        self._last_was_premature = False

    def marked(self, beat: FoundBeat, rhythm: str | None) -> Beat:
        """Call for each beat in turn, with the rhythm's label as it now stands."""
        time_s, interval_s, amplitude = beat
        if not interval_s:
            self._intervals_s.clear()
            self._last_was_premature = False
            return new_beat(time_s, None, amplitude, False)
        self._last_was_premature = self._is_premature(interval_s, rhythm)
        self._intervals_s.append(interval_s)
        del self._intervals_s[: -thresholds.INTERVAL_BEATS]
        return new_beat(time_s, 1000 * interval_s, amplitude, self._last_was_premature)

    def _is_premature(self, interval_s: float, rhythm: str | None) -> bool:
        earlier_s = self._intervals_s
        if len(earlier_s) < thresholds.FEWEST_INTERVALS_FOR_PREMATURE:
            return False
        if rhythm == "af":  # no beat is due at any time, so none is early
            return False
        is_sudden = interval_s < thresholds.PREMATURE_BELOW * earlier_s[-1]
        if not (is_sudden or self._last_was_premature):
            return False
        usual_s = median(earlier_s)
        if interval_s >= thresholds.PREMATURE_BELOW * usual_s:
            return False
        swing_s = median(abs(later - earlier) for earlier, later in pairwise(earlier_s))
        is_sinus = rhythm is not None and rhythm.startswith("sinus")
        return not (is_sinus and swing_s > thresholds.SINUS_ARRHYTHMIA_FROM * usual_s)
