"""All that the archive holds of one patient, as a ZIP file of open formats."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from typing import IO, TextIO
from zipfile import ZIP_DEFLATED, ZipFile

from ppg_app.archive.records import Patient, Recording, StoredEpisode
from ppg_app.archive.store import Archive
from ppg_app.spreadsheets import as_text

FORMAT_VERSION = 1


@contextmanager
def _text(zipped: ZipFile, name: str) -> Iterator[TextIO]:
    with TextIOWrapper(zipped.open(name, "w", force_zip64=True), "utf-8", newline="") as file:
        yield file


def _write_recording(zipped: ZipFile, archive: Archive, recording: Recording) -> None:
    folder = f"recording-{recording.key}"
    with _text(zipped, f"{folder}/waveform.csv") as file:
        file.write("ppg\n")
        for piece in archive.sample_pieces(recording):
            file.write("".join([f"{sample}\n" for sample in piece.tolist()]))
    with _text(zipped, f"{folder}/readings.jsonl") as file:
        file.writelines(f"{line}\n" for line in archive.reading_lines(recording))
    with _text(zipped, f"{folder}/episodes.csv") as file:
        rows = [map(as_text, episode) for episode in archive.episodes(recording)]
        csv.writer(file).writerows([StoredEpisode._fields, *rows])
    settings, findings = archive.details(recording)
    details = {"settings": settings, "findings": findings.to_dict()}
    zipped.writestr(f"{folder}/details.json", json.dumps(details, indent=2, ensure_ascii=False))
    for report in archive.reports(recording):
        zipped.writestr(f"{folder}/report-{report.key}.html", archive.report_html(report))


def write(archive: Archive, patient: Patient, destination: IO[bytes]) -> None:
    recordings = archive.recordings(patient)
    described = {"format_version": FORMAT_VERSION, **patient._asdict()}
    described["recordings"] = [recording._asdict() for recording in recordings]
    with ZipFile(destination, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        zipped.writestr("patient.json", json.dumps(described, indent=2, ensure_ascii=False))
        for recording in recordings:
            _write_recording(zipped, archive, recording)
