"""A recording analysed a minute at a time, for the archive."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ppg_analysis.findings import Findings
from ppg_analysis.steps import Options, Step, sample_rate_hz, started, steps_of
from ppg_app.archive.records import StoredEpisode
from ppg_bridge.recordings import Replay
from ppg_sdk import Ending, Episode, Reading, bundle
from ppg_signals.arrays import Floats
from ppg_signals.files import RecordingError, Source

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


def _joined(steps: list[Step], sign: int, readings: list[Reading]) -> Piece:
    samples = np.concatenate([step.samples for step in steps])
    return Piece(steps[0].first_sample, samples, sign, readings, steps[-1].share_read)


class Analysis:
    """Its totals, findings and episodes are complete only once `pieces` has run out."""

    def __init__(
        self, name: str, recording: Source | Replay, options: Options | None = None
    ) -> None:
        self.name, self._recording, self._options = name, recording, options or Options()
        self.findings = Findings()
        self.rhythms_s: Counter[str] = Counter()
        loaded = bundle.load(self._options.model)
        self.bundle_id, self._classes = loaded.id, loaded.manifest.classes
        self.rate_hz, self.origin = float(sample_rate_hz(recording)), "live"
        if isinstance(recording, Source):
            self.origin = "simulated" if recording.rate_origin == "simulated" else "file"
        self._episodes: dict[float, Episode] = {}
        self._probabilities: dict[float, list[float]] = defaultdict(list)
        self._last_labelled_s = 0.0
        self._polarities: Counter[str] = Counter()
        self._started: str | None = None

    @property
    def duration_s(self) -> int:
        return self.findings.seconds

    def settings(self) -> dict[str, Any]:
        """How the recording was read."""
        found: dict[str, Any] = {"started": self._started}
        found["polarity"] = max(self._polarities, key=self._polarities.__getitem__, default=None)
        if isinstance(source := self._recording, Source):
            axes = source.acceleration.axes if source.acceleration else ()
            found |= {"column": source.column, "rate_origin": source.rate_origin}
            found |= {"acceleration": [axis.column for axis in axes], "cuffs": self._options.cuffs}
            found["notes"] = list(filter(None, [*source.notes, source.unused_acceleration]))
        return found

    def _minutes(self) -> Iterator[Piece]:
        """A long gap has no samples, so it ends a piece."""
        steps: list[Step] = []
        readings: list[Reading] = []
        sign = 1
        for step in steps_of(self._recording, self._options):
            if steps and (
                step.first_sample + len(step.samples) - steps[0].first_sample
                > (PIECE_S + 0.5) * self.rate_hz
                or step.first_sample != steps[-1].first_sample + len(steps[-1].samples)
            ):
                yield _joined(steps, sign, readings)
                steps, readings = [], []
            steps.append(step)
            readings += self._take(step)
            if polarity := step.origin.polarity:
                self._polarities[polarity] += 1
                sign = -1 if polarity == "inverted" and self.origin != "live" else 1
        if steps:
            yield _joined(steps, sign, readings)

    def _take(self, step: Step) -> list[Reading]:
        """Returns the readings of new seconds."""
        if self._started is None and (moment := started(self._recording, step)):
            self._started = moment.isoformat()
        readings = []
        for reading, alarms in zip(step.readings, step.alarms, strict=True):
            self._episodes |= {episode.start_s: episode for episode in reading.episodes}
            if self.findings.add(reading, alarms):
                self._note(reading)
                readings.append(reading)
        return readings

    def pieces(self) -> Iterator[Piece]:
        signal_s, longest_s = 0.0, LONGEST_DAYS * 86_400
        for piece in self._minutes():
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
