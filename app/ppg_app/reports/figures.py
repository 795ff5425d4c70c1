"""Pictures of a stored recording. None holds a name, so any may go to a language model."""

import math
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator

from ppg_app import wording
from ppg_app.archive.records import StoredEpisode
from ppg_app.reports.excerpt import Excerpt
from ppg_app.wording import clock
from ppg_signals.arrays import Flags, Floats

_MOST_POINTS = 1500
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


def _thinned(values: Floats) -> Floats:
    """The medians of equal runs, so that a long recording draws quickly."""
    size = math.ceil(len(values) / _MOST_POINTS)
    padded = np.r_[values, np.full(-len(values) % size, np.nan)]
    with warnings.catch_warnings(action="ignore"):  # a stretch with no value is a hole in the line
        return np.asarray(np.nanmedian(padded.reshape(-1, size), axis=1))


def overview(vitals: Mapping[str, Floats], episodes: Sequence[StoredEpisode]) -> bytes:
    with _figure(5.5, file := BytesIO()) as figure:
        thin = {name: _thinned(values) for name, values in vitals.items()}
        rows = heart, breaths, pressure, quality = figure.subplots(4, sharex=True)
        for axes, name, label in (
            (heart, "heart_rate_bpm", "Heart rate,\nbpm"),
            (breaths, "respiratory_rate_bpm", "Breaths\na minute"),
            (quality, "quality", "Signal\nquality"),
        ):
            axes.plot(thin["time_s"], thin[name], linewidth=1)
            axes.set_ylabel(label)
        for side in "systolic", "diastolic":
            ends = thin[f"{side}_low_mmhg"], thin[f"{side}_high_mmhg"]
            pressure.fill_between(thin["time_s"], *ends, alpha=0.35, linewidth=0)
        pressure.set_ylabel("Pressure, 90%\nranges, mmHg")
        quality.set_ylim(-0.05, 1.05)
        for axes in rows:
            _time_axis_with_episodes(axes, 0, vitals["time_s"][-1], episodes)
        _legend(heart)
    return file.getvalue()


def waveform(excerpt: Excerpt, episodes: Sequence[StoredEpisode]) -> bytes:
    def band(where: Flags | None, top: float, **style: Any) -> None:
        if where is not None and where.any():
            transform = axes.get_xaxis_transform()
            axes.fill_between(excerpt.times_s, 0, top, where.tolist(), transform=transform, **style)

    with _figure(2.8, file := BytesIO()) as figure:
        axes = figure.add_subplot(yticks=[], ylabel="Pulse")
        axes.plot(excerpt.times_s, excerpt.samples, "k", linewidth=0.9)
        band(excerpt.withheld, 1, color="grey", alpha=0.15, linewidth=0, label="no reading")
        band(excerpt.marks, 0.05, color="royalblue", linewidth=0, label="marked by the U-Net")
        _time_axis_with_episodes(axes, excerpt.times_s[0], np.ceil(excerpt.times_s[-1]), episodes)
        _legend(axes)
    return file.getvalue()
