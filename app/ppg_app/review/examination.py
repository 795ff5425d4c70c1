"""A recording analysed a minute at a time, for the archive."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppg_app.review.records import StoredEpisode
from ppg_bridge.recording import Replay, is_recording
from ppg_sdk import Ending, Episode, Reading, Stream, bundle, find_pulse
from ppg_sdk.errors import needs_extra
from ppg_signals.arrays import Floats
from ppg_signals.files import RecordingError, Source, open_recording

PIECE_S = 60
LONGEST_DAYS = 15

_ENOUGH_TO_FORESEE_S = 6 * 3600


class Piece(NamedTuple):
    first_sample: int
    samples: Floats
    sign: int
    readings: list[Reading]
    share_read: float


def _minutes(source: Source) -> Iterator[tuple[Floats, float]]:
    size, waiting = round(PIECE_S * source.rate_hz), np.empty(0)
    for samples, share_read in source.pieces():
        waiting = np.r_[waiting, samples]
        while len(waiting) > size:
            yield waiting[:size], share_read
            waiting = waiting[size:]
    yield waiting, 1.0


def _of_samples(source: Source, stream: Stream) -> Iterator[Piece]:
    done, sign = 0, 1
    for samples, share_read in _minutes(source):
        readings = stream.push(samples)
        sign = {"upright": 1, "inverted": -1, None: sign}[stream.polarity]
        yield Piece(done, samples, sign, readings, share_read)
        done += len(samples)


def _of_replay(replay: Replay) -> Iterator[Piece]:
    """A sensor's rate can change on the way, so what is kept is the stream's filtered pulse."""
    updates, rate_hz, done = iter(replay), Stream.WAVEFORM_RATE_HZ, 0
    while minute := list(islice(updates, PIECE_S)):
        seconds = [np.r_[np.full(rate_hz, np.nan), each.waveform][-rate_hz:] for each in minute]
        readings = [each.reading for each in minute]
        yield Piece(done, np.concatenate(seconds), 1, readings, replay.share_read)
        done += len(minute) * rate_hz


class Examination:
    """Its totals and episodes are whole once `pieces` has run out."""

    def __init__(self, name: str, source: Source | Replay, model: Path | None = None) -> None:
        self.name, self.duration_s = name, 0
        self.rhythms_s: Counter[str] = Counter()
        loaded = bundle.load(model)
        self.bundle_id, self._classes = loaded.id, loaded.manifest.classes
        if isinstance(source, Replay):
            self.origin, self.rate_hz = "live", float(Stream.WAVEFORM_RATE_HZ)
            self._pieces = _of_replay(source)
        else:
            self.origin = "simulated" if source.rate_origin == "simulated" else "file"
            self.rate_hz = source.rate_hz
            self._pieces = _of_samples(source, Stream(source.rate_hz, model=model))
        self._episodes: dict[float, Episode] = {}
        self._chances: dict[float, list[float]] = defaultdict(list)
        self._seen_s = 0.0

    def pieces(self) -> Iterator[Piece]:
        known_s, longest_s = 0.0, LONGEST_DAYS * 86_400
        for piece in self._pieces:
            for reading in piece.readings:
                self._note(reading)
            known_s += np.isfinite(piece.samples).sum() / self.rate_hz
            foreseen = (
                known_s > _ENOUGH_TO_FORESEE_S and known_s > 1.5 * longest_s * piece.share_read
            )
            if self.duration_s > longest_s or foreseen:
                raise RecordingError(f"it is longer than {LONGEST_DAYS} days: split it")
            yield piece
        if not self.duration_s:
            raise RecordingError("it holds less than one second of samples")

    def _note(self, reading: Reading) -> None:
        self.duration_s += 1
        self._episodes |= {episode.start_s: episode for episode in reading.episodes}
        if not (label := reading.rhythm) or not (chances := reading.rhythm_probabilities):
            return
        self.rhythms_s[label] += 1
        if reading.episodes and (episode := reading.episodes[-1]).end_s is None:
            names = [each.name for each in self._classes if each.label == label]
            self._chances[episode.start_s].append(min(sum(chances[n] for n in names), 1))
            self._seen_s = reading.time_s

    def episodes(self) -> Iterator[StoredEpisode]:
        for number, (start_s, episode) in enumerate(self._episodes.items(), 1):
            end = episode.end_s or self._seen_s, (episode.ended_by or Ending.FLUSH).value
            confidence = float(np.mean(self._chances[start_s]))
            yield StoredEpisode(number, episode.rhythm, start_s, *end, confidence)


def examine(
    file: Path, column: str | None = None, rate_hz: float | None = None, model: Path | None = None
) -> Examination:
    """Any file that `ppg analyze` reads."""
    if is_recording(file):
        given = {"column": column, "rate_hz": rate_hz, "model": model}
        replay = Replay(file, **{name: value for name, value in given.items() if value})
        return Examination(file.name, replay, model)
    with needs_extra("files", f"reading {file.name}"):
        source = open_recording(file, column=column, rate_hz=rate_hz, find_pulse=find_pulse)
    return Examination(file.name, source, model)
