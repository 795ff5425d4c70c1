"""A stretch of a result as a picture."""

import io
from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_LONGEST_WAVEFORM_S = 600  # over longer, no beat could be made out


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows it with no backend set up, and pyplot keeps no hold on it."""
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def _draw_pulse(axes: Axes, waveform: Any, beats: Any) -> None:
    axes.plot(waveform["time_s"], waveform["clean"], color="0.7", linewidth=1, label="not usable")
    usable = waveform["clean"].where(waveform["usable"])
    axes.plot(waveform["time_s"], usable, color="crimson", linewidth=1, label="usable")
    places = waveform["time_s"].searchsorted(beats["time_s"]).clip(max=len(waveform) - 1)
    axes.plot(beats["time_s"], waveform["clean"].iloc[places], "k.", markersize=4, label="beats")
    axes.set_ylabel("Pulse")


def _draw_intervals(axes: Axes, beats: Any) -> None:
    for normal, colour, label in (True, "C0", "normal"), (False, "darkorange", "other"):
        own = beats[beats["normal"] == normal]
        axes.plot(own["time_s"], own["interval_ms"], ".", color=colour, markersize=4, label=label)
    axes.set_ylabel("Interval, ms")


def _draw_findings(axes: Axes, episodes: Any, alarms: Any, start_s: float, end_s: float) -> None:
    alarms = alarms[~alarms["kind"].isin(["rhythm", "no_signal"])]
    colours: dict[str, str] = {}
    for table, column in (episodes, "rhythm"), (alarms, "kind"):
        spans = zip(table[column], table["start_s"], table["end_s"].fillna(end_s), strict=True)
        for name, from_s, to_s in spans:
            if from_s < end_s and to_s > start_s:
                label = None if name in colours else name
                colour = colours.setdefault(name, f"C{len(colours) + 1}")
                axes.axvspan(from_s, to_s, color=colour, alpha=0.25, label=label)


def draw(
    start_s: float,
    end_s: float,
    waveform: Callable[[float, float], Any],
    readings: Any,
    beats: Any,
    episodes: Any,
    alarms: Any,
) -> Figure:
    shows_pulse = end_s - start_s <= _LONGEST_WAVEFORM_S
    figure = _NotebookFigure(figsize=(11, 6.5), layout="constrained")
    rows = figure.subplots(2 + shows_pulse, sharex=True)
    readings, beats = (each[each["time_s"].between(start_s, end_s)] for each in (readings, beats))
    if shows_pulse:
        _draw_pulse(rows[0], waveform(start_s, end_s), beats)
    _draw_intervals(rows[-2], beats)
    rows[-1].plot(readings["time_s"], readings["heart_rate_bpm"], linewidth=1, label="heart rate")
    _draw_findings(rows[-1], episodes, alarms, start_s, end_s)
    rows[-1].set(ylabel="bpm", xlabel="Seconds", xlim=(start_s, end_s))
    for axes in rows:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        axes.grid(alpha=0.3)
    return figure
