"""A run's costs as a picture."""

from pathlib import Path

from matplotlib.figure import Figure

from ppg_benchmark.results import heading, number
from ppg_training.evaluation.results import Results


def draw(results: Results, path: Path) -> None:
    costs = [measure for measure in results.measures if "p99" in measure.values][::-1]
    figure = Figure(figsize=(10, 2.5 + 0.32 * len(costs)), layout="constrained")
    axes, names = figure.add_subplot(), [measure.name for measure in costs]
    colours = ["silver" if measure.better == "neither" else "crimson" for measure in costs]
    axes.barh(names, [measure.values["median"] for measure in costs], color=colours)
    for name, marker in ("p99", "|"), ("worst", "x"):
        axes.plot([m.values[name] for m in costs], names, f"k{marker}", label=name)
    for place, measure in enumerate(costs):
        axes.annotate(
            number(measure.values["median"]),
            (1.01, place),
            xycoords=axes.get_yaxis_transform(),
            va="center",
        )
    axes.set(xscale="log", xlabel=f"Median, {costs[0].unit}")
    axes.legend(loc="lower right")
    figure.suptitle(heading(results), x=0.01, ha="left", size="small", wrap=True, parse_math=False)
    figure.savefig(path, dpi=110)
