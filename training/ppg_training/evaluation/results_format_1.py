"""Upgrades results files of format 1, in which each command had a layout of its own."""

from typing import Any

_Stored = dict[str, Any]


def _measure(**fields: Any) -> _Stored:
    text = {"unit": "", "better": "neither", "note": ""}
    return text | {"labels": {}, "intervals": {}, "details": {}} | fields


def _bench(old: _Stored) -> _Stored:
    return old | {"command": "bench run", "measures": [_measure(**row) for row in old["measures"]]}


def _benchmark_row(old: _Stored) -> _Stored:
    rest = dict(old)
    name, metrics = rest.pop("output"), rest.pop("metrics", {})
    labels = {key: rest.pop(key) for key in ("task", "model", "split")}
    note = f"no data {rest.pop('no_data')}" if "no_data" in rest else ""
    return _measure(
        name=name,
        values={key: metric["value"] for key, metric in metrics.items()},
        note=note,
        labels=labels,
        intervals={key: each["interval"] for key, each in metrics.items() if each["interval"]},
        details=rest,
    )


def _benchmark_or_pressure(old: _Stored) -> _Stored:
    return {
        "command": "ppg-train pressure" if "grids" in old["protocol"] else "ppg-train benchmark",
        "signal": old["data"],
        "measures": [_benchmark_row(row) for row in old["results"]],
        "settings": old["protocol"],
        "skipped": {"untrained": old["untrained"], "unreadable": old["unreadable"]},
    }


def _score(old: _Stored) -> _Stored:
    tasks = [
        _measure(
            name=row["task"],
            values={method: row[method] for method in old["score"]},
            labels={"kind": row["kind"], "metric": row["metric"]},
            details={"test_patients": row["test_patients"]},
        )
        for row in old["tasks"]
    ]
    mean = _measure(name="Score", values=old["score"], labels={"metric": "mean"})
    return {
        "command": "ppg-train score",
        "signal": old["signal"],
        "measures": [*tasks, mean],
        "settings": old["budget"],
        "skipped": {"without_the_signal": old["without_the_signal"]},
    }


def _unet(old: _Stored) -> _Stored:
    measures = [
        _measure(name=variant, values=scores, labels={"seed": str(seed)})
        for variant, by_seed in old["scores"].items()
        for seed, scores in zip(old["settings"]["seeds"], by_seed, strict=True)
    ]
    return {
        "command": "ppg-train unet",
        "signal": "vitaldb_clips",
        "measures": measures,
        "settings": old["settings"],
    }


_UPGRADES = {
    "measures": _bench,
    "results": _benchmark_or_pressure,
    "tasks": _score,
    "scores": _unet,
}
"""By a key that only that layout has."""


def upgraded(old: _Stored) -> _Stored:
    """The same results in format 2. Raises ValueError if they are in none of the layouts."""
    empty = {
        "settings": {},
        "skipped": {},
        "target": "",
        "method": "",
        "hardware": {},
        "versions": {},
    }
    for key, upgrade in _UPGRADES.items():
        if key in old:
            try:
                return empty | upgrade(old)
            except (KeyError, TypeError, AttributeError) as error:
                raise ValueError(f"a field is missing or not valid: {error}") from error
    raise ValueError("it has no measures")
