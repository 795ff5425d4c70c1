import csv
import os

import numpy as np
import pytest

from ppg_analysis.steps import Options
from ppg_app.cli import batch
from ppg_signals.simulator import simulate


@pytest.fixture
def files(tmp_path):
    made = [tmp_path / name for name in ("one/a.csv", "two/a.csv", "=b.csv", "bad.csv")]
    for file, rate_bpm in zip(made, (60, 80, 130), strict=False):
        file.parent.mkdir(exist_ok=True)
        samples = simulate("sinus", 40, 50, heart_rate_bpm=rate_bpm)
        np.savetxt(file, np.c_[1.7e9 + np.arange(2000) / 50, samples], "%.3f", header="time ppg")
    made[-1].write_text("no numbers here")
    return [each.relative_to(tmp_path) for each in made]


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_each_file_gets_its_readings_and_a_row_and_a_second_run_resumes(command, files, tmp_path):
    def run(*options):
        arguments = *files, "gone.csv", "--out", "out", *options
        return command("ppg", "analyze", *arguments, cwd=tmp_path).stderr

    assert "3 analysed, 0 done before, 2 failed" in run()
    *good, bad, gone = rows = table(tmp_path / "out" / "summary.csv")
    assert [float(row["heart_rate_bpm"]) for row in good] == pytest.approx([60, 80, 130], rel=0.04)
    assert [row["alarms"] for row in good] == ["0", "0", "1"]
    assert (good[2]["file"], bad["file"], "no numbers" in bad["error"]) == (
        "'=b.csv",
        "bad.csv",
        True,
    )
    assert "No such file" in gone["error"]
    assert len({row["readings"] for row in good}) == 3
    readings = table(tmp_path / "out" / good[0]["readings"])
    assert (len(readings), readings[0]["time"]) == (40, "2023-11-14T22:13:21.000+00:00")

    (tmp_path / "out" / good[1]["readings"]).unlink()
    assert "1 analysed, 2 done before" in run()
    assert table(tmp_path / "out" / "summary.csv") == rows
    (tmp_path / files[0]).touch()
    assert "1 analysed, 2 done before" in run()
    assert "3 analysed" in run("--rate", 100)


def test_a_file_that_kills_its_process_stops_no_other(files, tmp_path, monkeypatch):
    def analysed(job, real=batch._analysed):
        return os._exit(1) if job.file.parent.name == "one" else real(job)

    monkeypatch.setattr(batch, "_analysed", analysed)
    batch.run([tmp_path / each for each in files], tmp_path / "out", Options(), "csv")
    errors = [row["error"] for row in table(tmp_path / "out" / "summary.csv")]
    assert ("crashed" in errors[0], errors[1:3]) == (True, ["", ""])


def test_nothing_of_the_users_is_overwritten(command, files, tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    done = command("ppg", "analyze", *files, "--out", ".", cwd=tmp_path, status=2)
    assert ("already holds" in done.stderr, (tmp_path / "summary.csv").read_text()) == (
        True,
        "mine",
    )
    assert "need --out" in command("ppg", "analyze", *files, cwd=tmp_path, status=2).stderr
