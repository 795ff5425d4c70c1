"""A recording analysed a minute at a time, for the archive."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppg_app.archive.records import StoredEpisode
from ppg_bridge.recordings import Replay, is_recording
from ppg_sdk import Ending, Episode, Reading, Stream, bundle, find_pulse
from ppg_sdk.errors import needs_extra
from ppg_signals.arrays import Floats
from ppg_signals.files import RecordingError, Source, open_recording, pieces_with_acceleration

PIECE_S = 60
LONGEST_DAYS = 15

# After this much signal, the share of the file that has been read predicts the whole length. A file
# that is well over the limit is then refused at once, and not after 15 days of it are analysed.
_PREDICT_AFTER_S = 6 * 3600
_PREDICTION_MARGIN = 1.5


class Piece(NamedTuple):
    first_sample: int
    samples: Floats
    sign: int
    """1 or -1, whichever turns the samples upright."""
    readings: list[Reading]
    share_read: float


def _minutes(source: Source) -> Iterator[tuple[Floats, float]]:
    """Each row holds a sample, and then its acceleration if the source has any."""
    size, waiting = round(PIECE_S * source.rate_hz), np.empty((0, 4 if source.acceleration else 1))
    for samples, acceleration_g, share_read in pieces_with_acceleration(source):
        rows = np.c_[samples] if acceleration_g is None else np.c_[samples, acceleration_g]
        waiting = np.r_[waiting, rows]
        while len(waiting) > size:
            yield waiting[:size], share_read
            waiting = waiting[size:]
    yield waiting, 1.0


def _of_samples(source: Source, stream: Stream) -> Iterator[Piece]:
    done, sign = 0, 1
    for rows, share_read in _minutes(source):
        samples = rows[:, 0]
        readings = stream.push(samples, acceleration_g=rows[:, 1:] if source.acceleration else None)
        if stream.polarity:
            sign = -1 if stream.polarity == "inverted" else 1
        yield Piece(done, samples, sign, readings, share_read)
        done += len(samples)


def _of_replay(replay: Replay) -> Iterator[Piece]:
    """A sensor's rate can change on the way, so what is kept is the stream's filtered pulse."""
    updates, rate_hz, done = iter(replay), Stream.WAVEFORM_RATE_HZ, 0
    while minute := list(islice(updates, PIECE_S)):
        # Each update adds the last second of its waveform, or NaN where it has none.
        seconds = [np.r_[np.full(rate_hz, np.nan), each.waveform][-rate_hz:] for each in minute]
        readings = [each.reading for each in minute]
        yield Piece(done, np.concatenate(seconds), 1, readings, replay.share_read)
        done += len(minute) * rate_hz


class Analysis:
    """Its totals and episodes are complete only once `pieces` has run out."""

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
        self._probabilities: dict[float, list[float]] = defaultdict(list)
        self._last_labelled_s = 0.0

    def pieces(self) -> Iterator[Piece]:
        signal_s, longest_s = 0.0, LONGEST_DAYS * 86_400
        for piece in self._pieces:
            for reading in piece.readings:
                self._note(reading)
            signal_s += np.isfinite(piece.samples).sum() / self.rate_hz
            surely_too_long = (
                signal_s > _PREDICT_AFTER_S
                and signal_s > _PREDICTION_MARGIN * longest_s * piece.share_read
            )
            if self.duration_s > longest_s or surely_too_long:
                raise RecordingError(f"it is longer than {LONGEST_DAYS} days: split it")
            yield piece
        if not self.duration_s:
            raise RecordingError("it holds less than one second of samples")

    def _note(self, reading: Reading) -> None:
        self.duration_s += 1
        self._episodes |= {episode.start_s: episode for episode in reading.episodes}
        label, probabilities = reading.rhythm, reading.rhythm_probabilities
        if not label or not probabilities:
            return
        self.rhythms_s[label] += 1
        if reading.episodes and (episode := reading.episodes[-1]).end_s is None:
            names = [each.name for each in self._classes if each.label == episode.rhythm]
            names = names or [each.name for each in self._classes if each.abnormal]
            if label in (episode.rhythm, "arrhythmia"):
                probability = sum(probabilities[name] for name in names)
                self._probabilities[episode.start_s].append(min(probability, 1))
                self._last_labelled_s = reading.time_s

    def episodes(self) -> Iterator[StoredEpisode]:
        for number, (start_s, episode) in enumerate(self._episodes.items(), 1):
            end_s = episode.end_s or self._last_labelled_s
            ended_by = episode.ended_by or Ending.FLUSH
            confidence = float(np.mean(self._probabilities[start_s]))
            yield StoredEpisode(number, episode.rhythm, start_s, end_s, ended_by.value, confidence)


def analysis_of(
    file: Path, column: str | None = None, rate_hz: float | None = None, model: Path | None = None
) -> Analysis:
    """Takes any file that `ppg analyze` reads."""
    if is_recording(file):
        given = {"column": column, "rate_hz": rate_hz, "model": model}
        replay = Replay(file, **{name: value for name, value in given.items() if value})
        return Analysis(file.name, replay, model)
    with needs_extra("files", f"reading {file.name}"):
        source = open_recording(file, column=column, rate_hz=rate_hz, find_pulse=find_pulse)
    return Analysis(file.name, source, model)
