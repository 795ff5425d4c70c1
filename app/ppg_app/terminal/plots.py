"""A recording's summary as a picture."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ppg_app.terminal.summary import Summary
from ppg_sdk import Priority, SettingError, Status, Stream


def check_destination(path: Path) -> None:
    """Call this before the analysis, which may be long."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise SettingError(f"--plot must end in .png, .svg or .pdf, not {path.name}")
    if not path.parent.is_dir():
        raise SettingError(f"--plot: there is no folder {path.parent}")


def _draw_excerpt(axes: Axes, summary: Summary) -> None:
    axes.set(ylabel="Filtered pulse", xlabel="Seconds", yticks=[])
    if excerpt := summary.excerpt:
        ages_s = np.arange(len(excerpt.waveform))[::-1] / Stream.WAVEFORM_RATE_HZ
        axes.plot(excerpt.end_s - ages_s, excerpt.waveform, color="crimson", linewidth=1)
        axes.set_title("The cleanest stretch", loc="left", fontsize="medium")


def _draw_heart_rate(axes: Axes, times: np.ndarray, summary: Summary) -> None:
    rates_bpm = np.array([reading.heart_rate_bpm for reading in summary.timeline], float)
    rate_only = np.array([reading.status is Status.RATE_ONLY for reading in summary.timeline])
    axes.plot(times, np.where(rate_only, np.nan, rates_bpm), linewidth=1, label="from beats")
    axes.set_ylabel("Heart rate, bpm")
    if summary.stride_s > 1:
        lows_bpm, highs_bpm = np.array(summary.rate_ranges_bpm).T
        given = np.flatnonzero(np.isfinite(lows_bpm))
        ends = (given + 1) * times[0]
        axes.vlines(ends, lows_bpm[given], highs_bpm[given], linewidth=1, gid="rate ranges")
    if rate_only.any():
        dots: dict[str, Any] = {"color": "darkorange", "markersize": 2, "label": Status.RATE_ONLY}
        axes.plot(times[rate_only], rates_bpm[rate_only], ".", **dots)
        axes.legend(loc="best", ncols=2, markerscale=3)


def _draw_rhythms(rhythm: Axes, heart: Axes, summary: Summary, unit_s: int) -> None:
    """A row of ticks for each label, and each episode shaded on both axes."""
    for row, name in enumerate(summary.rhythms):
        times = [(i + 1) * summary.stride_s / unit_s for i in summary.rhythm_strides[name]]
        rhythm.plot(times, [row] * len(times), "|", c=f"C{row}")
        spans = [
            (episode.start_s / unit_s, (end_s - episode.start_s) / unit_s)
            for episode, end_s in summary.episodes
            if episode.rhythm == name
        ]
        if not spans:
            continue
        for axes in heart, rhythm:
            shade: dict[str, Any] = {"color": f"C{row}", "transform": axes.get_xaxis_transform()}
            axes.broken_barh(spans, (0, 1), alpha=0.2, gid="episodes", **shade)
    rhythm.set_yticks(range(len(summary.rhythms)), list(summary.rhythms), parse_math=False)
    rhythm.set(ylabel="Rhythm", ylim=(-1, max(len(summary.rhythms), 1)))


def _draw_alarms(axes: Axes, summary: Summary, unit_s: int) -> None:
    """A mark at the start of each, which stays visible however short the alarm was."""
    starts = [
        each.start_s / unit_s
        for each in summary.findings.alarms
        if each.priority is not Priority.LOW
    ]
    if starts:
        mark: dict[str, Any] = {"color": "red", "transform": axes.get_xaxis_transform()}
        axes.plot(starts, [1] * len(starts), "v", clip_on=False, gid="alarms", **mark)
        axes.set_title("A red mark is the start of an alarm", loc="left", fontsize="medium")


def draw(title: str, summary: Summary, path: Path) -> None:
    figure = Figure(figsize=(11, 11), layout="constrained")
    figure.suptitle(title, parse_math=False)
    excerpt, *rows = (figure.add_subplot(6, 1, place) for place in range(1, 7))
    heart, breaths, pressure, rhythm, quality = rows
    _draw_excerpt(excerpt, summary)

    readings = summary.timeline
    unit, unit_s = ("Hours", 3600) if summary.seconds > 3 * 3600 else ("Minutes", 60)
    times = np.array([reading.time_s for reading in readings]) / unit_s
    _draw_heart_rate(heart, times, summary)
    _draw_alarms(heart, summary, unit_s)
    for axes, name, label in (
        (breaths, "respiratory_rate_bpm", "Breaths a minute"),
        (quality, "quality", "Quality"),
    ):
        axes.plot(times, np.array([getattr(r, name) for r in readings], float), linewidth=1)
        axes.set_ylabel(label)
    for side in ("systolic", "diastolic"):
        ranges = [getattr(r.blood_pressure, f"{side}_range_mmhg", [math.nan] * 2) for r in readings]
        pressure.fill_between(times, *np.transpose(ranges), alpha=0.4, linewidth=0, label=side)
    pressure.set_ylabel("90% range, mmHg")
    pressure.legend(loc="upper right", ncols=2)
    _draw_rhythms(rhythm, heart, summary, unit_s)
    quality.set(xlabel=unit, ylim=(-0.05, 1.05))
    for axes in rows:
        axes.set_xlim(0, summary.seconds / unit_s)
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)
