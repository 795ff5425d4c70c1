"""The signal that every measure runs on."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ppg_benchmark.probes.costs import RATE_HZ
from ppg_sdk import PpgError, analyze, find_pulse
from ppg_signals.arrays import Floats
from ppg_signals.files import RecordingError, all_channels, open_recording
from ppg_signals.simulator import simulate

SECONDS = 240


class Workload(NamedTuple):
    name: str
    samples: Floats
    acceleration_g: Floats | None = None
    others: tuple["Workload", ...] = ()
    """Each gets a row of its own on the host."""

    @property
    def pulse(self) -> Floats:
        """The samples about 0, with beats of about unit height."""
        return np.asarray((self.samples - np.nanmean(self.samples)) / (3 * np.nanstd(self.samples)))

    def first(self, duration_s: int) -> "Workload":
        return Workload(self.name, self.samples[: duration_s * RATE_HZ])

    def saved(self, folder: Path) -> Path:
        np.save(folder / "signal.npy", self.samples)
        return folder / "signal.npy"

    def others_saved(self, folder: Path) -> Path:
        """By name: the samples in one column, and any acceleration in three more."""
        tables: dict[str, Any] = {}
        for name, samples, acceleration_g, _ in self.others:
            columns = [samples] if acceleration_g is None else [samples, acceleration_g]
            tables[f"Update on {name}"] = np.column_stack(columns)
        np.savez(folder / "others.npz", **tables)
        return folder / "others.npz"


def read(recording: Path | None, column: str | None, rate_hz: float | None) -> Workload:
    """The start of a recording at RATE_HZ, or else a simulated pulse."""
    if recording is None:
        return Workload("simulated", simulate("sinus", SECONDS, RATE_HZ))
    try:
        source = open_recording(recording, column=column, rate_hz=rate_hz, find_pulse=find_pulse)
        samples, rows = np.empty(0), np.empty((0, 3))
        for piece in all_channels(source):
            samples = np.r_[samples, piece.samples]
            no_rows = np.full((len(piece.samples), 3), np.nan)
            rows = np.r_[rows, no_rows if piece.acceleration_g is None else piece.acceleration_g]
            if len(samples) >= SECONDS * source.rate_hz:
                break
        else:
            raise RecordingError(f"it is shorter than the {SECONDS} s that a benchmark takes")
    except RecordingError as error:
        raise PpgError(f"{recording}: {error}") from error
    places = np.arange(SECONDS * RATE_HZ) * source.rate_hz / RATE_HZ
    samples = np.interp(places, np.arange(len(samples)), samples)
    acceleration_g = rows[places.astype(int)] if source.acceleration else None
    if not any(r.heart_rate_bpm for r in analyze(samples, RATE_HZ, acceleration_g=acceleration_g)):
        raise PpgError(f"{recording}: it holds no pulse to measure the cost of")
    return Workload(recording.name, samples, acceleration_g)
