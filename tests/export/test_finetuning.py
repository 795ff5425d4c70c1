"""`ppg-train finetune`, with no data but a user's folder."""

import numpy as np
import pytest
import torch

from ppg_export import finetuning
from ppg_sdk import Reading, Status, Stream, bundle
from ppg_signals.simulator import simulate
from ppg_training.data.datasets import Recording
from ppg_training.data.datasets.labelled import Label, read_labels
from ppg_training.evaluation import safety, window_sets
from ppg_training.evaluation.safety import Check
from ppg_training.student import shipped
from ppg_training.student.examples import own

HEADER = "file,subject,end_s,heart_rate_bpm,respiratory_rate_bpm,rhythm,ward\n"


@pytest.fixture
def folder(tmp_path):
    rows = []
    for person in range(4):
        rate_bpm = 62 + 8 * person
        samples = simulate("sinus", 50, 50, heart_rate_bpm=rate_bpm, seed=person)
        np.save(tmp_path / f"{person}.npy", samples)
        rows += [f"{person}.npy,p{person},{t},{rate_bpm},15,sinus,7\n" for t in (12, 35, 50)]
    (tmp_path / "labels.csv").write_text(HEADER + "".join(rows))
    (tmp_path / "short.toml").write_text('based_on = "finetune.toml"\nsteps = 30\n')
    return tmp_path


@pytest.fixture
def finetune(command, folder, monkeypatch):
    monkeypatch.delenv("PPG_DATA", raising=False)
    options = "--out", folder / "out", "--rate", 50, "--config", folder / "short.toml"
    return lambda status=0: command("ppg-train", "finetune", folder, *options, status=status)


def test_it_prints_before_and_after_and_writes_a_bundle_that_runs(finetune, folder):
    done = finetune()
    assert done.stdout.count("| heart_rate_bpm, MAE") == 2
    assert "not used: ward" in done.stderr
    stream = Stream(50, model=folder / "out")
    assert stream.bundle_id != Stream(50).bundle_id
    assert stream.push(simulate("sinus", 20, 50))[-1].rhythm == "sinus"
    assert "is not empty" in finetune(status=2).stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace("p2", "p0").replace("p3", "p1"), "at least 3 subjects"),
        (lambda text: text.replace("2.npy", "gone.npy"), "gone.npy"),
        (lambda text: text.replace(HEADER, "file,subject,end_s,pulse,b,c,d\n"), "heart_rate_bpm"),
        (lambda text: text.replace("sinus", "wobbly"), "'wobbly' is not one of"),
    ],
)
def test_a_bad_folder_gets_a_clear_message_and_no_bundle(finetune, folder, change, cause):
    (folder / "labels.csv").write_text(change((folder / "labels.csv").read_text()))
    assert cause in finetune(status=2).stderr
    assert not (folder / "out").exists()


def subjects(rows):
    return {label.subject for labels in rows.values() for label in labels}


def test_nobody_both_trains_and_is_held_out(folder):
    training, held_out = map(subjects, finetuning.split_people(read_labels(folder)))
    assert training | held_out == {"p0", "p1", "p2", "p3"}
    assert (len(training), len(held_out)) == (2, 2)


def test_the_users_own_split_is_kept_and_its_test_rows_stay_unread(tmp_path):
    splits = zip("abcd", ("train", "train", "validation", "test"), strict=True)
    rows = "".join(f"{name}.npy,{name},{split},30,70\n" for name, split in splits)
    (tmp_path / "labels.csv").write_text("file,subject,split,end_s,heart_rate_bpm\n" + rows)
    people = finetuning.split_people(read_labels(tmp_path))
    assert list(map(subjects, people)) == [{"a", "b"}, {"c"}]


def test_a_window_carries_its_rows_labels(folder):
    numbers = {"heart_rate_bpm": 62, "respiratory_rate_bpm": 15}
    label = Label("p0", "", 35, numbers | {"systolic_mmhg": 130, "diastolic_mmhg": 80}, "sinus")
    (window,) = own.windows(folder / "0.npy", [label], rate_hz=50)
    segment = own.segment(window, 30, np.random.default_rng(0))
    assert (segment.rhythms, segment.pressure_mmhg) == (("sinus",), (130, 80))
    assert segment.respiratory_rate_bpm == pytest.approx(15)
    assert np.isnan(segment.traced.heart_rates_bpm[:20]).all()
    assert list(segment.traced.heart_rates_bpm[20:]) == [62] * 10


@pytest.mark.parametrize(
    ("before_bpm", "after_bpm", "noise_share", "cause"),
    [
        (None, 70, 0, None),
        (100, None, 0, None),
        (70, None, 0, "worse"),
        (None, 100, 0, "worse"),
        (70, 70, 0.1, "over the limit"),
    ],
)
def test_what_keeps_a_bundle_from_being_written(
    monkeypatch, before_bpm, after_bpm, noise_share, cause
):
    monkeypatch.setattr(safety, "checks", lambda _: [Check("noise", noise_share, 0.001)])
    label = Label("p", "", 30, {"heart_rate_bpm": 70}, "")
    before, after = (
        [(label, Reading(30, Status.OK, 1, (), bpm))] for bpm in (before_bpm, after_bpm)
    )
    found = list(finetuning.faults(before, after, None))
    assert [cause in fault for fault in found] == ([True] if cause else [])


def test_the_shipped_bundle_passes_the_checks():
    assert [check for check in safety.checks(None) if check.share > check.limit] == []


@torch.no_grad()
def test_the_float_weights_are_the_shipped_bundles(tmp_path):
    clips = [
        Recording("", simulate(rhythm, 10, 100, seed=seed), 100, ("af",))
        for rhythm in ("sinus", "af", "ectopy")
        for seed in range(4)
    ]
    models = map(window_sets.load_model, (str(shipped.as_run(tmp_path)), str(bundle.SHIPPED)))
    in_float, in_int8 = (window_sets.of_clips(clips).six_rhythms(model) for model in models)
    assert abs(in_float - in_int8).mean() < 0.005
