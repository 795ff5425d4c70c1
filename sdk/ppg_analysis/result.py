"""What `process` returns: flat tables, each made when it is first asked for."""

import math
from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ppg_analysis import hrv
from ppg_analysis.pulse import Pulse
from ppg_analysis.steps import Step, sample_rate_hz, started
from ppg_bridge.recordings import Replay
from ppg_sdk import Alarm, Episode, Reading, SettingError, Stream
from ppg_sdk.errors import needs_extra
from ppg_signals.files import RecordingError, Source

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NUMBERS = (
    *("quality", "heart_rate_bpm", "sdnn_ms", "rmssd_ms", "pnn50_percent"),
    *("respiratory_rate_bpm", "spo2_percent", "pulseless_s"),
)
_PRESSURES = [
    f"{side}_{end}mmhg" for side in ("systolic", "diastolic") for end in ("", "low_", "high_")
]
_LANDMARKS = ["onset_s", "peak_s", "notch_s", "diastolic_peak_s"]
_HAS_NO_NORMAL_BEATS = {"af", "tachyarrhythmia", "svt", "vt", "flutter"}
_LABEL_LAGS_S = 10
_MOST_SAMPLES, _MOST_WINDOWS = 10**8, 10**6


def _pressures(reading: Reading) -> tuple[float, ...]:
    if (p := reading.blood_pressure) is None:
        return (math.nan,) * len(_PRESSURES)
    return p.systolic_mmhg, *p.systolic_range_mmhg, p.diastolic_mmhg, *p.diastolic_range_mmhg


