"""From a command's options to a report. It needs the `review` extra, so it is imported late."""

from pathlib import Path
from tempfile import TemporaryDirectory

import ppg_command
from ppg_app import wording
from ppg_app.archive.analysis import Analysis
from ppg_app.archive.records import Patient
from ppg_app.archive.store import open_archive
from ppg_app.reports import guidelines, similarity
from ppg_app.reports.evidence import Context
from ppg_app.reports.narrator import Narrator
from ppg_app.reports.report import Reporter
from ppg_app.unet.model import UNet
from ppg_sdk import AlarmKind, SettingError, bundle


def reporter(
    model: Path | None,
    unet: Path | None,
    notes: Path | None,
    llm_url: str | None,
    llm_model: str,
    llm_timeout_s: float,
) -> Reporter:
    classes = bundle.load(model).manifest.classes
    labels = [name for each in classes for name in (each.label, each.name)]
    labels += "sinus_bradycardia", "sinus_tachycardia", "tachycardia", "arrhythmia"
    labels += AlarmKind
    return Reporter(
        guidelines.read(notes, list(dict.fromkeys(labels))),
        UNet(unet) if unet else None,
        Narrator(llm_url, llm_model, llm_timeout_s) if llm_url else None,
    )


def context(archive_file: Path, patient_id: str | None, reporter: Reporter) -> Context:
    if patient_id is None:
        return Context(Patient("", "", "", {}), similarity.Neighbours([], {}), reporter.notes)
    if archive_file.exists():
        with open_archive(archive_file) as archive:
            if patient := archive.patient_with_id(patient_id):
                alike = similarity.neighbours(archive, patient, reporter.unet)
                return Context(patient, alike, reporter.notes)
    raise SettingError(f"there is no patient {patient_id!r} in {archive_file}")


def page(
    analysis: Analysis, number: int | None, context: Context | None, reporter: Reporter
) -> str:
    """Reports are made from an archive, so the recording passes through a temporary one."""
    with TemporaryDirectory() as folder, open_archive(Path(folder) / "archive") as archive:
        patient = archive.save_patient(Patient("-", "", "", {}))
        with ppg_command.progress_bar() as bar:
            task = bar.add_task("Analysing", total=1)
            recording = archive.add_recording(
                patient, analysis, lambda share: bar.update(task, completed=share)
            )
        episodes = archive.episodes(recording)
        if number and number > len(episodes):
            count = wording.counted(len(episodes), "episode")
            raise SettingError(f"there is no --episode {number}: the recording has {count}")
        episode = episodes[number - 1] if number else None
        made = reporter.make(archive, recording, episode, context)
    if made.refusal:
        ppg_command.note(f"The language model's text was not used: {made.refusal}.")
    return made.html
