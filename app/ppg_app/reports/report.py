"""A report, as one printable HTML page."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from jinja2 import StrictUndefined, Template

from ppg_app import wording
from ppg_app.archive.records import Recording, StoredEpisode
from ppg_app.archive.store import Archive, now_utc
from ppg_app.reports import fact_check, figures, guidelines
from ppg_app.reports.evidence import Context, Evidence, gather
from ppg_app.reports.narrator import Narrator, NarratorError
from ppg_app.unet.model import UNet

_PAGE = Template(
    Path(__file__).with_name("report.html").read_text("utf-8"),
    autoescape=True,
    undefined=StrictUndefined,
)


class Report(NamedTuple):
    subject: str
    html: str
    refusal: str | None
    """Why the language model's text was not used."""


@dataclass(frozen=True)
class Reporter:
    notes: Sequence[guidelines.Note]
    unet: UNet | None = None
    narrator: Narrator | None = None

    def _narrative(self, evidence: Evidence) -> tuple[str | None, str | None]:
        """The language model's text, or else why it is not used."""
        if self.narrator is None:
            return None, None
        try:
            narrative = self.narrator.narrate(evidence)
        except NarratorError as error:
            return None, str(error)
        refusal = fact_check.objection(narrative, evidence)
        if refusal:
            return None, refusal
        return narrative, None

    def make(
        self,
        archive: Archive,
        recording: Recording,
        episode: StoredEpisode | None,
        context: Context | None,
    ) -> Report:
        """With no context, the report is on the waveform alone."""
        evidence = gather(archive, recording, episode, context, self.unet)
        narrative, refusal = self._narrative(evidence)
        subject = f"Episode {episode.number}" if episode else "The whole recording"
        if context is None:
            subject += ", waveform only"
        details = archive.details(recording)
        vitals, episodes = archive.vitals(recording), archive.episodes(recording)
        overview = {"The whole recording.": figures.overview(vitals, episodes, details.findings)}
        pictures = evidence.strips | overview
        html = _PAGE.render(
            details={
                "Patient": context.patient.title if context else None,
                "Recording": recording.name,
                "Started": wording.moment(details.settings.get("started")),
                "Read as": wording.how_read(recording.rate_hz, details.settings),
                "Subject": subject,
                "Made": f"{now_utc()} UTC",
            },
            evidence=evidence,
            narrative=narrative,
            narrator=self.narrator,
            refusal=refusal,
            pictures={caption: b64encode(png).decode() for caption, png in pictures.items()},
            bundle_id=recording.bundle_id,
        )
        return Report(subject, html, refusal)
