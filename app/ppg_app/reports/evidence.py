"""What a report may say, in plain sentences. It holds no name, id, file name or patient's notes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ppg_analysis.findings import Findings
from ppg_app import wording
from ppg_app.archive.records import Patient, Recording, StoredEpisode
from ppg_app.archive.store import Archive
from ppg_app.reports import diagnosis, excerpt, figures, guidelines, similarity
from ppg_app.reports.diagnosis import Finding
from ppg_app.unet.clinical import VARIABLES
from ppg_app.unet.model import UNet
from ppg_app.wording import ENDINGS, clock
from ppg_sdk import Ending
from ppg_signals.arrays import Floats

HEADINGS = "Diagnosis", "Evidence", "Interpretation", "Recommendations"

_MOST_STRIPS = 6
_MOST_EPISODES = 5  # of each rhythm
_VITALS = (
    ("Heart rate", "heart_rate_bpm", " bpm"),
    ("SDNN", "sdnn_ms", " ms"),
    ("RMSSD", "rmssd_ms", " ms"),
    ("pNN50", "pnn50_percent", "%"),
    ("Breathing", "respiratory_rate_bpm", "/min"),
)
_MAY_BE_MISSED = (
    "A short run or a few early beats may raise no alarm, so look at the heart rate and the "
    "waveform."
)
_MEANINGS = {
    "af": "Beats that come at random are the mark of atrial fibrillation, but frequent premature "
    "beats or motion can give a pulse like it.",
    "ectopy": "A pulse shows that a beat was early or missing, but hardly where it arose.",
    "tachyarrhythmia": "A pulse cannot tell supraventricular from ventricular tachycardia.",
    "arrhythmia": "The pulse is too uneven to be normal, but does not show why.",
    "svt": "A pulse cannot tell supraventricular tachycardia from ventricular tachycardia.",
    "vt": "A pulse cannot tell ventricular tachycardia from supraventricular tachycardia.",
    "pac": "A pulse shows that a beat was early, but hardly where it arose.",
    "pvc": "A pulse shows that a beat was early, but hardly where it arose.",
}


@dataclass(frozen=True)
class Evidence:
    sections: dict[str, list[str]]
    """Under each of HEADINGS."""
    sources: list[str]
    """What [1], [2] and so on stand for."""
    strips: dict[str, bytes]
    """PNG pictures of the waveform by their captions, the worst finding first."""


@dataclass(frozen=True)
class Context:
    """What a waveform-only report leaves out."""

    patient: Patient
    neighbours: similarity.Neighbours
    notes: Sequence[guidelines.Note]


def _episode_lines(episodes: Sequence[StoredEpisode]) -> Iterator[str]:
    ranked = sorted(episodes, key=lambda each: each.end_s - each.start_s, reverse=True)
    listed: Counter[str] = Counter()
    longest = []
    for each in ranked:
        listed[each.rhythm] += 1
        if listed[each.rhythm] <= _MOST_EPISODES:
            longest.append(each)
    if len(longest) < len(episodes):
        yield f"Of {len(episodes)} episodes, these are each rhythm's longest."
    for each in sorted(longest):
        yield (
            f"Episode {each.number}: {wording.name(each.rhythm)} from {clock(each.start_s)} to "
            f"{clock(each.end_s)}, with a mean probability of {wording.share(each.confidence)}. "
            f"It ended because {ENDINGS[Ending(each.ended_by)]}."
        )


def _vital_lines(vitals: Mapping[str, Floats], when: str) -> Iterator[str]:
    answered = np.isfinite(vitals["heart_rate_bpm"]).sum() / (np.ptp(vitals["time_s"]) + 1)
    yield f"The pulse gave a heart rate for {wording.share(answered)} of {when}."
    for label, name, unit in _VITALS:
        if np.isfinite(vitals[name]).any():
            low, median, high = np.nanquantile(vitals[name], [0.05, 0.5, 0.95])
            text = f"{label}: median {median:.0f}{unit}, mostly {low:.0f}{unit} to {high:.0f}{unit}"
            if name == "heart_rate_bpm":
                lowest, highest = np.nanmin(vitals[name]), np.nanmax(vitals[name])
                text += f", and in all {lowest:.0f}{unit} to {highest:.0f}{unit}"
            yield f"{text}."


def _pressure_line(vitals: Mapping[str, Floats], findings: Findings) -> Iterator[str]:
    if not np.isfinite(vitals["systolic_low_mmhg"]).any():
        return
    calibrated_s = sum(end_s - start_s for start_s, end_s in findings.calibrated_s)
    where = f", except for {wording.duration(calibrated_s)} after a cuff reading" * bool(
        calibrated_s
    )
    yield f"Blood pressure is uncalibrated{where}. Uncalibrated ranges say little of this person."


def _context_lines(context: Context) -> Iterator[str]:
    known = [
        f"{v.label}: {v.choices[round(value)] if v.choices else f'{value:g}'}"
        for name, v in VARIABLES.items()
        if (value := context.patient.variables.get(name)) is not None
    ]
    if known:
        yield f"Clinical variables. {'; '.join(known)}."
    if cosines := context.neighbours.cosines:
        yield (
            f"The archive has {wording.counted(len(cosines), 'similar patient')}, with a cosine "
            f"similarity of {min(cosines):.2f} or more. Their labelled time was "
            f"{wording.shares(context.neighbours.rhythm_shares)}. That says nothing of this pulse."
        )
    elif known:
        yield "The archive has no similar patient with a labelled recording."


def _interpretation(abnormal: Sequence[str], whole_recording: bool) -> Iterator[str]:
    yield from dict.fromkeys(_MEANINGS[rhythm] for rhythm in abnormal if rhythm in _MEANINGS)
    if abnormal:
        yield "An episode's start and end may be some seconds off the rhythm's own."
    yield "Time with no label is unknown, and a pulse can look normal when the heart is not."
    if whole_recording:
        yield _MAY_BE_MISSED


def _cleanest_s(vitals: Mapping[str, Floats]) -> int:
    """The start of the excerpt with the best signal."""
    good = np.isfinite(vitals["heart_rate_bpm"]) * vitals["quality"]
    span = np.ones(min(excerpt.LENGTH_S, len(good)))
    return int(vitals["time_s"][np.convolve(good, span, "valid").argmax()]) - 1


def _strip_starts_s(
    found: Sequence[Finding], findings: Findings | None, vitals: Mapping[str, Floats]
) -> dict[str, int]:
    """By caption. An extreme gets a strip if none shows it yet."""
    starts_s = {each.text: excerpt.start_before(each.time_s) for each in found[:_MOST_STRIPS]}
    for each in diagnosis.extremes(findings) if findings else ():
        is_shown = any(0 <= each.time_s - at_s < excerpt.LENGTH_S - 5 for at_s in starts_s.values())
        if not is_shown and len(starts_s) < _MOST_STRIPS:
            starts_s[each.text] = excerpt.start_before(each.time_s)
    return starts_s or {"The stretch with the best signal.": _cleanest_s(vitals)}


def gather(
    archive: Archive,
    recording: Recording,
    episode: StoredEpisode | None,
    context: Context | None,
    unet: UNet | None,
) -> Evidence:
    """About one episode, or with None about the whole recording."""
    details, everything = archive.details(recording), archive.episodes(recording)
    findings, episodes = details.findings, [episode] if episode else everything
    vitals = archive.vitals(recording, *((episode.start_s, episode.end_s) if episode else ()))
    found = diagnosis.ranked(findings, everything, episode)
    starts_s = _strip_starts_s(found, None if episode else findings, vitals)
    shown = {text: excerpt.read(archive, recording, at_s, unet) for text, at_s in starts_s.items()}

    facts = [f"The recording lasts {wording.duration(recording.duration_s)}."]
    if (labelled_s := sum(recording.rhythms_s.values())) and not episode:
        labelled = wording.share(labelled_s / recording.duration_s)
        facts += [
            f"{labelled.capitalize()} of it has a label: {wording.shares(recording.rhythms_s)}."
        ]
    facts += _episode_lines(episodes)
    facts += _vital_lines(vitals, "the episode" if episode else "the recording")
    facts += _pressure_line(vitals, findings)
    if (marks := next(iter(shown.values())).marks) is not None:
        facts += [f"The U-Net marks {wording.share(marks.mean())} of the first strip as abnormal."]
    if context:
        facts += _context_lines(context)

    abnormal = list(dict.fromkeys(each.rhythm for each in episodes))
    meanings = list(_interpretation(abnormal, whole_recording=episode is None))
    topics = [each.topic for each in found] + ([] if episode else list(recording.rhythms_s))
    notes = guidelines.retrieve(context.notes, topics) if context else []
    sources = list(dict.fromkeys(note.source for note in notes))
    # An urgent finding elsewhere in the recording is no less urgent in a report on one episode.
    advice = list(
        diagnosis.recommendations(diagnosis.ranked(findings, everything), bool(labelled_s))
    )
    advice += [f"{note.text} [{sources.index(note.source) + 1}]" for note in notes]

    verdict = list(diagnosis.sentences(recording, details, everything, episode))
    sections = dict(zip(HEADINGS, (verdict, facts, meanings, advice), strict=True))
    strips = {text: figures.waveform(each, everything, findings) for text, each in shown.items()}
    return Evidence(sections, sources, strips)
