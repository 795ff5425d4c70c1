"""`ppg-train evaluate --data FOLDER` on a user's own files."""

import shutil

import numpy as np
import pytest

from ppg_signals.simulator import simulate
from ppg_training.data.datasets.labelled import read_labels
from ppg_training.errors import DataError
from ppg_training.evaluation import labelled
from signals import running

LABELS = """file,subject,split,start_s,end_s,heart_rate_bpm,systolic_mmhg,rhythm,notes
rest.npy,a,validation,0,4,72.5,,,
rest.npy,a,validation,20,30,72.5,120,sinus,
rest.npy,a,validation,30,40.6,92.5,300,af,
day 2/run.csv,b,validation,30,40,125,,,ran
rest.npy,c,test,20,30,72.5,,,
"""


@pytest.fixture
def folder(tmp_path):
    np.save(tmp_path / "rest.npy", simulate("sinus", 40, 50))
    (tmp_path / "day 2").mkdir()
    columns = np.column_stack(running(125, 165))
    np.savetxt(tmp_path / "day 2/run.csv", columns, delimiter=",", header="ppg,ax,ay,az")
    (tmp_path / "labels.csv").write_text(LABELS)
    return tmp_path


def scores(folder, split=None):
    _, by_file = labelled.choose(read_labels(folder), split)
    judged = [
        each
        for file, rows in by_file.items()
        for each in labelled.judge(file, rows, None, rate_hz=50)
    ]
    return {each.name: (each.count, each.value, each.answered) for each in labelled.metrics(judged)}


def test_each_reference_is_scored_by_the_reading_at_its_end(folder):
    found = scores(folder)
    assert found["heart_rate_bpm, MAE"] == pytest.approx((4, 20 / 3, 0.75), abs=1.5)
    assert found["heart_rate_bpm, over 10 off"] == (4, 1 / 3, 0.75)
    assert found["systolic_mmhg, in range"] == (2, 0.5, 1)
    assert found["rhythm sinus, labels that are right"] == (1, 1, 1)
    assert found["rhythm af, labels that are right"] == (1, 0, 1)
    assert list(scores(folder, "test")) == ["heart_rate_bpm, MAE", "heart_rate_bpm, over 10 off"]


def test_the_command_prints_them_and_names_what_it_leaves_out(command, folder):
    done = command("ppg-train", "evaluate", "--data", folder, "--rate", 50)
    assert "the validation split" in done.stdout
    assert "| heart_rate_bpm, MAE" in done.stdout
    assert "not scored: notes" in done.stderr
    assert "--rate" in command("ppg-train", "evaluate", "--data", folder, status=2).stderr


def test_a_spreadsheets_spelling_gives_the_same_scores(folder):
    expected = scores(folder)
    saved = (
        LABELS.replace(",", ";").replace("2.5", "2,5").replace("40.6", "40,6").replace("/", "\\")
    )
    header, rows = (
        saved.replace("validation", "Validation").replace("sinus", "Sinus").split("\n", 1)
    )
    text = f"Ward 3\n\n{header.upper()}\n;;;;;;;;\n{rows}"
    (folder / "labels.csv").write_text(text, "utf-8-sig", newline="\r\n")
    assert scores(folder) == expected


def test_a_live_recording_is_scored_and_a_folder_needs_no_split(root, tmp_path):
    shutil.copy(root / "tests/stored/recording-1.ppg", tmp_path)
    (tmp_path / "labels.csv").write_text("file,end_s,heart_rate_bpm\nrecording-1.ppg,14,72\n")
    split, by_file = labelled.choose(read_labels(tmp_path), None)
    [(_, reading)] = labelled.judge(*by_file.popitem(), None)
    assert (split, reading.time_s, reading.status) == ("all", 14, "ok")


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("end_s", "stop", "no column named end_s"),
        (",125,", ",fast,", "line 5: heart_rate_bpm must be a number, not 'fast'"),
        ("30,40,125", "30,,125", "line 5: end_s must be a number"),
        ("30,40,125", "30,40000,125", "lasts 60 s.*ends at 40000 s"),
        ("c,test", "A,test", "line 6: subject 'A' is in 'validation' and in 'test'"),
        ("day 2/run.csv", "gone.csv", "cannot read .*gone.csv"),
        ("heart_rate_bpm,systolic_mmhg,rhythm", "hr,sbp,ecg", "no reference that can be scored"),
    ],
)
def test_a_mistake_is_named(folder, before, after, cause):
    (folder / "labels.csv").write_text(LABELS.replace(before, after))
    with pytest.raises(DataError, match=cause):
        scores(folder)


def test_a_split_that_is_not_there_lists_those_that_are(folder):
    with pytest.raises(DataError, match="--split test or --split validation or --split all"):
        scores(folder, "train")
