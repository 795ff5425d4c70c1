"""A recording's findings in sentences, the worst first, and what to do about them.

They come from these rules alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppg_analysis.findings import Extreme, Findings
from ppg_app import wording
from ppg_app.archive.records import Details, Recording, StoredEpisode
from ppg_app.wording import clock, duration
from ppg_sdk import Alarm, AlarmKind, Priority
from ppg_sdk.alarms import rhythm_priority

LIMITS = (
    "A pulse cannot show where a beat arose, conduction, ischaemia, or beats too weak to reach the "
    "sensor. A dangerous rhythm can give an even pulse, or none that can be judged."
)
_PREDATES = (
    "This recording was analysed before the labels for premature beats and fast runs, and before "
    "pauses were timed, so those may be missed. Its alarms come from its stored readings. Add "
    "the file again for the rest."
)
_LEADS = {Priority.HIGH: "Urgent: ", Priority.MEDIUM: "", Priority.LOW: ""}
_GRAVEST_FIRST = "pulse_lost", "pause", "vt", "tachyarrhythmia", "svt", "bradycardia", "tachycardia"
_LONG_SILENCE_S, _SILENT_END_S = 10, 3


class Finding(NamedTuple):
    topic: str
    """An alarm's kind or a rhythm, which guideline notes are found by."""
    priority: Priority
    time_s: float
    """Of its worst instance."""
    text: str


def _sentence(priority: Priority, text: str) -> str:
    text = f"{_LEADS[priority]}{text}."
    return text[0].upper() + text[1:]


def describe(alarm: Alarm) -> str:
    extreme, span = alarm.extreme or 0, f"from {clock(alarm.start_s)}"
    span += f" to {clock(alarm.end_s)}" if alarm.end_s else " to the end of the recording"
    return {
        AlarmKind.PULSE_LOST: f"the pulse stopped for {duration(extreme)}, {span}",
        AlarmKind.PAUSE: f"the pulse paused for {extreme:.1f} s at {clock(alarm.start_s)}",
        AlarmKind.BRADYCARDIA: f"bradycardia, down to {extreme:.0f} bpm, {span}",
        AlarmKind.TACHYCARDIA: f"tachycardia, up to {extreme:.0f} bpm, {span}",
        AlarmKind.LOW_SPO2: f"low SpO2, down to {extreme:.0f}%, {span}",
    }.get(alarm.kind, f"no heart rate {span}")


def _of_alarms(alarms: Sequence[Alarm]) -> Iterator[Finding]:
    by_kind = defaultdict(list)
    stops_s = {each.start_s for each in alarms if each.kind is AlarmKind.PULSE_LOST}
    for alarm in alarms:
        became_a_stop = alarm.kind is AlarmKind.PAUSE and alarm.start_s in stops_s
        if alarm.kind is not AlarmKind.NO_SIGNAL and not became_a_stop:
            by_kind[alarm.kind].append(alarm)
    for kind, own in by_kind.items():
        pick = min if kind in (AlarmKind.BRADYCARDIA, AlarmKind.LOW_SPO2) else max
        worst = pick(own, key=lambda each: each.extreme or 0)
        text = describe(worst) + (f", the worst of {len(own)} such alarms" if own[1:] else "")
        yield Finding(kind.value, worst.priority, worst.start_s, _sentence(worst.priority, text))


def _of_episodes(episodes: Sequence[StoredEpisode]) -> Iterator[Finding]:
    for rhythm in dict.fromkeys(each.rhythm for each in episodes):
        own = [each for each in episodes if each.rhythm == rhythm]
        total = duration(sum(round(each.end_s - each.start_s) for each in own))
        longest = max(own, key=lambda each: each.end_s - each.start_s)
        text = (
            f"the pulse suggests {wording.name(rhythm)}: {wording.counted(len(own), 'episode')}, "
            f"{total} in all, {'the longest ' if own[1:] else ''}"
            f"from {clock(longest.start_s)} to {clock(longest.end_s)}"
        )
        priority = rhythm_priority(rhythm)
        yield Finding(rhythm, priority, longest.start_s, _sentence(priority, text))


