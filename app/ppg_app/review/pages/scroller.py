"""Which half minute of a recording is shown: by scrolling, by a finding, or by a time."""

from collections.abc import Sequence
from datetime import datetime, time

import streamlit as st

from ppg_analysis.findings import Findings
from ppg_app import typed, wording
from ppg_app.archive.records import Details, Recording, StoredEpisode
from ppg_app.reports import diagnosis, excerpt
from ppg_app.wording import clock

_STEP_S = 20
_MOST_LISTED = 500


def _places_s(findings: Findings, episodes: Sequence[StoredEpisode]) -> dict[str, float]:
    """The worst of each kind and the extremes, then every alarm in turn."""
    chief = [*diagnosis.ranked(findings, episodes), *diagnosis.extremes(findings)]
    places_s = {each.text: each.time_s for each in chief}
    for alarm in findings.alarms[:_MOST_LISTED]:
        places_s[f"Alarm: {diagnosis.describe(alarm)}"] = alarm.start_s
    return places_s


def _since_start_s(text: str, started: str) -> int | None:
    """Of the first time that the wall clock showed that."""
    try:
        wanted = time.fromisoformat(text.strip().zfill(3 * text.count(":") + 2))
    except ValueError:
        return None
    start = datetime.fromisoformat(started).replace(microsecond=0)
    return (datetime.combine(start, wanted, start.tzinfo) - start).seconds


def _describe(episode: StoredEpisode) -> str:
    length = wording.duration(episode.end_s - episode.start_s)
    confidence = wording.share(episode.confidence)
    return f"{episode.number}. From {clock(episode.start_s)}, {length}, confidence {confidence}"


class Scroller:
    def __init__(
        self, recording: Recording, details: Details, episodes: Sequence[StoredEpisode]
    ) -> None:
        self._recording, self._details, self._episodes = recording, details, episodes
        self._key, self._places_s = f"start-{recording.key}", _places_s(details.findings, episodes)
        self._last_s = max(recording.duration_s - excerpt.LENGTH_S, 0)
        if self._key not in st.session_state:
            self._move_to(excerpt.start_before(next(iter(self._places_s.values()), 0)))

    def _move_to(self, start_s: int) -> None:
        st.session_state[self._key] = min(max(start_s, 0), self._last_s)

    def _move_by(self, step_s: int) -> None:
        self._move_to(st.session_state[self._key] + step_s)

    def _to_finding(self, key: str) -> None:
        if chosen := st.session_state[key]:
            self._move_to(excerpt.start_before(self._places_s[chosen]))

    def _to_episode(self, key: str) -> None:
        self._move_to(excerpt.start_before(st.session_state[key].start_s))

    def _to_rhythm(self, key: str) -> None:
        first = next(each for each in self._episodes if each.rhythm == st.session_state[key])
        self._move_to(excerpt.start_before(first.start_s))

    def _to_time(self, key: str, started: str | None) -> None:
        text = st.session_state[key]
        time_s = _since_start_s(text, started) if started else typed.time_s(text)
        if time_s is not None and time_s <= self._recording.duration_s:
            self._move_to(time_s)
        elif text.strip():
            st.session_state["time problem"] = "That is no time within this recording."

    def jumps(self) -> None:
        started, key = self._details.settings.get("started"), f"{self._key}-finding"
        columns = st.columns([4, 1, 1] if started else [4, 1])
        columns[0].selectbox(
            "Go to a finding",
            self._places_s,
            None,
            key=key,
            on_change=self._to_finding,
            args=(key,),
        )
        fields = [
            ("Go to a time", "M:SS from the start", None),
            ("Time of day", "HH:MM:SS", started),
        ]
        for column, (label, form, origin) in zip(columns[1:], fields, strict=False):
            key = f"{self._key}-{label}"
            column.text_input(
                label, key=key, placeholder=form, on_change=self._to_time, args=(key, origin)
            )
        with st.container():
            if problem := st.session_state.pop("time problem", None):
                st.warning(problem)

    def episode(self) -> StoredEpisode | None:
        by_rhythm: dict[str, list[StoredEpisode]] = {}
        for episode in self._episodes:
            by_rhythm.setdefault(episode.rhythm, []).append(episode)
        if not by_rhythm:
            return None

        def counted(rhythm: str) -> str:
            count = wording.counted(len(by_rhythm[rhythm]), "episode")
            return f"{wording.name(rhythm).capitalize()}, {count}"

        (left, right), key = st.columns(2), f"{self._key}-rhythm"
        rhythm = left.selectbox(
            "Rhythm", by_rhythm, 0, counted, key=key, on_change=self._to_rhythm, args=(key,)
        )
        own, key = by_rhythm[rhythm], f"{key}-{rhythm}"
        return right.selectbox(
            "Episode", own, 0, _describe, key=key, on_change=self._to_episode, args=(key,)
        )

    def start_s(self) -> int:
        if self._last_s == 0:
            return 0
        back, middle, onward = st.columns([1, 7, 1], vertical_alignment="bottom")
        back.button("Earlier", on_click=self._move_by, args=(-_STEP_S,), width="stretch")
        onward.button("Later", on_click=self._move_by, args=(_STEP_S,), width="stretch")
        return int(middle.slider("Seconds from the start", 0, self._last_s, key=self._key))
