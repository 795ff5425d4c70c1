import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from ppg_export import bundling, cli
from ppg_sdk import Stream
from ppg_signals.simulator import simulate
from ppg_training.data import datasets
from ppg_training.data.benchmark_tasks import TASKS
from ppg_training.data.datasets import vitaldb
from ppg_training.data.rhythms import RHYTHMS, THIRTEEN, members
from ppg_training.engine.config import DISTIL, PAPER, read
from ppg_training.errors import DataError
from ppg_training.papers.ext_ppg import reader
from ppg_training.papers.ext_ppg.cache import Cache, prepare
from ppg_training.papers.ext_ppg.experiment import Experiment, Protocol, TaskData
from ppg_training.student import training
from ppg_training.student.config import Config
from ppg_training.student.distillation import Ensemble, with_gaps_filled
from ppg_training.student.examples.batches import Batches
from ppg_training.student.losses import log_odds, soft
from ppg_training.student.runs import load_student
from signals import write_wfdb


@pytest.fixture(scope="module")
def teachers(make_tree, tmp_path_factory):
    """LeNet1D on a generated tree in the layout of MIMIC-III-Ext-PPG, by task."""
    folder = tmp_path_factory.mktemp("teachers")
    list(prepare(reader.records(make_tree(folder / "data", 10)), folder / "cache"))
    for task, epochs in ("ARRH", 10), ("SAA", 1), ("pressure", 1), ("heart_rate", 1):
        protocol = replace(read(Protocol, PAPER), epochs=epochs, batch=8, micro_batch=8)
        data = TaskData(Cache(folder / "cache"), TASKS[task], protocol)
        list(Experiment(data, "lenet1d", protocol).train(folder / task, 0))
    return folder


def test_names_read_across_the_two_sets_of_classes():
    assert members(["pac"], RHYTHMS) == (0, 0, 1, 0, 0, 0)
    assert members(["STACH"], RHYTHMS) == (1, 0, 1, 1, 0, 0)
    assert not any(members(["AFLT"], RHYTHMS))
    assert sum(members(["STACH"], THIRTEEN)) == 1
    assert sum(members(["pvc", "af"], THIRTEEN)) == 5


def test_the_soft_loss_is_least_where_the_student_agrees():
    sets = torch.tensor([[1, 0, 0], [0, 1, 1]], dtype=torch.bool)
    taught = torch.tensor([[0.2, 0.8]]).logit()
    logits = torch.tensor([[[0.2, 0.5, 0.3]]]).log().requires_grad_()
    torch.testing.assert_close(log_odds(logits[0], sets), taught)
    soft(logits, sets, taught).sum().backward()
    assert logits.grad.abs().max() < 1e-6
    assert soft(logits.flip(2), sets, taught) > soft(logits, sets, taught)


def test_benchmark_networks_teach_what_the_student_has(teachers, tiny_training):
    ensemble, group = (
        Ensemble([teachers / "SAA", teachers / "pressure"]),
        Batches(*tiny_training)[0][1],
    )
    taught = ensemble.outputs(group)
    assert ensemble.classes == RHYTHMS
    assert taught.sets.tolist() == [[1, 0, 1, 1, 0, 0], [0, 1, 0, 0, 0, 0]]
    assert with_gaps_filled(group, taught)[1].isfinite().all(1).tolist() == group.readable.tolist()
    with pytest.raises(DataError, match="cannot teach"):
        Ensemble([teachers / "heart_rate"])


def test_a_student_learns_from_an_ensemble_with_no_labels(tiny_training, tmp_path):
    corpus, config = tiny_training
    weights = read(Config, DISTIL).loss_weights
    list(training.train(corpus, replace(config, network="teacher"), tmp_path / "a", workers=0))
    list(training.train(corpus, replace(config, steps=2), tmp_path / "b", workers=0))
    ensemble, runs = Ensemble([tmp_path / "a", tmp_path / "b"]), []
    for taught in 0, 1:
        chosen = replace(config, loss_weights=weights | {"rhythm": 0, "teachers": taught})
        steps = training.train(corpus, chosen, tmp_path / f"{taught}", workers=0, teachers=ensemble)
        runs.append(np.mean([losses["teachers"] for _, losses in steps][-10:]))
    assert runs[1] < runs[0] - 0.2  # most of this loss is the teachers' own entropy


def test_an_ext_ppg_teacher_gives_a_bundle_of_13_classes(teachers, tiny_training, tmp_path):
    corpus, config = tiny_training
    config = replace(config, steps=200, loss_weights=read(Config, DISTIL).loss_weights)
    list(training.train(corpus, config, tmp_path, teachers=Ensemble([teachers / "ARRH"])))
    student, config = load_student(tmp_path)
    graphs = bundling.int8_student(student, Batches(corpus, config))
    networks = bundling.Networks(*graphs, bundling.shipped_tracker())
    manifest = bundling.unfitted(networks, config.classes)
    classes = [replace(each, start=0.5, hold=0.4) for each in manifest.classes]
    bundling.write(tmp_path, networks, replace(manifest, classes=classes))

    reading = Stream(100, model=tmp_path).push(simulate("sinus", 30, 100))[-1]
    assert tuple(json.loads(json.dumps(reading.to_dict()))["rhythm_probabilities"]) == THIRTEEN
    assert reading.rhythm == "sinus"


@pytest.fixture
def short_data(data, tmp_path, monkeypatch):
    """Twenty minutes of each operation, and one database of beats."""
    folder = tmp_path / "data"
    for name in "beat_annotations", "vitaldb":
        (folder / name).mkdir(parents=True)
    whole = "bidmc", "cinc2015", "galaxy", "liu2022", "mimic_perform_af", "wrist_exercise"
    for name in "beat_annotations/mitdb", "outpatients", "ppg_bp", "uci", *whole:
        (folder / name).symlink_to(data / name)
    for name in (row["record"] for row in datasets.assignments() if row["dataset"] == "vitaldb"):
        *signals, rate_hz = vitaldb.channels(data / "vitaldb" / name)
        ppg, mmhg = (signal[: round(1200 * rate_hz)] for signal in signals)
        write_wfdb(folder / "vitaldb" / name, rate_hz, {"PLETH": ppg, "ART": mmhg}, ["NU", "mmHg"])
    monkeypatch.setenv("PPG_DATA", str(folder))
    return folder


def test_the_commands_distil_and_export_13_classes(
    command, short_data, teachers, tmp_path, monkeypatch
):
    mix = "{ simulated = 6, no_pulse = 1 }"
    lines = 'based_on = "distil.toml"', "steps = 250", "bfloat16 = false"
    config = tmp_path / "tiny.toml"
    config.write_text("\n".join([*lines, f"clip_mix = {mix}", f"window_mix = {mix}"]))
    command("ppg-train", "distil", teachers / "ARRH", "--config", config, "--out", tmp_path / "run")
    # This student is near chance on real patients, where rounding alone moves an AUROC.
    monkeypatch.setattr(bundling, "_MOST_AUROC_LOST", 0.1)
    monkeypatch.setattr(bundling, "_MOST_ERROR_GAINED", 0.5)
    cli.bundle(tmp_path / "run", short_data, tmp_path / "bundle")
    stream = Stream(100, model=tmp_path / "bundle")
    assert tuple(stream.push(simulate("sinus", 30, 100))[-1].rhythm_probabilities) == THIRTEEN
    table = command("ppg-train", "compare", teachers / "ARRH", tmp_path / "bundle").stdout
    assert len(table.splitlines()) == 4
