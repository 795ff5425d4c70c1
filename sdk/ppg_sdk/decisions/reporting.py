"""Takes each second through the decisions, in order, and makes the readings."""

import numpy as np
from numpy.typing import NDArray

from ppg_sdk import frontend
from ppg_sdk.decisions import thresholds
from ppg_sdk.decisions.episodes import Episodes
from ppg_sdk.decisions.oximetry import Curve, RatioOfRatios, on_curve
from ppg_sdk.decisions.premature import PrematureBeats
from ppg_sdk.decisions.records import new_reading
from ppg_sdk.decisions.standstill import Standstill
from ppg_sdk.decisions.tracking import Tracker
from ppg_sdk.decisions.vitals import NO_VITALS, CoreVitals, NetworkVitals, Vitals
from ppg_sdk.reading import Beat, Ending, Reading, Status


class Reporter:
    def __init__(
        self,
        core: frontend.Core,
        measurer: CoreVitals | NetworkVitals,
        hop_s: int,
        curve: Curve | None,
    ) -> None:
        self._core, self._measurer, self._hop_s, self._curve = core, measurer, hop_s, curve
        self.tracker: Tracker = measurer.tracker
        self._status, self._vitals = Status.WARMING_UP, NO_VITALS
        self._beats: list[Beat] = []
        self._premature, self._standstill = PrematureBeats(), Standstill(core)
        self._pulseless_s: float | None = None
        self._lights: RatioOfRatios | None = None  # until red light comes
        self.ratio_of_ratios: float | None = None
        self._episodes = Episodes()
        self._timing_doubted_until_s = self._reported_s = 0
        self._sensor_off = False

    def doubt_timing(self) -> None:
        self._timing_doubted_until_s = self._core.seconds + thresholds.DOUBTFUL_TIMING_S

    def feed(
        self,
        samples: NDArray[np.float64],
        red: NDArray[np.float64] | None,
        acceleration_g: NDArray[np.float64] | None,
        sensor_off: bool,
    ) -> list[Reading]:
        if red is not None and self._lights is None:
            self._lights = RatioOfRatios(self._core)
        core, position, count = self._core, 0, len(samples)
        readings: list[Reading] = []
        while position < count:
            self._sensor_off |= sensor_off
            before_s = core.seconds
            start, position = position, core.push(samples, position)
            if red is not None:
                core.push_lights(samples, red, start, position)
            if acceleration_g is not None:
                core.push_acceleration(acceleration_g, start, position)
            if core.seconds > before_s:
                readings += self.end_second()
        return readings

    def end_second(self) -> list[Reading]:
        """Call when the core has completed one. Returns its reading, if that is due."""
        tracker, measurer, now_s = self.tracker, self._measurer, self._core.seconds
        tracker.advance(self._sensor_off)
        self._sensor_off = False
        status = tracker.status
        is_ok = status is Status.OK
        found = tracker.release_beats() if is_ok else []
        self._vitals = measurer.measure()
        self._pulseless_s = self._standstill.advance(status, found, tracker.sign)
        if is_ok and now_s <= self._timing_doubted_until_s:
            is_ok, status, found = False, Status.RATE_ONLY, []
            self._vitals = Vitals(self._vitals.heart_rate_bpm)
        rhythm, self._status = self._vitals.rhythm, status
        for beat in found:
            self._beats.append(self._premature.marked(beat, rhythm))
        if self._lights:
            self.ratio_of_ratios = self._lights.advance(found, is_ok)
        self._episodes.note(now_s, status, rhythm, measurer.rhythm_is_abnormal)
        return [self._report(now_s)] if now_s % self._hop_s == 0 else []

    def flush(self) -> list[Reading]:
        now_s = self._core.seconds
        is_due = now_s > self._reported_s or self._episodes.in_progress
        self._episodes.end(Ending.FLUSH)
        return [self._report(now_s)] if is_due else []

    def _report(self, now_s: int) -> Reading:
        self._reported_s, vitals, ratio = now_s, self._vitals, self.ratio_of_ratios
        beats, self._beats = tuple(self._beats), []
        return new_reading(
            float(now_s),
            self._status,
            self.tracker.quality,
            tuple([beat.time_s for beat in beats]),
            vitals.heart_rate_bpm,
            vitals.sdnn_ms,
            vitals.rmssd_ms,
            vitals.pnn50_percent,
            vitals.respiratory_rate_bpm,
            vitals.rhythm_probabilities,
            vitals.rhythm,
            vitals.blood_pressure,
            self._episodes.take(),
            beats,
            self._pulseless_s,
            on_curve(self._curve, ratio) if self._curve and ratio else None,
        )