class Result:
    """Times that end in `_s` count from the first sample. A withheld value is NaN."""

    def __init__(self, recording: Source | Replay, steps: Iterable[Step]) -> None:
        self.rate_hz = sample_rate_hz(recording)
        self._pulse, self._readings = Pulse(self.rate_hz), list[Reading]()
        self._episodes: dict[float, Episode] = {}
        self._alarms: dict[tuple[str, float], Alarm] = {}
        self.started = None
        """The wall clock at the first sample, if the source has one."""
        for step in steps:
            self.started = self.started or started(recording, step)
            self._take(step)
        if not self._readings:
            raise RecordingError("it holds less than one second of samples")
        self.duration_s = self._readings[-1].time_s

    def _take(self, step: Step) -> None:
        sign = {"upright": 1, "inverted": -1, None: 0}[step.origin.polarity]
        self._pulse.add(
            step.first_sample, step.samples, sign if isinstance(step.origin, Stream) else 1
        )
        for reading, alarms in zip(step.readings, step.alarms, strict=True):
            for alarm in alarms:
                self._alarms[alarm.kind, alarm.start_s] = alarm
            for episode in reading.episodes:
                self._episodes[episode.start_s] = episode
            if not self._readings or reading.time_s > self._readings[-1].time_s:
                self._readings.append(reading)  # a flush repeats the last second

    def __repr__(self) -> str:
        counts = f"{len(self._episodes)} episodes, {len(self._alarms)} alarms"
        return f"<Result of {self.duration_s:,.0f} s at {self.rate_hz:g} Hz: {counts}>"

    def _dated(self, table: Any, *names: str) -> Any:
        """Puts the wall clock after each of those columns: `time` after `time_s`."""
        for name in names if self.started else ():
            since = pd.to_timedelta(table[f"{name}_s"].astype(float), "s").dt.round("us")
            place = table.columns.get_loc(f"{name}_s") + 1
            table.insert(place, name, pd.Timestamp(self.started) + since)
        return table

    @cached_property
    def readings(self) -> Any:
        """A row for each second."""
        readings = self._readings
        numbers = np.array(list(map(attrgetter("time_s", *_NUMBERS), readings)), float)
        table = pd.DataFrame(numbers, columns=["time_s", *_NUMBERS])
        table.insert(1, "status", [each.status.value for each in readings])
        table["rhythm"] = [each.rhythm for each in readings]
        table[_PRESSURES] = np.array(list(map(_pressures, readings)))
        table["calibrated"] = [
            bool(r.blood_pressure and r.blood_pressure.calibrated) for r in readings
        ]
        probabilities = [dict(each.rhythm_probabilities or {}) for each in readings]
        for name in next(filter(None, probabilities), ()):
            table[f"probability_{name}"] = [each.get(name, math.nan) for each in probabilities]
        return self._dated(table, "time")

    @cached_property
    def _intervals(self) -> Any:
        names = ["time_s", "interval_ms", "amplitude", "premature"]
        rows = [attrgetter(*names)(beat) for each in self._readings for beat in each.beats]
        table = pd.DataFrame(np.array(rows, float).reshape(-1, len(names)), columns=names)
        table["premature"] = table["premature"].astype(bool)
        labelled_s = [each.time_s for each in self._readings if each.rhythm in _HAS_NO_NORMAL_BEATS]
        times_s = table["time_s"].to_numpy()
        next_label_s = np.r_[labelled_s, np.inf][np.searchsorted(labelled_s, times_s)]
        in_arrhythmia = next_label_s - times_s <= _LABEL_LAGS_S
        for episode in self._episodes.values():
            if episode.rhythm in _HAS_NO_NORMAL_BEATS:
                span = np.searchsorted(times_s, [episode.start_s, episode.end_s or math.inf])
                in_arrhythmia[slice(*span)] = True
        intervals_ms, premature = table["interval_ms"].to_numpy(), table["premature"].to_numpy()
        table["normal"] = hrv.normal_intervals(intervals_ms, premature, in_arrhythmia)
        return table

    @cached_property
    def beats(self) -> Any:
        """A row for each beat. `normal` says that its interval counts for `hrv`."""
        table = self._intervals.copy()
        table[_LANDMARKS] = self._pulse.landmarks_s(table["time_s"].to_numpy())
        return self._dated(table, "time")

    def _events(self, kind: type[Alarm | Episode], events: Iterable[Alarm | Episode]) -> Any:
        names = [each.name for each in fields(kind)]
        table = pd.DataFrame([each.to_dict() for each in events], columns=names)
        table = table.astype({name: float for name in names if name.endswith(("_s", "extreme"))})
        return self._dated(table.sort_values("start_s", ignore_index=True), "start", "end")

    @cached_property
    def episodes(self) -> Any:
        return self._events(Episode, self._episodes.values())

    @cached_property
    def alarms(self) -> Any:
        """One that had not ended when the recording did has no `end_s`."""
        return self._events(Alarm, self._alarms.values())

    def _span_s(self, start_s: float | None, end_s: float | None) -> tuple[float, float]:
        start_s = max(start_s or 0, 0)
        end_s = self.duration_s if end_s is None else min(end_s, self.duration_s)
        if not start_s < end_s:
            raise SettingError(f"start_s must be before end_s, and within {self.duration_s:,.0f} s")
        return start_s, end_s

    def hrv(
        self,
        window_s: float | None = 300,
        *,
        step_s: float | None = None,
        start_s: float | None = None,
        end_s: float | None = None,
    ) -> Any:
        """A row for each window; or with no `window_s`, one for the whole span."""
        start_s, end_s = self._span_s(start_s, end_s)
        window_s = end_s - start_s if window_s is None else window_s
        step_s = window_s if step_s is None else step_s
        if not (window_s > 0 and step_s > 0 and (end_s - start_s) / step_s <= _MOST_WINDOWS):
            raise SettingError(
                f"window_s and step_s must be over 0, and make {_MOST_WINDOWS:,} rows at most"
            )
        columns = [self._intervals[name].to_numpy() for name in ("time_s", "interval_ms", "normal")]
        rows = []
        for first_s in np.arange(start_s, max(end_s - window_s + step_s, start_s + 1e-9), step_s):
            last_s = min(first_s + window_s, end_s)
            times_s, intervals_ms, normal = (
                each[slice(*np.searchsorted(columns[0], [first_s, last_s]))] for each in columns
            )
            found = hrv.measures(times_s, intervals_ms, normal, last_s - first_s)
            rows.append({"start_s": first_s, "end_s": last_s} | found)
        return self._dated(pd.DataFrame(rows), "start", "end")

    def waveform(self, start_s: float | None = None, end_s: float | None = None) -> Any:
        """A row for each sample: as it was, as a smooth upright pulse, and if that is usable."""
        start_s, end_s = self._span_s(start_s, end_s)
        if (end_s - start_s) * self.rate_hz > _MOST_SAMPLES:
            raise SettingError(f"that is over {_MOST_SAMPLES:,} samples: give start_s and end_s")
        times_s, raw, clean = self._pulse.stretch(start_s, end_s)
        # A sample is usable if it lies within an interval from one trusted beat to the next.
        beats = self._intervals
        is_trusted = np.r_[np.isfinite(beats["interval_ms"]), False]
        usable = is_trusted[np.searchsorted(beats["time_s"], times_s)] & np.isfinite(clean)
        table = pd.DataFrame({"time_s": times_s, "raw": raw, "clean": clean, "usable": usable})
        return self._dated(table, "time")

    def plot(self, start_s: float | None = None, end_s: float | None = None) -> "Figure":
        """The pulse with its beats, the intervals, and the heart rate with episodes and alarms."""
        with needs_extra("plot", "plot"):
            from ppg_analysis.plots import draw
        start_s, end_s = self._span_s(start_s, end_s)
        tables = self.readings, self._intervals, self.episodes, self.alarms
        return draw(start_s, end_s, self.waveform, *tables)
