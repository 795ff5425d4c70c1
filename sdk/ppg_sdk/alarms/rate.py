"""One limit of the heart rate."""

from collections import deque
from dataclasses import replace

from ppg_sdk.alarms import limits
from ppg_sdk.alarms.alarm import Alarm, AlarmKind, Priority
from ppg_sdk.reading import Reading


class RateAlarm:
    def __init__(self, kind: AlarmKind, limit_bpm: float) -> None:
        is_low = kind is AlarmKind.BRADYCARDIA
        self._kind, self._limit_bpm, self._direction = kind, limit_bpm, -1 if is_low else 1
        self._extreme_bpm = limits.EXTREME_BELOW_BPM if is_low else limits.EXTREME_ABOVE_BPM
        self._run_ms = deque[float](maxlen=limits.SLOW_BEATS if is_low else limits.FAST_BEATS)
        """The newest intervals, while each is past the limit."""
        self._alarm: Alarm | None = None
        self._past_since_s: float | None = None
        self._inside_since_s: float | None = None
        self._last_rate_s = 0.0

    def _excess_bpm(self, rate_bpm: float) -> float:
        return self._direction * (rate_bpm - self._limit_bpm)

    def update(self, reading: Reading) -> list[Alarm]:
        now_s, rate_bpm = reading.time_s, reading.heart_rate_bpm
        self._follow_beats(reading)
        if rate_bpm is not None:
            self._last_rate_s = now_s
            self._follow_rate(rate_bpm, now_s)
        elif now_s - self._last_rate_s >= limits.OUTLASTS_SILENCE_S:
            return self._end(self._last_rate_s)
        inside_since_s = self._inside_since_s
        if inside_since_s is not None and self._last_rate_s - inside_since_s >= limits.RECOVERY_S:
            return self._end(inside_since_s)
        return [self._alarm] if self._alarm else []

    def _follow_beats(self, reading: Reading) -> None:
        run_ms = self._run_ms
        for beat in reading.beats:
            if beat.interval_ms is None or self._excess_bpm(60_000 / beat.interval_ms) <= 0:
                run_ms.clear()
                continue
            run_ms.append(beat.interval_ms)
            rate_bpm = 60_000 * len(run_ms) / sum(run_ms, 0.0)
            if len(run_ms) == run_ms.maxlen and self._excess_bpm(rate_bpm) >= self._extreme_bpm:
                self._raise(beat.time_s - sum(run_ms, 0.0) / 1000, rate_bpm)

    def _follow_rate(self, rate_bpm: float, now_s: float) -> None:
        excess_bpm = self._excess_bpm(rate_bpm)
        if excess_bpm > 0:
            if self._past_since_s is None:
                self._past_since_s = now_s
            has_waited = now_s - self._past_since_s >= limits.LIMIT_DELAY_S
            if self._alarm or has_waited or excess_bpm >= self._extreme_bpm:
                self._raise(self._past_since_s, rate_bpm)
            return
        self._past_since_s = None
        if excess_bpm > -limits.HYSTERESIS_BPM:
            self._inside_since_s = None
        elif self._alarm and self._inside_since_s is None:
            self._inside_since_s = now_s

    def _raise(self, since_s: float, rate_bpm: float) -> None:
        """Start the alarm, or take a new rate into the one in progress."""
        if (alarm := self._alarm) and alarm.extreme is not None:
            since_s, rate_bpm = alarm.start_s, max(rate_bpm, alarm.extreme, key=self._excess_bpm)
        is_extreme = self._excess_bpm(rate_bpm) >= self._extreme_bpm
        priority = Priority.HIGH if is_extreme else Priority.MEDIUM
        self._alarm = Alarm(self._kind, priority, since_s, None, rate_bpm)
        self._inside_since_s = None

    def _end(self, end_s: float) -> list[Alarm]:
        alarm, self._alarm = self._alarm, None
        self._past_since_s = self._inside_since_s = None
        return [replace(alarm, end_s=end_s)] if alarm else []
