"""A session may run several streams in turn, or none. This makes their readings follow on as one.

Its time axis counts whole seconds of the host's clock from the session's start. Each second is
reported once: by a stream if its samples come in time, and otherwise by the host's clock.
"""

from dataclasses import replace

from ppg_sdk import Beat, Ending, Episode, Reading, Status

_MOST_SLEW_S = 0.1  # a second, by which the times of readings close in on a new estimate
_FURTHEST_SLEWED_S = 2
_OLDEST_CARRIED_S = 60


def _shifted_episode(episode: Episode, by_s: float) -> Episode:
    end_s = None if episode.end_s is None else episode.end_s + by_s
    return replace(episode, start_s=episode.start_s + by_s, end_s=end_s)


def _slewed(error_s: float) -> float:
    return min(max(error_s, -_MOST_SLEW_S), _MOST_SLEW_S)


class Timeline:
    def __init__(self) -> None:
        self.time_s = 0
        """Of the last reading."""
        self.due_s = 0.0
        """When that fell due, on the host's clock."""
        self._offset_s = 0  # from the stream's axis to this one
        # From the stream's readings for seconds that had been reported before their samples came:
        self._late_beats: list[Beat] = []
        self._ended: list[Episode] = []
        self._in_progress: Episode | None = None
        self._last_labelled_s = 0.0

    def start_stream(self, origin_s: float) -> None:
        """`origin_s` is the host's time at the stream's time 0."""
        self._offset_s = self.time_s + min(round(origin_s - self.due_s), 0)

    def drop_stream(self) -> None:
        """A stream that is dropped cannot end its episode, so this ends it in the next reading."""
        if episode := self._in_progress:
            end_s = max(self._last_labelled_s, episode.start_s)
            self._ended.append(replace(episode, end_s=end_s, ended_by=Ending.SIGNAL_LOSS))
        self._in_progress, self._late_beats = None, []

    @property
    def next_due_s(self) -> float:
        """With no stream, readings drift back to the host's own whole seconds."""
        return self.due_s + 1 + _slewed(self.time_s - self.due_s)

    def from_host(self, status: Status) -> Reading:
        """The next second, with no samples."""
        self.time_s, self.due_s = self.time_s + 1, self.next_due_s
        return Reading(float(self.time_s), status, 0.0, episodes=self._take_episodes())

    def from_stream(self, reading: Reading, due_s: float) -> Reading | None:
        """On this axis. None if its second was reported; its beats then come with a later one."""
        by_s = self._offset_s
        time_s = reading.time_s + by_s
        beats = [
            Beat(b.time_s + by_s, b.interval_ms, b.amplitude, b.premature) for b in reading.beats
        ]
        self._note_episodes(reading, time_s)
        if time_s <= self.time_s:
            self._late_beats += beats
            return None
        if self._late_beats and reading.status is Status.OK:
            oldest_s = max(time_s - _OLDEST_CARRIED_S, 0)
            beats = [beat for beat in self._late_beats if beat.time_s >= oldest_s] + beats
            self._late_beats = []

        error_s = due_s - self.due_s - 1
        if error_s < _FURTHEST_SLEWED_S:
            error_s = _slewed(error_s)
        self.time_s, self.due_s = int(time_s), self.due_s + 1 + error_s
        return replace(
            reading,
            time_s=time_s,
            beat_times_s=tuple([beat.time_s for beat in beats]),
            beats=tuple(beats),
            episodes=self._take_episodes(),
        )

    def _note_episodes(self, reading: Reading, time_s: float) -> None:
        self._in_progress = None
        for own in reading.episodes:
            episode = _shifted_episode(own, self._offset_s)
            if episode.end_s is not None:
                self._ended.append(episode)
                continue
            self._in_progress = episode
            if reading.rhythm in (episode.rhythm, "arrhythmia"):
                self._last_labelled_s = time_s

    def _take_episodes(self) -> tuple[Episode, ...]:
        ended, self._ended = self._ended, []
        return (*ended, self._in_progress) if self._in_progress else tuple(ended)
