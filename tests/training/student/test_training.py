from collections import defaultdict
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch

from ppg_training.data.datasets import Recording
from ppg_training.engine.config import DISTIL, STUDENT, read
from ppg_training.errors import DataError
from ppg_training.models.student import Outputs
from ppg_training.student import training
from ppg_training.student.config import Config
from ppg_training.student.examples.batches import Batches, Corpus
from ppg_training.student.losses import example_losses, mean_losses
from ppg_training.student.runs import load_student


def test_a_run_learns_and_resumes_to_the_same_weights(tiny_training, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_STEPS_PER_CHECKPOINT", 10)
    losses = [step["judgements"] for _, step in training.train(*tiny_training, tmp_path / "whole")]
    assert np.mean(losses[-10:]) < 0.8 * losses[0]

    list(islice(training.train(*tiny_training, tmp_path / "cut", workers=0), 15))
    with pytest.raises(DataError, match="not finished"):
        load_student(tmp_path / "cut")
    resumed = [done for done, _ in training.train(*tiny_training, tmp_path / "cut", workers=0)]
    assert resumed == list(range(11, 41))
    whole, cut = (load_student(tmp_path / name)[0] for name in ("whole", "cut"))
    torch.testing.assert_close(cut.state_dict(), whole.state_dict())

    corpus, config = tiny_training
    with pytest.raises(DataError, match="another config"):
        next(training.train(corpus, replace(config, seed=1), tmp_path / "cut"))


def test_a_batch_serves_several_steps_that_are_far_apart(tiny_training):
    batches, steps_of = Batches(*tiny_training), defaultdict(list)
    for step in range(200):
        steps_of[batches[step][0].waveforms.numpy().tobytes()].append(step)
    assert max(map(len, steps_of.values())) == tiny_training[1].uses_of_a_batch > 1
    assert min(gap for steps in steps_of.values() for gap in np.diff(steps)) > 50


def test_a_missing_label_teaches_nothing():
    shapes = (2, 5, 4), (2, 8), (2, 57), (2, 2, 6)
    outputs = Outputs(*(torch.randn(shape, requires_grad=True) for shape in shapes))
    targets = [torch.ones(shape) for shape in ((2, 5, 4), (2, 2), (2, 6), (2,))]
    for target, missing in zip(targets, (torch.nan, torch.nan, 0, torch.nan), strict=True):
        target[1] = missing
    sum(mean_losses([example_losses(outputs, targets)]).values()).backward()
    for output in outputs:
        assert output.grad[0].abs().sum() > 0
        assert output.grad[1].abs().sum() == 0


def test_a_config_may_be_based_on_one_beside_it_or_on_the_projects(tmp_path):
    (tmp_path / "distil.toml").write_text('based_on = "distil.toml"\nsteps = 3')
    (tmp_path / "mine.toml").write_text('based_on = "distil.toml"\nseed = 9')
    assert read(Config, tmp_path / "mine.toml") == replace(read(Config, DISTIL), steps=3, seed=9)
    (tmp_path / "distil.toml").write_text('based_on = "mine.toml"')
    with pytest.raises(DataError, match="cannot use the config"):
        read(Config, tmp_path / "mine.toml")


@pytest.mark.parametrize("name", ["teacher", "no-simulator", "no-augmentation"])
def test_every_config_differs_from_the_one_it_is_based_on(name):
    assert read(Config, STUDENT.with_stem(name)) != read(Config, STUDENT)


def test_a_missing_checkpoint_names_the_command_that_makes_one(command, tmp_path):
    done = command(
        "ppg-export", "bundle", tmp_path, "--data", tmp_path, "--out", tmp_path, status=2
    )
    assert "`ppg-train` makes one" in done.stderr


def test_cross_validation_scores_each_patient_with_a_student_that_never_met_them(
    command, data, tmp_path
):
    mix = "{ liu2022 = 4, simulated = 1 }"
    lines = 'based_on = "student.toml"', "steps = 21", "bfloat16 = false", f"clip_mix = {mix}"
    (config := tmp_path / "tiny.toml").write_text(
        "\n".join([*lines, "window_mix = { simulated = 1 }"])
    )
    options = "--data", data, "--config", config, "--out", tmp_path, "--folds", 2, "--workers", 0
    assert "| 0.95" in command("ppg-train", "cross-validate", *options).stdout
    first, second = (load_student(tmp_path / fold)[1] for fold in "01")
    trained = {each.name for each in Corpus.load(data, first).recordings["liu2022"]}
    assert trained == set(second.held_out)
    assert len(trained | set(first.held_out)) == 28


def test_real_strides_teach_only_that_their_beats_are_not_usable(tiny_training):
    corpus, config = tiny_training
    strides_g = np.sin(np.outer(np.arange(6000) / 3, [1, 0.5, 2]))
    wrist = Recording("runner", np.zeros(6000), 50, acceleration_g=strides_g)
    mix = {"motion_alone": 4}
    corpus = replace(corpus, recordings={"wrist_exercise": [wrist]})
    for group in Batches(corpus, replace(config, clip_mix=mix, window_mix=mix))[0]:
        pulse, usable, *_ = group.targets[0].unbind(2)
        assert pulse.isnan().all()
        assert (usable[:, 2:] == 0).all()
        assert not group.readable.any()
