"""VitalDB: operations with an arterial line (Lee et al., 2022), stored as WFDB."""

from pathlib import Path

from ppg_training.datasets.recording import Recording
from ppg_training.datasets.wfdb_record import WfdbRecord
from ppg_training.references import Arterial
from ppg_training.screening import breaths_from_pressure, heartbeats_from_pressure


def read(path: Path) -> list[Recording]:
    record = WfdbRecord(path)
    pressure_mmhg = record.require("ART")
    return [
        Recording(
            path.name,
            record.require("PLETH"),
            record.rate_hz,
            heartbeats=heartbeats_from_pressure(pressure_mmhg, record.rate_hz),
            breaths=breaths_from_pressure(pressure_mmhg, record.rate_hz),
            arterial=Arterial.from_waveform(pressure_mmhg, record.rate_hz),
        )
    ]
