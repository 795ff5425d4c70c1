"""The files in format_1/ are quick runs of release 0.1.0's commands, on simulated signal."""

import json
import math
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import pytest

from ppg_sdk import PpgError
from ppg_training.evaluation import results
from ppg_training.evaluation.results import Measure, Results

RELEASED = Path(__file__).parent / "format_1"
COMMANDS = {
    "bench": "bench run",
    "benchmark": "ppg-train benchmark",
    "pressure": "ppg-train pressure",
    "score": "ppg-train score",
    "unet": "ppg-train unet",
}


def released(name):
    file = RELEASED / f"{name}.json"
    return json.loads(file.read_text()), results.read(file)


def leaves(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in leaves(item)]
    return [] if value is None else [str(value).removeprefix("no data ")]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_released_file_opens_with_every_value_and_can_be_saved_again(name, tmp_path):
    old, found = released(name)
    assert old.pop("format_version") == 1
    assert found.command == COMMANDS[name]
    assert not Counter(leaves(old)) - Counter(leaves(asdict(found)))
    results.write(found, tmp_path / "new.json")
    assert results.read(tmp_path / "new.json") == found


def test_a_bench_file_keeps_every_field_of_format_1_in_its_place(tmp_path):
    old, found = released("bench")
    results.write(found, tmp_path / "new.json")
    new = json.loads((tmp_path / "new.json").read_text())
    for before, after in zip(old.pop("measures"), new["measures"], strict=True):
        assert before.items() <= after.items()
    assert (old | {"format_version": 2}).items() <= new.items()


@pytest.mark.parametrize("name", ["benchmark", "pressure"])
def test_released_metrics_keep_their_names_and_intervals(name):
    old, found = released(name)
    for row, measure in zip(old["results"], found.measures, strict=True):
        assert (measure.name, measure.labels["task"]) == (row["output"], row["task"])
        assert measure.details.get("subgroups") == row.get("subgroups")
        assert row.get("metrics", {}) == {
            metric: {"value": value, "interval": measure.intervals.get(metric)}
            for metric, value in measure.values.items()
        }
    assert found.skipped["unreadable"] == old["unreadable"] != []


def test_a_released_score_ends_with_its_mean():
    old, found = released("score")
    task, mean = found.measures
    assert (task.name, task.labels["metric"]) == ("fast_pulse", "AUROC")
    assert task.values["fine_tuned"] == old["tasks"][0]["fine_tuned"]
    assert (mean.name, mean.values) == ("Score", old["score"])


def test_released_unet_scores_get_their_seeds():
    old, found = released("unet")
    by_run = {(measure.name, measure.labels["seed"]): measure.values for measure in found.measures}
    assert len(by_run) == 12
    assert by_run["proposed", "1"] == old["scores"]["proposed"][1]


def test_nan_is_stored_as_null_and_read_from_either(tmp_path):
    file = tmp_path / "results.json"
    results.write(Results("ppg-train unet", "clips", [Measure("a", {"Dice": math.nan})]), file)
    assert json.loads(file.read_text())["measures"][0]["values"] == {"Dice": None}
    assert math.isnan(results.read(file).measures[0].values["Dice"])

    old, _ = released("unet")
    old["scores"]["augmented"][0]["Dice"] = math.nan
    file.write_text(json.dumps(old))
    assert math.isnan(results.read(file).measures[0].values["Dice"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("not JSON", "Expecting value"),
        ("[]", "in place of an object"),
        ("{}", "format_version is missing"),
        ('{"format_version": 3}', "format version is 3"),
        ('{"format_version": 2}', "command is missing"),
        ('{"format_version": 1}', "no measures"),
        ('{"format_version": 1, "tasks": []}', "missing or not valid: 'score'"),
        ('{"format_version": 1, "signal": "", "measures": [{"values": {"a": "1"}}]}', "values.a"),
    ],
)
def test_a_file_that_holds_no_results_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "results.json").write_text(text)
    with pytest.raises(PpgError, match=cause):
        results.read(tmp_path / "results.json")
