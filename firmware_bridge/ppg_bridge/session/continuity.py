"""A session may run several streams in turn. This makes their readings follow on as one."""

from dataclasses import replace

from ppg_sdk import Ending, Episode, Reading


def _shifted_episode(episode: Episode, by_s: float) -> Episode:
    end_s = None if episode.end_s is None else episode.end_s + by_s
    return replace(episode, start_s=episode.start_s + by_s, end_s=end_s)


def shifted(reading: Reading, by_s: float) -> Reading:
    """Moves all its times from a stream's axis to the session's."""
    return replace(
        reading,
        time_s=reading.time_s + by_s,
        beat_times_s=tuple(time_s + by_s for time_s in reading.beat_times_s),
        beats=tuple(replace(beat, time_s=beat.time_s + by_s) for beat in reading.beats),
        episodes=tuple(_shifted_episode(episode, by_s) for episode in reading.episodes),
    )


class EpisodeCloser:
    """A stream that is dropped cannot end its episode, so this ends it in the next reading."""

    def __init__(self) -> None:
        self._if_dropped: Episode | None = None  # the episode in progress, as it would then end

    def follow(self, reading: Reading) -> Reading:
        earlier, episodes = self._if_dropped, reading.episodes
        if not episodes or episodes[-1].end_s is not None:
            self._if_dropped = None
        elif reading.rhythm in (episodes[-1].rhythm, "arrhythmia"):
            self._if_dropped = replace(
                episodes[-1], end_s=reading.time_s, ended_by=Ending.SIGNAL_LOSS
            )
        if earlier is None or any(each.start_s == earlier.start_s for each in episodes):
            return reading
        return replace(reading, episodes=(earlier, *episodes))
