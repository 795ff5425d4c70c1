"""A bedside monitor's record, with references screened from whichever channels it has."""

from pathlib import Path

from ppg_training.data.datasets.recording import Recording
from ppg_training.data.datasets.wfdb_record import ECG_LEADS, WfdbRecord
from ppg_training.data.references import Arterial
from ppg_training.data.screening import breaths_from_impedance, heartbeats_from_ecg


def read(path: Path, rhythms: tuple[str, ...] = ()) -> list[Recording]:
    record = WfdbRecord(path)
    rate_hz = record.rate_hz
    ecg = record.require(*ECG_LEADS)
    heartbeats = heartbeats_from_ecg(ecg, rate_hz)
    resp, pressure = record.find("RESP"), record.find("ABP")
    return [
        Recording(
            path.name,
            record.require("PLETH", "PPG"),
            rate_hz,
            rhythms=rhythms,
            ecg=ecg,
            heartbeats=heartbeats,
            breaths=None if resp is None else breaths_from_impedance(resp, rate_hz, heartbeats),
            arterial=None if pressure is None else Arterial.from_waveform(pressure, rate_hz),
        )
    ]
