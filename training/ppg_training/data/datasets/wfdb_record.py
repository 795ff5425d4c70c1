"""Channels and annotations of a WFDB record, found by name."""

from pathlib import Path

import numpy as np
import wfdb

from ppg_signals.arrays import Floats
from ppg_training.errors import DataError

ECG_LEADS = ("ECG", "II", "I", "III", "aVF", "V")


class WfdbRecord:
    def __init__(self, path: Path) -> None:
        record = wfdb.rdrecord(str(path))
        self.path = path
        self.comments = " ".join(record.comments or ())
        self.rate_hz = float(record.fs)
        self._channels: dict[str, Floats] = {
            name.split(",")[0].strip().lower(): np.ascontiguousarray(samples)
            for name, samples in zip(record.sig_name, record.p_signal.T, strict=True)
        }

    def find(self, *names: str) -> Floats | None:
        """The first of these channels that the record has."""
        return next((self._channels[n.lower()] for n in names if n.lower() in self._channels), None)

    def require(self, *names: str) -> Floats:
        if (samples := self.find(*names)) is None:
            raise DataError(f"{self.path} has no channel named {' or '.join(names)}")
        return samples

    def annotation_times_s(self, extension: str, note: str = "") -> Floats:
        annotation = wfdb.rdann(str(self.path), extension)
        chosen = [text.startswith(note) for text in annotation.aux_note]
        return np.asarray(annotation.sample[chosen] / self.rate_hz)
