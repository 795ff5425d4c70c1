"""An archive and an export that version 0.1.0 wrote still open. Never write the files again.

Each holds one patient and 70 s of simulated AF at 100 bpm, sampled at 25 Hz and upside down, with
ten samples missing near the end. The archive also holds a report, which was made after the export.
"""

import io
import json
import shutil
import sqlite3
from contextlib import closing
from zipfile import ZipFile

import numpy as np
import pytest

from ppg_app.archive import export
from ppg_app.archive.analysis import Analysis
from ppg_app.archive.records import Patient, Recording, StoredEpisode
from ppg_app.archive.store import open_archive
from ppg_app.reports.report import Reporter
from ppg_signals.files import Source

PATIENT = Patient(
    "ward-7", "Zoë Example", "A simulated patient.", {"age_years": 71.0, "diabetes": 1}, key=1
)


@pytest.fixture
def stored(root, tmp_path):
    """A copy, since opening an archive may write to it."""
    shutil.copy(root / "tests" / "stored" / "archive-1.sqlite", tmp_path)
    with open_archive(tmp_path / "archive-1.sqlite") as archive:
        yield archive


@pytest.fixture
def exported(root):
    with ZipFile(root / "tests" / "stored" / "export-1.zip") as zipped:
        yield zipped


def test_the_patient_the_recording_and_its_episode_are_whole(stored):
    assert stored.patients() == [PATIENT]
    [recording] = stored.recordings(PATIENT)
    assert recording == Recording(
        1, 1, "af.csv", recording.added_utc, "simulated", "720f6760dcba", 25, 70, {"af": 56}
    )
    assert stored.episodes(recording) == [
        StoredEpisode(1, "af", 13, 70, "flush", pytest.approx(0.96913))
    ]


def test_the_waveform_and_the_readings_are_whole(stored):
    [recording] = stored.recordings(PATIENT)
    _, upright = stored.waveform(recording, 0, 70)
    assert (len(upright), np.isnan(upright).sum(), np.nansum(upright)) == (1750, 10, -8_301_141)
    vitals = stored.vitals(recording)
    assert vitals["time_s"].tolist() == list(range(1, 71))
    assert np.nanmedian(vitals["heart_rate_bpm"]) == pytest.approx(99.427, abs=0.001)
    rhythms = [json.loads(line)["rhythm"] for line in stored.reading_lines(recording)]
    assert rhythms.count("af") == 56


def test_its_report_opens_and_a_new_one_can_be_made(stored):
    [recording] = stored.recordings(PATIENT)
    made = Reporter([]).make(stored, recording, None, None)
    stored.add_report(recording, made.subject, made.html)
    new, old = stored.reports(recording)
    for report in old, new:
        assert report.subject == "The whole recording, waveform only"
        assert "atrial fibrillation: 1 episode, 57 s in all" in stored.report_html(report)
        assert stored.report_html(report).count("data:image/png") >= 2
    assert "before the labels for premature beats" in stored.report_html(new)


def test_it_is_migrated_and_gets_its_alarms_from_its_stored_readings(root, tmp_path):
    shutil.copy(root / "tests" / "stored" / "archive-1.sqlite", file := tmp_path / "old.sqlite")
    with closing(sqlite3.connect(file)) as old, old:
        old.execute(
            "UPDATE readings SET whole = json_set(whole, '$.heart_rate_bpm', 22)"
            " WHERE time_s BETWEEN 40 AND 45"
        )
    for _ in range(2):
        with open_archive(file) as archive:
            settings, findings = archive.details(archive.recordings(PATIENT)[0])
        assert settings == {"predates_labels": True}
        assert [(each.kind, each.start_s, each.extreme) for each in findings.alarms] == [
            ("bradycardia", 40, 22)
        ]
    with closing(sqlite3.connect(file)) as new:
        assert new.execute("PRAGMA user_version").fetchone() == (2,)


def test_it_takes_a_new_recording(stored):
    [old] = stored.recordings(PATIENT)
    samples = np.concatenate(list(stored.sample_pieces(old)))
    source = Source("ppg", 25, "as given", lambda: iter([(samples, 1.0)]))
    new = stored.add_recording(PATIENT, Analysis("again.csv", source))
    assert stored.recordings(PATIENT) == [new, old]
    assert np.nanmedian(stored.vitals(new)["heart_rate_bpm"]) == pytest.approx(100, abs=5)


def test_it_exports_what_it_did_then(stored, exported):
    export.write(stored, PATIENT, file := io.BytesIO())
    with ZipFile(file) as zipped:
        assert zipped.namelist() == [
            *exported.namelist(),
            "recording-1/details.json",
            "recording-1/report-1.html",
        ]
        for name in exported.namelist():
            assert zipped.read(name) == exported.read(name)


def test_an_exported_waveform_can_be_analysed(command, exported, tmp_path):
    file = exported.extract("recording-1/waveform.csv", tmp_path)
    done = command("ppg", "analyze", file, "--rate", 25, "--format", "jsonl")
    readings = list(map(json.loads, done.stdout.splitlines()))
    assert readings[-1]["time_s"] == 70
    rates_bpm = [each["heart_rate_bpm"] for each in readings if each["heart_rate_bpm"]]
    assert np.median(rates_bpm) == pytest.approx(100, abs=5)
