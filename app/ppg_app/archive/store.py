"""Patients, and their recordings and reports. Each change is one transaction."""

import json
import math
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from ppg_analysis.findings import Findings
from ppg_app.archive import earlier
from ppg_app.archive.analysis import PIECE_S, Analysis
from ppg_app.archive.database import ArchiveError, connect
from ppg_app.archive.records import Details, Patient, Recording, StoredEpisode, StoredReport
from ppg_sdk import Reading
from ppg_signals.arrays import Floats
from ppg_signals.timing import missing

_PLAIN_VITALS = (
    *("time_s", "quality", "heart_rate_bpm", "respiratory_rate_bpm"),
    *("sdnn_ms", "rmssd_ms", "pnn50_percent"),
)
_VITALS = (
    *_PLAIN_VITALS,
    *(f"{side}_{end}_mmhg" for side in ("systolic", "diastolic") for end in ("low", "high")),
)


def now_utc() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S")


def _row(reading: Reading) -> list[Any]:
    pressure = reading.blood_pressure
    ends: list[float | None] = [None] * 4
    if pressure:
        ends = [*pressure.systolic_range_mmhg, *pressure.diastolic_range_mmhg]
    whole = json.dumps(reading.to_dict(), separators=(",", ":"))
    return [*(getattr(reading, name) for name in _PLAIN_VITALS), *ends, whole]


def _samples(blob: bytes) -> Floats:
    return np.frombuffer(zlib.decompress(blob), "<f8")


@contextmanager
def open_archive(path: Path) -> Iterator["Archive"]:
    with connect(path) as connection:
        yield Archive(connection)


