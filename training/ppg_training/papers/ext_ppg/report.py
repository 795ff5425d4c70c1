"""results.json, and the same as one HTML page that needs no other file."""

import base64
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

import ppg_command
from ppg_training.papers.ext_ppg.scoring import Entry

RESULTS_VERSION = 1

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
_KEYS = "task", "output", "model"


def _table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>"


def _with_interval(metric: dict[str, Any]) -> str:
    interval = " ({:.2f} to {:.2f})".format(*metric["interval"]) if metric["interval"] else ""
    return f"{metric['value']:.2f}{interval}"


def _main_table(entries: Sequence[Entry]) -> str:
    names = next((list(entry["metrics"]) for entry in entries if "metrics" in entry), ["auroc"])

    def row(entry: Entry) -> list[object]:
        patients = str(entry["patients"])
        if "positive_patients" in entry:
            patients = f"{entry['positive_patients']} of {patients}"
        cells = (
            [f"no data {entry['no_data']}"]
            if "no_data" in entry
            else [_with_interval(entry["metrics"][name]) for name in names]
        )
        return [*(entry[key] for key in _KEYS), patients, *cells, *entry.get("grades", {}).values()]

    return _table(
        [
            *map(str.capitalize, _KEYS),
            "Patients",
            *map(_HEADINGS.__getitem__, names),
            *entries[0].get("grades", ()),
        ],
        map(row, entries),
    )


def _subgroup_tables(entries: Sequence[Entry], names: Sequence[str]) -> Iterator[str]:
    def cell(group: Entry) -> str:
        values = group["metrics"] and " / ".join(f"{group['metrics'][name]:.2f}" for name in names)
        return f"{values or '-'} [{group['patients']}]"

    scored = [entry for entry in entries if "subgroups" in entry]
    for kind, groups in scored[0]["subgroups"].items() if scored else ():
        shown = " / ".join(_HEADINGS[name] for name in names)
        yield f"<h3>{escape(kind)}: {shown} [patients]</h3>"
        rows = (
            [*(e[key] for key in _KEYS), *map(cell, e["subgroups"][kind].values())] for e in scored
        )
        yield _table([*map(str.capitalize, _KEYS), *groups], rows)


def _plots(entries: Sequence[Entry], regression: bool) -> str:
    panels: dict[str, list[Entry]] = {}
    for entry in entries:
        if "plot" in entry:
            panels.setdefault(
                f"{entry['output' if regression else 'task']}, {entry['model']}", []
            ).append(entry)
    rows = (len(panels) + 2) // 3
    if rows == 0:
        return ""
    figure = Figure(figsize=(13, 4 * rows), layout="constrained")
    for place, (title, members) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, 3, place, title=title)
        if regression:
            axes.plot(*members[0]["plot"], ".", alpha=0.4)
            for name in ("bias", "lower_limit", "upper_limit"):
                axes.axhline(members[0]["metrics"][name]["value"], color="grey", linestyle="--")
            axes.set(xlabel="Mean of estimate and reference", ylabel="Estimate minus reference")
        else:
            for entry in members:
                axes.plot(*entry["plot"], label=entry["output"])
            axes.set(xlabel="1 - specificity", ylabel="Sensitivity")
            axes.legend(fontsize="small", loc="lower right")
    figure.savefig(png := io.BytesIO(), format="png", dpi=90)
    kind = "Bland-Altman plots" if regression else "ROC curves"
    encoded = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{kind}" src="data:image/png;base64,{encoded}">'


def _section(entry: Entry) -> str:
    if "grades" in entry:  # each experiment of the pressure study has its own test windows
        return str(entry["task"])
    if "positive_patients" not in entry:
        return "Regression"
    external = entry["split"] == "external"
    return "Rhythm on liu2022, which these models never saw" if external else "Rhythm"


def results(
    data: str,
    protocol: dict[str, Any],
    entries: list[Entry],
    untrained: list[str],
    unreadable: list[str],
) -> dict[str, Any]:
    found = {"format_version": RESULTS_VERSION, "data": data, "protocol": protocol}
    return found | {"unreadable": unreadable, "untrained": untrained, "results": entries}


def write(folder: Path, results: dict[str, Any]) -> None:
    (folder / "results.json").write_text(json.dumps(results, indent=1) + "\n", "utf-8")
    (folder / "report.html").write_text(page(results), "utf-8")
    ppg_command.note(f"The report is {folder / 'report.html'}.")


def page(results: dict[str, Any]) -> str:
    parts = [
        "<h1>PPG benchmark</h1>",
        f"<p>Data: {escape(results['data'])}. Intervals are 95%, from resampling patients. "
        "A dash stands where a class has fewer than three patients.</p>",
    ]
    if results["protocol"]["quick"]:
        parts.append("<p><b>A quick run: these figures show only that the path works.</b></p>")
    sections: dict[str, list[Entry]] = {}
    for entry in results["results"]:
        sections.setdefault(_section(entry), []).append(entry)
    for title, entries in sections.items():
        regression = "positive_patients" not in entries[0]
        shown = ["mae", "rmse", "r2"] if "grades" in entries[0] else ["mae"]
        parts += [f"<h2>{escape(title)}</h2>", _main_table(entries), _plots(entries, regression)]
        parts += _subgroup_tables(entries, shown if regression else list(_HEADINGS)[:3])
    for title, key in (("Tasks with no data", "untrained"), ("Unreadable records", "unreadable")):
        parts += [
            f"<h2>{title}: {len(results[key])}</h2>",
            _table([], ([each] for each in results[key])),
        ]
    parts += ["<h2>Protocol</h2>", _table(["Setting", "Value"], results["protocol"].items())]
    head = f'<meta charset="utf-8"><title>PPG benchmark</title><style>{_STYLE}</style>'
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n'
        + "\n".join(parts)
        + "</body></html>\n"
    )
