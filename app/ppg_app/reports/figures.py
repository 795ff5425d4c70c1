"""Pictures of a stored recording. None holds a name, so any may go to a language model."""

import math
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator
from scipy import ndimage

from ppg_analysis.findings import Findings
from ppg_app import wording
from ppg_app.archive.records import StoredEpisode
from ppg_app.reports.excerpt import Excerpt
from ppg_app.wording import clock
from ppg_sdk import Priority
from ppg_signals.arrays import Flags, Floats

_MOST_POINTS = 1500
_BASELINE_S = 3
_ENDS = "low", "high"
_TICKS_S = 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, 86_400, 3 * 86_400
_COLOURS = "crimson", "darkorange", "purple", "olive", "brown"
_DRAWING = threading.Lock()  # matplotlib's text layout is not safe across the app's threads


@contextmanager
def _figure(height: float, file: BytesIO) -> Iterator[Figure]:
    with _DRAWING:
        yield (figure := Figure(figsize=(11, height), layout="constrained"))
        figure.savefig(file, format="png", dpi=110)


def _time_axis_with_episodes(
    axes: Axes, start_s: float, end_s: float, episodes: Sequence[StoredEpisode]
) -> None:
    for place, rhythm in enumerate(dict.fromkeys(each.rhythm for each in episodes)):
        spans_s = [
            (each.start_s, each.end_s - each.start_s)
            for each in episodes
            if each.rhythm == rhythm and each.end_s > start_s and each.start_s < end_s
        ]
        if spans_s:
            style: dict[str, Any] = {"color": _COLOURS[place % len(_COLOURS)], "alpha": 0.18}
            style |= {"label": wording.name(rhythm), "transform": axes.get_xaxis_transform()}
            axes.broken_barh(spans_s, (0, 1), **style)
    tick_s = next((s for s in _TICKS_S if end_s - start_s <= 10 * s), _TICKS_S[-1])
    axes.xaxis.set_major_locator(MultipleLocator(tick_s))
    axes.xaxis.set_major_formatter(lambda time_s, _: clock(max(time_s, 0)))
    axes.set_xlim(start_s, end_s)
    axes.grid(alpha=0.25)


def _legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=6, frameon=False)


def envelope(times_s: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    """The time, lowest and highest value of equal runs, so that thinning hides no extreme."""
    firsts = np.flatnonzero(np.diff(times_s // math.ceil(times_s[-1] / _MOST_POINTS), prepend=-1))
    return times_s[firsts], np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)


def _draw_vital(axes: Axes, times_s: Floats, values: Floats, label: str) -> None:
    times_s, lows, highs = envelope(times_s, values)
    axes.plot(np.repeat(times_s, 2), np.column_stack([lows, highs]).ravel(), linewidth=1)
    axes.set_ylabel(label)


def _draw_pressure(axes: Axes, vitals: Mapping[str, Floats], findings: Findings) -> None:
    times_s = vitals["time_s"]
    calibrated = np.searchsorted(np.ravel(findings.calibrated_s), times_s) % 2 == 1
    for chosen, colour, label in (~calibrated, "grey", "uncalibrated"), (calibrated, "C0", "cuff"):
        for side in "systolic", "diastolic":
            low, high = (np.where(chosen, vitals[f"{side}_{end}_mmhg"], np.nan) for end in _ENDS)
            if np.isfinite(low).any():
                (at_s, lows, _), highs = envelope(times_s, low), envelope(times_s, high)[2]
                own = label if side == "systolic" else None
                axes.fill_between(
                    at_s, lows, highs, color=colour, alpha=0.3, linewidth=0, label=own
                )
    axes.set_ylabel("Pressure, 90%\nranges, mmHg")
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="upper left", fontsize="small", ncols=2)


def _mark_alarms(axes: Axes, findings: Findings) -> None:
    """A mark at the start of each, which stays visible however short the alarm was."""
    first_s, last_s = axes.get_xlim()
    alarms = [each for each in findings.alarms if each.priority is not Priority.LOW]
    if starts_s := [each.start_s for each in alarms if first_s <= each.start_s <= last_s]:
        style: dict[str, Any] = {"color": "red", "transform": axes.get_xaxis_transform()}
        axes.plot(
            starts_s, [1] * len(starts_s), "v", clip_on=False, label="an alarm starts", **style
        )


def overview(
    vitals: Mapping[str, Floats], episodes: Sequence[StoredEpisode], findings: Findings
) -> bytes:
    with _figure(5.5, file := BytesIO()) as figure:
        rows = heart, breaths, pressure, quality = figure.subplots(4, sharex=True)
        times_s = vitals["time_s"]
        _draw_vital(heart, times_s, vitals["heart_rate_bpm"], "Heart rate,\nbpm")
        _draw_vital(breaths, times_s, vitals["respiratory_rate_bpm"], "Breaths\na minute")
        _draw_vital(quality, times_s, vitals["quality"], "Signal\nquality")
        _draw_pressure(pressure, vitals, findings)
        quality.set_ylim(-0.05, 1.05)
        for axes in rows:
            _time_axis_with_episodes(axes, 0, times_s[-1], episodes)
        _mark_alarms(heart, findings)
        _legend(heart)
    return file.getvalue()


def levelled(times_s: Floats, samples: Floats) -> tuple[Floats, tuple[float, float]]:
    """The samples less their drift, and limits that fit the pulse and not a step or a spike."""
    known = np.isfinite(samples)
    if known.sum() < 2:
        return samples, (-1, 1)
    size = round(_BASELINE_S / (times_s[1] - times_s[0]))
    baseline = ndimage.median_filter(samples[known], size, mode="reflect")
    pulse = np.full(len(samples), np.nan)
    pulse[known] = samples[known] - baseline
    parts = np.array_split(pulse[known], math.ceil(known.sum() / size))
    low = np.quantile([part.min() for part in parts], 0.2, method="higher")
    high = np.quantile([part.max() for part in parts], 0.8, method="lower")
    margin = 0.4 * (high - low) or float(np.ptp(pulse[known])) or 1
    return pulse, (low - margin, high + margin)


def waveform(excerpt: Excerpt, episodes: Sequence[StoredEpisode], findings: Findings) -> bytes:
    def band(where: Flags | None, top: float, **style: Any) -> None:
        if where is not None and where.any():
            transform = axes.get_xaxis_transform()
            axes.fill_between(excerpt.times_s, 0, top, where.tolist(), transform=transform, **style)

    with _figure(2.4, file := BytesIO()) as figure:
        pulse, limits = levelled(excerpt.times_s, excerpt.samples)
        axes = figure.add_subplot(yticks=[], ylabel="Pulse", ylim=limits)
        axes.plot(excerpt.times_s, pulse, "k", linewidth=0.9)
        band(excerpt.withheld, 1, color="grey", alpha=0.15, linewidth=0, label="no reading")
        band(excerpt.marks, 0.05, color="royalblue", linewidth=0, label="marked by the U-Net")
        _time_axis_with_episodes(axes, excerpt.times_s[0], np.ceil(excerpt.times_s[-1]), episodes)
        _mark_alarms(axes, findings)
        _legend(axes)
    return file.getvalue()
