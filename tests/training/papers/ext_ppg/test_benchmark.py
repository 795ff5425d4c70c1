import json
import re
import socket
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.io import savemat

from ppg_signals.simulator import simulate
from ppg_training.data import datasets
from ppg_training.data.benchmark_tasks import TASKS
from ppg_training.engine.checkpoints import read_checkpoint
from ppg_training.engine.config import PAPER, read
from ppg_training.evaluation import results
from ppg_training.papers.ext_ppg import reader
from ppg_training.papers.ext_ppg.cache import Cache, prepare
from ppg_training.papers.ext_ppg.experiment import Experiment, Protocol, TaskData


@pytest.fixture(scope="module")
def tree(make_tree, tmp_path_factory):
    def add_a_missing_record(rows):
        rows.append(rows[0] | {"folder_path": "<script>"})

    return make_tree(tmp_path_factory.mktemp("data"), 20, add_a_missing_record)


@pytest.fixture(scope="module")
def liu(tmp_path_factory):
    folder = tmp_path_factory.mktemp("liu")
    clips = [simulate(rhythm, 10, 100) for rhythm in ("sinus", "af", "af")]
    for row in datasets.assignments():
        if row["dataset"] == "liu2022":
            savemat(folder / f"{row['record']}.mat", {"ppgseg": clips, "labels": [0, 5, 1]})
    return folder


def test_a_quick_run_gives_every_table_and_an_encoder_to_score(command, root, tree, liu, tmp_path):
    command("ppg-train", "benchmark", "--data", tree, "--liu", liu, "--out", tmp_path, "--quick")
    json.loads((tmp_path / "results.json").read_text(), parse_constant=pytest.fail)
    found = results.read(tmp_path / "results.json")
    rows = {
        (m.labels["model"], m.labels["task"], m.name, m.labels["split"]): m for m in found.measures
    }
    assert len(rows) == 2 * (2 * 17 + 3)
    af = rows["xresnet1d101", "AF", "AF", "test"]
    # Folds 8 and 9, without the blocks.
    assert (af.details["segments"], af.details["patients"]) == (20, 4)
    assert af.details["subgroups"]["Sex"]["Female"]["metrics"]["auroc"] == af.values["auroc"]
    assert af.details["subgroups"]["Sex"]["Male"] == {"patients": 0, "metrics": None}
    assert rows["lenet1d", "AF", "AF", "external"].details["segments"] == 80  # without the ectopy
    assert rows["lenet1d", "AF", "AFLT", "test"].values == {}
    assert found.skipped["untrained"][0].startswith("respiratory_rate: no labels")

    page = (tmp_path / "report.html").read_text()
    assert "no data in the test split" in page
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * 3

    trained = tmp_path / "quick" / "runs" / "xresnet1d101-pressure"
    task = f"{root}/examples/suite_plug_in.py:fast_pulse"
    command("ppg-train", "score", trained, "--task", task, "--out", tmp_path / "score", "--quick")
    task, mean = results.read(tmp_path / "score" / "score.json").measures
    assert mean.values["fine_tuned"] == task.values["fine_tuned"]


@pytest.mark.parametrize("crop_s", [{}, {"heart_rate": 10}])
def test_a_network_learns_and_ends_with_its_best_weights(tree, tmp_path, crop_s):
    list(prepare(reader.records(tree), tmp_path / "cache"))
    protocol = replace(read(Protocol, PAPER), epochs=12, batch=16, micro_batch=8, crop_s=crop_s)
    data = TaskData(Cache(tmp_path / "cache"), TASKS["heart_rate"], protocol)
    experiment = Experiment(data, "lenet1d", protocol)
    scores = [
        s["validation"] for _, s in experiment.train(tmp_path / "run", 0) if "validation" in s
    ]
    true = data.targets[data.rows["validation"]]
    assert len(scores) == 12
    assert abs(experiment.predict("validation") - true).mean() == pytest.approx(-max(scores))
    assert -max(scores) < 0.6 * abs(true - np.median(true)).mean()


def test_two_processes_on_loopback_train_what_one_does(command, tree, tmp_path):
    config = (
        PAPER.read_text().replace("batch = 512", "batch = 64").replace("epochs = 50", "epochs = 1")
    )
    config = re.sub(
        r"tasks = .*", 'tasks = ["AF"]', re.sub(r"models = .*", 'models = ["lenet1d"]', config)
    )
    (tmp_path / "small.toml").write_text(config)
    arguments = ["benchmark", "--data", tree, "--config", tmp_path / "small.toml", "--workers", 0]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = ["--master-addr", "127.0.0.1", "--master-port", probe.getsockname()[1]]
    command("ppg-train", *arguments, "--out", tmp_path / "one")
    launch = ["--nproc-per-node", 2, *address, "-m", "ppg_training"]
    command("torchrun", *launch, *arguments, "--out", tmp_path / "two", timeout=300)

    one, two = (read_checkpoint(tmp_path / name / "runs" / "lenet1d-AF") for name in ("one", "two"))
    for name in ("trunk.0.weight", "head.4.weight"):
        torch.testing.assert_close(two["model"][name], one["model"][name], atol=2e-4, rtol=0)
    # With two, each process's normalisation sees half of the batches.
    assert (
        one["model"]["trunk.1.num_batches_tracked"]
        == 2 * two["model"]["trunk.1.num_batches_tracked"]
    )
    assert results.read(tmp_path / "two" / "results.json").measures[0].details["segments"] == 20
