"""What a report may say, in plain sentences. It holds no name, id, file name or patient's notes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ppg_app import wording
from ppg_app.archive.records import Patient, Recording, StoredEpisode
from ppg_app.archive.store import Archive
from ppg_app.reports import excerpt, figures, guidelines, similarity
from ppg_app.unet.clinical import VARIABLES
from ppg_app.unet.model import UNet
from ppg_app.wording import ENDINGS, clock
from ppg_sdk import Ending
from ppg_signals.arrays import Floats

HEADINGS = "Diagnosis", "Evidence", "Interpretation", "Recommendations"

_MOST_EPISODES = 5  # of each rhythm
_VITALS = (
    ("Heart rate", "heart_rate_bpm", " bpm"),
    ("SDNN", "sdnn_ms", " ms"),
    ("RMSSD", "rmssd_ms", " ms"),
    ("pNN50", "pnn50_percent", "%"),
    ("Breathing", "respiratory_rate_bpm", "/min"),
)
_MAY_BE_MISSED = (
    "A short run, early beats or a pause may make no episode, so look at the heart rate and the "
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
    abnormal: list[str]
    """The rhythms of its episodes, the longest first."""
    sources: list[str]
    """What [1], [2] and so on stand for."""
    waveform_png: bytes


@dataclass(frozen=True)
class Context:
    """What a waveform-only report leaves out."""

    patient: Patient
    neighbours: similarity.Neighbours
    notes: Sequence[guidelines.Note]


def _diagnosis(
    recording: Recording, episodes: Sequence[StoredEpisode], abnormal_s: Counter[str], pulse: bool
) -> Iterator[str]:
    if recording.origin == "simulated":
        yield "This signal is simulated, and is no person's."
    for rhythm, total_s in abnormal_s.most_common():
        count = wording.counted(sum(each.rhythm == rhythm for each in episodes), "episode")
        length = wording.duration(total_s)
        yield f"The pulse suggests {wording.name(rhythm)}: {count}, {length} in all."
    if not pulse:
        yield "No usable pulse was found, so no rhythm can be named."
    elif not recording.rhythms_s:
        yield "There was a pulse, but never enough evidence to name its rhythm."
    elif not episodes:
        yield f"No episode was found. The labels were {wording.shares(recording.rhythms_s)}."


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
    answered = np.isfinite(vitals["heart_rate_bpm"]).mean()
    yield f"The pulse gave a heart rate for {wording.share(answered)} of {when}."
    for label, name, unit in _VITALS:
        if np.isfinite(vitals[name]).any():
            low, median, high = np.nanquantile(vitals[name], [0.05, 0.5, 0.95])
            yield f"{label}: median {median:.0f}{unit}, mostly {low:.0f}{unit} to {high:.0f}{unit}."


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


def _recommendations(abnormal: Sequence[str], labelled: bool) -> Iterator[str]:
    if {"tachyarrhythmia", "vt", "svt"} & set(abnormal):
        yield "Have a clinician see the patient and record an ECG urgently."
    elif abnormal:
        yield "Record an ECG, if possible during an episode, and have a clinician read it."
    elif labelled:
        yield "If there are symptoms, record an ECG whatever this report shows."
    else:
        yield "Check the patient first, then the sensor, and record again at rest."
    yield "Start, stop or change no treatment on this report alone."


def _cleanest_s(vitals: Mapping[str, Floats]) -> int:
    """The start of the excerpt with the best signal."""
    good = np.isfinite(vitals["heart_rate_bpm"]) * vitals["quality"]
    span = np.ones(min(excerpt.LENGTH_S, len(good)))
    return int(np.convolve(good, span, "valid").argmax())


def gather(
    archive: Archive,
    recording: Recording,
    episode: StoredEpisode | None,
    context: Context | None,
    unet: UNet | None,
) -> Evidence:
    """About one episode, or with None about the whole recording."""
    if episode:
        episodes, vitals = [episode], archive.vitals(recording, episode.start_s, episode.end_s)
    else:
        episodes, vitals = archive.episodes(recording), archive.vitals(recording)
    abnormal_s: Counter[str] = Counter()
    for each in episodes:
        abnormal_s[each.rhythm] += round(each.end_s - each.start_s)
    abnormal = [rhythm for rhythm, _ in abnormal_s.most_common()]
    longest = max(episodes, key=lambda each: each.end_s - each.start_s, default=None)
    start_s = excerpt.start_for(longest) if longest else _cleanest_s(vitals)
    shown = excerpt.read(archive, recording, start_s, unet)

    facts = [f"The recording lasts {wording.duration(recording.duration_s)}."]
    if (labelled_s := sum(recording.rhythms_s.values())) and not episode:
        labelled = wording.share(labelled_s / recording.duration_s)
        facts += [
            f"{labelled.capitalize()} of it has a label: {wording.shares(recording.rhythms_s)}."
        ]
    facts += _episode_lines(episodes)
    facts += _vital_lines(vitals, "the episode" if episode else "the recording")
    if shown.marks is not None:
        facts += [f"The U-Net marks {wording.share(shown.marks.mean())} of the plot as abnormal."]
    if context:
        facts += _context_lines(context)

    meanings = list(_interpretation(abnormal, whole_recording=episode is None))
    rhythms = abnormal + ([] if episode else list(recording.rhythms_s))
    notes = guidelines.retrieve(context.notes, rhythms) if context else []
    sources = list(dict.fromkeys(note.source for note in notes))
    advice = list(_recommendations(abnormal, bool(labelled_s)))
    advice += [f"{note.text} [{sources.index(note.source) + 1}]" for note in notes]

    pulse = bool(np.isfinite(vitals["heart_rate_bpm"]).any())
    findings = list(_diagnosis(recording, episodes, abnormal_s, pulse))
    sections = dict(zip(HEADINGS, (findings, facts, meanings, advice), strict=True))
    return Evidence(sections, abnormal, sources, figures.waveform(shown, episodes))