class Archive:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._run = connection, connection.execute

    def _insert(self, table: str, *values: Any) -> int:
        marks = ", ".join("?" * len(values))
        return self._run(f"INSERT INTO {table} VALUES ({marks})", values).lastrowid or 0

    def patients(self) -> list[Patient]:
        return [
            Patient(patient_id, name, notes, json.loads(variables), key)
            for key, patient_id, name, notes, variables in self._run(
                "SELECT * FROM patients ORDER BY patient_id COLLATE NOCASE"
            )
        ]

    def patient_with_id(self, patient_id: str) -> Patient | None:
        """In any letter case. An older archive may hold both cases, and then the same one wins."""
        alike = [p for p in self.patients() if p.patient_id.casefold() == patient_id.casefold()]
        return max(alike, key=lambda each: each.patient_id == patient_id, default=None)

    def save_patient(self, patient: Patient, before: Patient | None = None) -> Patient:
        """Adds a patient who has no key, and updates one who has.

        `before` is what the edits were made to. Edits that were stored since then are kept.
        """
        with self._connection:
            self._run("BEGIN IMMEDIATE")
            stored = next((each for each in self.patients() if each.key == patient.key), None)
            if patient.key is not None and stored is None:
                raise ArchiveError("nothing was saved, since that patient has been deleted")
            patient = patient.checked()
            if before and stored:
                patient = patient.merged(before, stored)
            if (other := self.patient_with_id(patient.patient_id)) and other.key != patient.key:
                raise ArchiveError(f"a patient already has the id {other.patient_id}")
            values = patient.patient_id, patient.name, patient.notes, json.dumps(patient.variables)
            if patient.key is None:
                return patient._replace(key=self._insert("patients", None, *values))
            self._run(
                "UPDATE patients SET (patient_id, name, notes, variables) = (?, ?, ?, ?)"
                " WHERE key = ?",
                (*values, patient.key),
            )
        return patient

    def delete(self, what: Patient | Recording) -> None:
        """All that belongs to it goes too. Its bytes are overwritten, and the log is emptied."""
        table = "patients" if isinstance(what, Patient) else "recordings"
        with self._connection:
            self._run(f"DELETE FROM {table} WHERE key = ?", [what.key])
        self._run("PRAGMA wal_checkpoint(TRUNCATE)")

    def add_recording(
        self,
        patient: Patient,
        analysis: Analysis,
        on_progress: Callable[[float], object] = lambda share_read: None,
    ) -> Recording:
        """Runs the analysis and stores it. If anything fails, nothing is stored."""
        with self._connection:
            key = self._insert(
                "recordings",
                *(None, patient.key, analysis.name, now_utc(), analysis.origin),
                *(analysis.bundle_id, analysis.rate_hz, 0, "{}"),
            )
            for piece in analysis.pieces():
                if len(piece.samples):
                    blob = zlib.compress(piece.samples.astype("<f8").tobytes(), 1)
                    self._insert("waveforms", key, piece.first_sample, piece.sign, blob)
                for reading in piece.readings:
                    self._insert("readings", key, *_row(reading))
                on_progress(piece.share_read)
            for episode in analysis.episodes():
                self._insert("episodes", key, *episode)
            self._store_details(key, Details(analysis.settings(), analysis.findings))
            self._run(
                "UPDATE recordings SET duration_s = ?, rhythms_s = ? WHERE key = ?",
                (analysis.duration_s, json.dumps(analysis.rhythms_s), key),
            )
        return next(each for each in self.recordings(patient) if each.key == key)

    def recordings(self, patient: Patient) -> list[Recording]:
        """The newest first."""
        found = self._run(
            "SELECT * FROM recordings WHERE patient = ? ORDER BY key DESC", [patient.key]
        )
        return [Recording._make([*row, json.loads(rhythms)]) for *row, rhythms in found]

    def _store_details(self, key: int, details: Details) -> None:
        values = key, json.dumps(details.settings), json.dumps(details.findings.to_dict())
        self._run("INSERT OR IGNORE INTO details VALUES (?, ?, ?)", values)

    def details(self, recording: Recording) -> Details:
        query = "SELECT settings, findings FROM details WHERE recording = ?"
        if row := self._run(query, [recording.key]).fetchone():
            return Details(json.loads(row[0]), Findings.from_dict(json.loads(row[1])))
        findings, predates = earlier.from_readings(self.reading_lines(recording))
        with self._connection:
            self._store_details(recording.key, Details({"predates_labels": predates}, findings))
        return self.details(recording)

    def episodes(self, recording: Recording) -> list[StoredEpisode]:
        found = self._run(
            "SELECT * FROM episodes WHERE recording = ? ORDER BY number", [recording.key]
        )
        return [StoredEpisode(*row[1:]) for row in found]

    def vitals(
        self, recording: Recording, start_s: float = 0, end_s: float = math.inf
    ) -> dict[str, Floats]:
        """By column, with NaN for what was withheld."""
        rows = self._run(
            f"SELECT {', '.join(_VITALS)} FROM readings"
            " WHERE recording = ? AND time_s > ? AND time_s <= ? ORDER BY time_s",
            (recording.key, start_s, end_s),
        ).fetchall()
        return dict(zip(_VITALS, np.array(rows, float).reshape(-1, len(_VITALS)).T, strict=True))

    def reading_lines(self, recording: Recording) -> Iterator[str]:
        """Each `Reading.to_dict()` as JSON."""
        query = "SELECT whole FROM readings WHERE recording = ? ORDER BY time_s"
        return (whole for (whole,) in self._run(query, [recording.key]))

    def waveform(self, recording: Recording, start_s: float, end_s: float) -> tuple[Floats, Floats]:
        """Times, and the samples turned upright."""
        first, last = (round(time_s * recording.rate_hz) for time_s in (start_s, end_s))
        samples = np.full(last - first, np.nan)
        for start, sign, blob in self._run(
            "SELECT first_sample, sign, samples FROM waveforms"
            " WHERE recording = ? AND first_sample > ? AND first_sample < ?",
            (recording.key, first - (PIECE_S + 1) * recording.rate_hz, last),
        ):
            part = _samples(blob)[max(first - start, 0) : last - start]
            at = max(start - first, 0)
            samples[at : at + len(part)] = sign * part
        return np.arange(first, last) / recording.rate_hz, samples

    def sample_pieces(self, recording: Recording) -> Iterator[Floats]:
        """The samples as they were read, not turned upright."""
        query = "SELECT first_sample, samples FROM waveforms WHERE recording = ? ORDER BY 1"
        done = 0
        for first, blob in self._run(query, [recording.key]):
            yield from missing(first - done)
            yield (samples := _samples(blob))
            done = first + len(samples)

    def add_report(self, recording: Recording, subject: str, html: str) -> StoredReport:
        made_utc = now_utc()
        with self._connection:
            key = self._insert("reports", None, recording.key, made_utc, subject, html)
        return StoredReport(key, made_utc, subject)

    def reports(self, recording: Recording) -> list[StoredReport]:
        """The newest first."""
        query = "SELECT key, made_utc, subject FROM reports WHERE recording = ? ORDER BY key DESC"
        return list(map(StoredReport._make, self._run(query, [recording.key])))

    def report_html(self, report: StoredReport) -> str:
        return str(self._run("SELECT html FROM reports WHERE key = ?", [report.key]).fetchone()[0])
