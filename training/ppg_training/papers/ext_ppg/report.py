"""results.json, and the same as one HTML page that needs no other file."""

import base64
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

import ppg_command
from ppg_training.evaluation.results import Measure, Results, write

_STYLE = (
    "body{font:15px system-ui;margin:2em}table{border-collapse:collapse;margin:1em 0}"
    "td,th{border-bottom:1px solid #ccc;padding:.2em .7em;text-align:left}img{max-width:100%}"
)
_HEADINGS = {
    "auroc": "AUROC",
    "sensitivity": "Sensitivity at specificity 0.8",
    "specificity": "Specificity at sensitivity 0.8",
    "mae": "MAE",
    "baseline_mae": "Median's MAE",
    "bias": "Bias",
    "lower_limit": "Lower 95% limit",
    "upper_limit": "Upper 95% limit",
    "rmse": "RMSE",
    "r2": "R²",
}
_ROW_HEADINGS = "Task", "Output", "Model"
_SKIPPED = {"untrained": "Tasks with no data", "unreadable": "Unreadable records"}


def _table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>"


def _row_names(measure: Measure) -> list[str]:
    return [measure.labels["task"], measure.name, measure.labels["model"]]


def _is_regression(measure: Measure) -> bool:
    return "positive_patients" not in measure.details


def _with_interval(measure: Measure, metric: str) -> str:
    text = f"{measure.values[metric]:.2f}"
    if metric in measure.intervals:
        low, high = measure.intervals[metric]
        text += f" ({low:.2f} to {high:.2f})"
    return text


def _main_table(measures: Sequence[Measure]) -> str:
    metrics = next((list(measure.values) for measure in measures if measure.values), ["auroc"])

    def row(measure: Measure) -> list[str]:
        patients = str(measure.details["patients"])
        if not _is_regression(measure):
            patients = f"{measure.details['positive_patients']} of {patients}"
        cells = [measure.note]
        if measure.values:
            cells = [_with_interval(measure, metric) for metric in metrics]
        return [*_row_names(measure), patients, *cells, *measure.details.get("grades", {}).values()]

    headings = [*_ROW_HEADINGS, "Patients", *(_HEADINGS[metric] for metric in metrics)]
    return _table([*headings, *measures[0].details.get("grades", ())], map(row, measures))


def _subgroup_tables(measures: Sequence[Measure], metrics: Sequence[str]) -> Iterator[str]:
    def cell(group: dict[str, Any]) -> str:
        values = "-"
        if group["metrics"]:
            values = " / ".join(f"{group['metrics'][metric]:.2f}" for metric in metrics)
        return f"{values} [{group['patients']}]"

    scored = [measure for measure in measures if "subgroups" in measure.details]
    if not scored:
        return
    shown = " / ".join(_HEADINGS[metric] for metric in metrics)
    for kind, groups in scored[0].details["subgroups"].items():
        yield f"<h3>{escape(kind)}: {shown} [patients]</h3>"
        rows = (
            [*_row_names(measure), *map(cell, measure.details["subgroups"][kind].values())]
            for measure in scored
        )
        yield _table([*_ROW_HEADINGS, *groups], rows)


def _plots(measures: Sequence[Measure], regression: bool) -> str:
    panels: dict[str, list[Measure]] = {}
    for measure in measures:
        if "plot" in measure.details:
            task, output, model = _row_names(measure)
            panels.setdefault(f"{output if regression else task}, {model}", []).append(measure)
    if not panels:
        return ""
    rows = math.ceil(len(panels) / 3)
    figure = Figure(figsize=(13, 4 * rows), layout="constrained")
    for place, (title, members) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, 3, place, title=title)
        if regression:
            axes.plot(*members[0].details["plot"], ".", alpha=0.4)
            for name in ("bias", "lower_limit", "upper_limit"):
                axes.axhline(members[0].values[name], color="grey", linestyle="--")
            axes.set(xlabel="Mean of estimate and reference", ylabel="Estimate minus reference")
        else:
            for measure in members:
                axes.plot(*measure.details["plot"], label=measure.name)
            axes.set(xlabel="1 - specificity", ylabel="Sensitivity")
            axes.legend(fontsize="small", loc="lower right")
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=90)
    kind = "Bland-Altman plots" if regression else "ROC curves"
    encoded = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{kind}" src="data:image/png;base64,{encoded}">'


def _section_title(measure: Measure) -> str:
    if "grades" in measure.details:  # each experiment of the pressure study has its own windows
        return measure.labels["task"]
    if _is_regression(measure):
        return "Regression"
    if measure.labels["split"] == "external":
        return "Rhythm on liu2022, which these models never saw"
    return "Rhythm"


def _subgroup_metrics(measure: Measure) -> list[str]:
    if "grades" in measure.details:
        return ["mae", "rmse", "r2"]
    return ["mae"] if _is_regression(measure) else ["auroc", "sensitivity", "specificity"]


def save(results: Results, folder: Path) -> None:
    write(results, folder / "results.json")
    (folder / "report.html").write_text(page(results), "utf-8")
    ppg_command.note(f"The report is {folder / 'report.html'}.")


def page(results: Results) -> str:
    parts = [
        "<h1>PPG benchmark</h1>",
        f"<p>Data: {escape(results.signal)}. Intervals are 95%, from resampling patients. "
        "A dash stands where a class has fewer than three patients.</p>",
    ]
    if results.settings["quick"]:
        parts.append("<p><b>A quick run: these figures show only that the path works.</b></p>")
    sections: dict[str, list[Measure]] = {}
    for measure in results.measures:
        sections.setdefault(_section_title(measure), []).append(measure)
    for title, measures in sections.items():
        parts += [f"<h2>{escape(title)}</h2>", _main_table(measures)]
        parts.append(_plots(measures, _is_regression(measures[0])))
        parts += _subgroup_tables(measures, _subgroup_metrics(measures[0]))
    for reason, title in _SKIPPED.items():
        names = results.skipped[reason]
        parts += [f"<h2>{title}: {len(names)}</h2>", _table([], ([name] for name in names))]
    parts += ["<h2>Protocol</h2>", _table(["Setting", "Value"], results.settings.items())]
    head = f'<meta charset="utf-8"><title>PPG benchmark</title><style>{_STYLE}</style>'
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n'
        + "\n".join(parts)
        + "</body></html>\n"
    )
