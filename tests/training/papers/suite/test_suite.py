from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from ppg_training.engine.config import SUITE, read
from ppg_training.errors import DataError
from ppg_training.evaluation import results
from ppg_training.papers.suite.encoder import published
from ppg_training.papers.suite.fitting import Budget, Fitting
from ppg_training.papers.suite.open_tasks import open_tasks
from ppg_training.papers.suite.run import run
from ppg_training.suite import Clips, Encoder, Task

BUDGET = replace(read(Budget, SUITE), probe_steps=250, probe_learning_rate=0.02, tuning_steps=20)
SPLITS = ["train", "validation", "test"]


def generated(kind, change=lambda clips: clips):
    """Bumps at a random rate, which decides every target."""

    def clips(split, signal):
        rng = np.random.default_rng(SPLITS.index(split))
        rates_hz = rng.uniform(1, 3, 80)
        phases = rates_hz[:, None] * np.arange(400) / 100 + rng.random((80, 1))
        samples = np.exp(4 * np.cos(2 * np.pi * phases))
        lives = rng.exponential(np.exp(-3 * rates_hz))
        followed = rng.exponential(0.02, 80)
        targets = {
            "classification": rates_hz[:, None] > 2,
            "choice": np.eye(2)[(rates_hz > 2) * 1],
            "segmentation": (phases % 1 < 0.15)[:, None],
            "detection": np.diff(np.floor(phases), prepend=np.floor(phases[:, :1]))[:, None],
            "regression": 60 * rates_hz[:, None],
            "survival": np.c_[np.minimum(lives, followed), lives < followed],
        }[kind]
        return change(Clips(samples, 100, targets, [f"{split}{i}" for i in range(80)]))

    return Task(kind, kind, clips)


@pytest.mark.parametrize(
    ("kind", "least"),
    [
        ("classification", 0.95),
        ("choice", 0.9),
        ("segmentation", 0.95),
        ("detection", 0.8),
        ("regression", 0.96),
        ("survival", 0.75),
    ],
)
def test_every_kind_is_learnt_by_both_methods(kind, least, tmp_path):
    task, encoder = generated(kind), published("lenet1d", "ppg")
    before = [weights.clone() for weights in encoder.network.parameters()]
    scores = Fitting(encoder, task, task.splits("ppg"), BUDGET, tmp_path).scores()
    assert least < min(scores) <= max(scores) <= 1
    assert all(map(torch.equal, before, encoder.network.parameters()))  # for the next task
    assert Fitting(encoder, task, task.splits("ppg"), BUDGET, tmp_path).scores() == scores


def test_an_encoder_that_sees_nothing_scores_chance(tmp_path):
    blind = Encoder(nn.Sequential(nn.Threshold(99, 0), nn.Conv1d(1, 4, 1)))
    task = generated("classification")
    assert Fitting(blind, task, task.splits("ppg"), BUDGET, tmp_path).scores() == (0.5, 0.5)


def test_an_ecg_encoder_is_scored_on_the_tasks_that_have_an_ecg(tmp_path):
    both = [replace(generated(kind), signals=("ppg", "ecg")) for kind in ("choice", "regression")]
    run(published("lenet1d", "ecg"), [*both, generated("survival")], BUDGET, tmp_path, quick=True)
    found = results.read(tmp_path / "score.json")
    assert found.skipped["without_the_signal"] == ["survival"]
    choice, regression, mean = (measure.values["linear_probe"] for measure in found.measures)
    assert mean == pytest.approx((choice + regression) / 2)


def test_a_run_does_not_resume_with_another_encoder(tmp_path):
    tasks = [generated("choice")]
    run(published("lenet1d", "ppg"), tasks, BUDGET, tmp_path, quick=True)
    with pytest.raises(DataError, match="name a new folder"):
        run(published("xresnet1d14", "ppg"), tasks, BUDGET, tmp_path, quick=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c._replace(subjects=["p1"] * 80), "patient p1 is in more than one split"),
        (lambda c: c._replace(targets=c.targets[:, 0]), r"must be \(clips, outputs\)"),
        (lambda c: c._replace(targets=c.targets[1:]), "differ in length"),
        (lambda c: c._replace(targets=c.targets * 2), "0 or 1"),
        (lambda c: c._replace(samples=c.samples * np.nan), "finite"),
        (lambda c: c._replace(samples=c.samples * 0), "flat"),
    ],
)
def test_a_faulty_task_is_refused_with_the_cause(change, message):
    with pytest.raises(DataError, match=message):
        generated("classification", change).splits("ppg")


def test_plug_ins_run_from_the_command_line(command, root, tmp_path):
    file = root / "examples" / "suite_plug_in.py"
    arguments = "--task", f"{file}:fast_pulse", "--out", tmp_path
    assert "| Score " in command("ppg-train", "score", f"{file}:two_layers", *arguments).stdout
    assert results.read(tmp_path / "score.json").measures[-1].values["linear_probe"] > 0.9
    refusal = command("ppg-train", "score", f"{file}:read", *arguments, status=2).stderr
    assert "no Encoder named read" in refusal


def test_the_suite_s_own_tasks_read_the_recordings(data):
    for task in open_tasks(data).values():
        for signal in task.signals:
            assert len(task.splits(signal)["test"].samples) > 100
