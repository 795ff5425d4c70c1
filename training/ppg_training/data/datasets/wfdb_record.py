"""Channels and annotations of a WFDB record, found by name."""

from pathlib import Path

import numpy as np
import wfdb

from ppg_signals.arrays import Floats
from ppg_training.errors import DataError

ECG_LEADS = ("ECG", "II", "I", "III", "aVF", "V")


class WfdbRecord:
    def __init__(self, path: Path) -> None:
        record = wfdb.read_record(path, layout="uniform")
        header = record.metadata
        self.path = path
        self.comments = " ".join(header.comments)
        self.rate_hz = float(header.fs)
        self._channels: dict[str, Floats] = {
            channel.name.split(",")[0].strip().lower(): np.array(samples)
            for channel, samples in zip(header.signals, record.signals.values.T, strict=True)
        }

    def find(self, *names: str) -> Floats | None:
        """The first of these channels that the record has."""
        return next((self._channels[n.lower()] for n in names if n.lower() in self._channels), None)

    def require(self, *names: str) -> Floats:
        if (samples := self.find(*names)) is None:
            raise DataError(f"{self.path} has no channel named {' or '.join(names)}")
        return samples

    def annotation_times_s(self, extension: str, note: str = "") -> Floats:
        annotation = wfdb.read_annotations(self.path, annotator=extension)
        chosen = [text.startswith(note) for text in annotation.aux_note]
        return np.asarray(annotation.sample[chosen] / self.rate_hz)
