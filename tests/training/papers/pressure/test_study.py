import json

import pytest

from ppg_training.evaluation import results


def test_the_study_runs_on_the_layout_of_ext_ppg_and_reports_race(command, make_tree, tmp_path):
    def add_a_missing_record(rows):
        rows.insert(0, rows[0] | {"folder_path": "gone"})

    tree = make_tree(tmp_path / "data", 20, add_a_missing_record)
    command("ppg-train", "pressure", "--data", tree, "--out", tmp_path, "--quick")
    json.loads((tmp_path / "results.json").read_text(), parse_constant=pytest.fail)
    found = results.read(tmp_path / "results.json")
    rows = {(m.labels["task"], m.labels["model"], m.name): m for m in found.measures}
    assert len(rows) == 2 * (4 * 3 + 2)  # two splits, two gates and two age bands
    unseen = rows["Ext-PPG, split by patient, SQI gate", "svr", "Systolic"].details
    assert unseen["patients"] == 4
    assert unseen["subgroups"]["Sex and Race"]["F White"]["metrics"]["rmse"] > 0
    assert unseen["subgroups"]["Age"]["66-89"] == {"patients": 2, "metrics": None}
    assert found.skipped["unreadable"][0].startswith("gone")
    page = (tmp_path / "report.html").read_text()
    assert all(words in page for words in ("BHS grade", "Age and Sex and Race", "trained on ages"))
