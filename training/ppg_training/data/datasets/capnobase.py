"""CapnoBase: anaesthetised children and adults with annotated beats (Karlen et al., 2013)."""

from pathlib import Path

import h5py
import numpy as np

from ppg_signals.arrays import Floats
from ppg_training.data.datasets.recording import Recording
from ppg_training.data.references import Events


def read(path: Path) -> list[Recording]:
    with h5py.File(f"{path}.mat") as file:
        rate_hz = float(file["param/samplingrate/pleth"][0, 0])

        def times_s(label: str) -> Floats:
            return np.asarray((np.ravel(file[f"labels/{label}/x"]) - 1.0) / rate_hz)

        beats = Events.annotated(times_s("ecg/peak"))
        for start_s, end_s in times_s("ecg/artif").reshape(-1, 2):
            beats.trusted[(beats.times_s[1:] >= start_s) & (beats.times_s[:-1] <= end_s)] = False
        return [
            Recording(
                path.name,
                np.ravel(file["signal/pleth/y"]).astype(float),
                rate_hz,
                ecg=np.ravel(file["signal/ecg/y"]).astype(float),
                heartbeats=beats,
                pulse_peaks_s=times_s("pleth/peak"),
                breaths=Events.annotated(times_s("co2/startinsp")),
                age_years=float(np.ravel(file["meta/subject/age"])[0]),
            )
        ]
