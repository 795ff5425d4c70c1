import io
import json
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ppg_app import typed
from ppg_app.archive import analysis, export
from ppg_app.archive.database import ArchiveError
from ppg_app.archive.records import ClashError, Patient
from ppg_app.archive.store import open_archive
from ppg_sdk import SettingError, Stream
from ppg_signals.files import RecordingError, Source
from ppg_signals.simulator import simulate

NAME = "O'Neil\"); DROP TABLE patients; --"


def test_a_recording_is_kept_as_the_stream_reads_it(archive, add):
    samples = 130_000 - 300 * simulate("af", 200, 62.5)
    samples[9000:9100] = np.nan
    _, recording = add("1", samples, 62.5)
    readings = Stream(62.5).push(samples)
    assert list(map(json.loads, archive.reading_lines(recording))) == [
        reading.to_dict() for reading in readings
    ]
    np.testing.assert_array_equal(np.concatenate(list(archive.sample_pieces(recording))), samples)
    assert recording.rhythms_s["af"] == sum(reading.rhythm == "af" for reading in readings)
    episodes = archive.episodes(recording)
    assert {e.start_s for r in readings for e in r.episodes} == {e.start_s for e in episodes}
    assert (episodes[-1].end_s, episodes[-1].ended_by) == (200, "flush")
    assert 0.6 < episodes[0].confidence <= 1

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.integers(0, 230), st.integers(1, 130))
    def any_stretch_comes_back_upright(start_s, length_s):
        times_s, wave = archive.waveform(recording, start_s, start_s + length_s)
        padded = np.r_[-samples, np.full(10_000, np.nan)]
        np.testing.assert_array_equal(wave, padded[np.round(times_s * 62.5).astype(int)])

    any_stretch_comes_back_upright()


def test_a_patient_is_exported_whole_and_deleted_without_a_trace(archive, add, tmp_path):
    patient, recording = add("ward-7", name=NAME, age_years=71)
    other, kept = add("ward-8")
    archive.add_report(recording, "All", f"<p>{NAME}</p>")
    export.write(archive, patient, file := io.BytesIO())
    with zipfile.ZipFile(file) as zipped:
        described = json.loads(zipped.read("patient.json"))
        assert (described["name"], described["variables"]) == (NAME, {"age_years": 71})
        assert len(described["recordings"]) == 1
        samples = np.loadtxt(zipped.open("recording-1/waveform.csv"), skiprows=1)
        np.testing.assert_array_equal(samples, np.concatenate(list(archive.sample_pieces(kept))))
        assert len(zipped.read("recording-1/readings.jsonl").splitlines()) == 150
        assert b"1,af," in zipped.read("recording-1/episodes.csv")
        assert NAME in zipped.read("recording-1/report-1.html").decode()

    archive.delete(patient)
    assert archive.patients() == [other]
    assert not archive.episodes(recording) + archive.reports(recording)
    assert len(archive.vitals(kept)["time_s"]) == 150
    for each in tmp_path.iterdir():
        assert b"O'Neil" not in each.read_bytes()
        assert each.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("patient", "cause"),
    [
        (Patient(" ", "", "", {}), "needs an id"),
        (Patient(" 1 ", "", "", {}), "already has the id 1"),
        (Patient("2", "", "", {"potassium_mmol_l": 41}), "Potassium"),
    ],
)
def test_a_patient_who_cannot_be_right_is_refused(archive, patient, cause):
    first = archive.save_patient(Patient("1", "First", "", {}))
    with pytest.raises((SettingError, ArchiveError), match=cause):
        archive.save_patient(patient)
    assert archive.patients() == [first]


def test_a_recording_past_the_limit_leaves_nothing(archive, add, monkeypatch):
    monkeypatch.setattr(analysis, "LONGEST_DAYS", 100 / 86_400)
    with pytest.raises(RecordingError, match="longer than"):
        add("1")
    assert archive.recordings(archive.patients()[0]) == []


def test_a_recording_far_past_the_limit_is_refused_after_a_few_hours_of_it():
    hour, read = simulate("sinus", 3600, 20), []
    source = Source("", 20, "", lambda: ((read.append(n) or hour, n / 999) for n in range(1, 1000)))
    with pytest.raises(RecordingError, match="longer than 15 days"):
        list(analysis.Analysis("long", source).pieces())
    assert len(read) < 10


WRITER = """
import os, pathlib, sys
from ppg_app.archive.store import open_archive
from ppg_app.archive.analysis import Analysis
from ppg_signals.files import Source
from ppg_signals.simulator import simulate
pulse = simulate("sinus", 600, 100)
source = Source("", 100, "", lambda: ((pulse, done) for done in range(99)))
with open_archive(pathlib.Path(sys.argv[1])) as archive:
    kill = lambda done: done == 12 and os.kill(os.getpid(), 9)
    archive.add_recording(archive.patients()[0], Analysis("long", source), kill)
"""


def test_a_kill_in_mid_write_loses_nothing_saved_before(command, archive, add, tmp_path):
    patient, recording = add("1")
    before, file = list(archive.reading_lines(recording)), tmp_path / "archive.sqlite"
    command("python", "-c", WRITER, file, status=-9)
    assert file.with_suffix(".sqlite-wal").stat().st_size > 3e6, "it was writing"
    with open_archive(file) as reopened:
        assert reopened.recordings(patient) == [recording]
        assert list(reopened.reading_lines(recording)) == before
    with closing(sqlite3.connect(file)) as raw:
        assert raw.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert raw.execute("SELECT count(*) FROM readings").fetchone() == (150,)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 3", "schema version 3"),
        ("PRAGMA application_id = 7", "another program's"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_not_ours_to_change_is_refused_untouched(command, tmp_path, change, cause):
    file = tmp_path / "archive.sqlite"
    if change:
        with open_archive(file), closing(sqlite3.connect(file)) as raw:
            raw.execute(change)
    else:
        file.write_text("A letter, and no database at all.")
    before = file.read_bytes()
    assert cause in command("ppg", "review", "--archive", file, status=2, timeout=60).stderr
    assert file.read_bytes() == before


def test_ids_that_differ_only_in_case_are_one_patient(archive):
    first = archive.save_patient(Patient("E-1", "", "", {}))
    with pytest.raises(ArchiveError, match="already has the id E-1"):
        archive.save_patient(Patient(" e-1", "", "", {}))
    assert archive.patient_with_id("e-1") == first


def test_edits_from_two_places_are_merged_or_refused(archive):
    before = archive.save_patient(Patient("7", "", "", {"age_years": 70}))
    archive.save_patient(before._replace(notes="first"), before)
    archive.save_patient(before._replace(name="Named", variables={}), before)
    with pytest.raises(ClashError, match="Notes: first"):
        archive.save_patient(before._replace(notes="second"), before)
    assert archive.patients() == [Patient("7", "Named", "first", {}, before.key)]


@pytest.mark.parametrize(
    ("text", "value"), [("1,4", 1.4), (" 1.4", 1.4), ("", None), ("0,125", 0.125)]
)
def test_a_typed_number_may_have_a_decimal_comma(text, value):
    assert typed.number("Creatinine", text) == value


@pytest.mark.parametrize("text", ["1,400", "1,4,2", "nan", "high"])
def test_one_that_is_unclear_is_refused(text):
    with pytest.raises(SettingError, match="Creatinine"):
        typed.number("Creatinine", text)