def _of_silence(findings: Findings) -> Iterator[Finding]:
    """A heart that fails can look just like a sensor that slips."""
    silences, last_s = [], findings.last_rate_s
    if last_s and findings.seconds - last_s >= _SILENT_END_S:
        silences.append((Extreme(findings.seconds - last_s, last_s), ", until the recording ends"))
    longest = findings.longest_silence
    if longest and longest.value >= _LONG_SILENCE_S and longest.time_s != last_s:
        silences.append((longest, ""))
    for (length_s, start_s), ending in silences:
        text = (
            f"The heart rate was lost for {duration(length_s)} from {clock(start_s)}{ending}. "
            "The cause may be the heart as well as the sensor."
        )
        yield Finding(AlarmKind.NO_SIGNAL.value, Priority.LOW, start_s, text)


def _rank(finding: Finding) -> tuple[int, bool, int]:
    topics = [*_GRAVEST_FIRST, finding.topic]
    is_silence = finding.topic == AlarmKind.NO_SIGNAL
    return list(Priority).index(finding.priority), is_silence, topics.index(finding.topic)


def ranked(
    findings: Findings, episodes: Sequence[StoredEpisode], only: StoredEpisode | None = None
) -> list[Finding]:
    """With `only`, that episode and the alarms that overlap it."""
    if only is None:
        found = [*_of_alarms(findings.alarms), *_of_episodes(episodes), *_of_silence(findings)]
    else:
        alarms = [each for each in findings.alarms if each.start_s < only.end_s]
        alarms = [each for each in alarms if (each.end_s or findings.seconds) > only.start_s]
        found = [*_of_alarms(alarms), *_of_episodes([only])]
    return sorted(found, key=_rank)


def extremes(findings: Findings) -> Iterator[Finding]:
    for name, rate in ("lowest", findings.slowest), ("highest", findings.fastest):
        if rate:
            text = f"The {name} heart rate was {rate.value:.0f} bpm, at {clock(rate.time_s)}."
            yield Finding(name, Priority.LOW, max(rate.time_s - 5, 0), text)
    if pause := findings.longest_pause:
        text = f"The longest pause was {pause.value:.1f} s, at {clock(pause.time_s)}."
        yield Finding("longest", Priority.LOW, pause.time_s, text)


def _coverage(recording: Recording, findings: Findings) -> str:
    total_s, labelled_s = recording.duration_s, sum(recording.rhythms_s.values())
    unjudged_s = total_s - findings.rated_s
    return (
        f"{wording.share(unjudged_s / total_s).capitalize()} of the recording "
        f"({duration(unjudged_s)}) could not be judged, since it gave no heart rate, and "
        f"{wording.share(1 - labelled_s / total_s)} has no rhythm label."
    )


def sentences(
    recording: Recording,
    details: Details,
    episodes: Sequence[StoredEpisode],
    only: StoredEpisode | None = None,
) -> Iterator[str]:
    findings = details.findings
    found = ranked(findings, episodes, only)
    if recording.origin == "simulated":
        yield "This signal is simulated, and is no person's."
    yield from (each.text for each in found)
    if only:
        others = [each for each in ranked(findings, episodes) if each.priority is Priority.HIGH]
        yield from (f"In the whole recording. {each.text}" for each in others if each not in found)
    elif not findings.rated_s:
        yield "No usable pulse was found, so nothing can be said of the heart."
    else:
        if not recording.rhythms_s:
            yield "There was a pulse, but never enough evidence to name its rhythm."
        elif not found:
            labels = wording.shares(recording.rhythms_s)
            yield f"The time that could be judged raised no alarm. Its labels were {labels}."
        yield from (each.text for each in extremes(findings))
        if not findings.longest_pause:
            yield "No pause over 2 s was seen among the beats that could be trusted."
        yield _coverage(recording, findings)
    if details.settings.get("predates_labels"):
        yield _PREDATES
    yield LIMITS


def recommendations(found: Sequence[Finding], has_label: bool) -> Iterator[str]:
    topics = {each.topic for each in found}
    if any(each.priority is Priority.HIGH for each in found):
        yield "Have a clinician see the patient and record an ECG urgently."
        if topics & {AlarmKind.PULSE_LOST, AlarmKind.PAUSE}:
            yield "If this is happening now, check for a pulse and call for emergency help."
    elif topics - {AlarmKind.NO_SIGNAL}:
        yield "Record an ECG, if possible while it happens, and have a clinician read it."
    elif has_label:
        yield "If there are symptoms, record an ECG whatever this report shows."
    if AlarmKind.NO_SIGNAL in topics:
        yield "Where the heart rate was lost, look at the waveform and ask how the patient was."
    elif not found and not has_label:
        yield "Check the patient first, then the sensor, and record again at rest."
    yield "Start, stop or change no treatment on this report alone."
