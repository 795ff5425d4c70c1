"""VitalDB: operations with an arterial line (Lee et al., 2022), as published or as WFDB."""

from pathlib import Path

import numpy as np
import vitaldb

from ppg_signals.arrays import Floats
from ppg_training.data.datasets import tables
from ppg_training.data.datasets.recording import Recording
from ppg_training.data.datasets.wfdb_record import WfdbRecord
from ppg_training.data.references import Arterial
from ppg_training.data.screening import breaths_from_pressure, heartbeats_from_pressure

_TRACKS = ["SNUADC/PLETH", "SNUADC/ART"]
_RATE_HZ = 50.0  # a tenth of the published rate


def channels(path: Path) -> tuple[Floats, Floats, float]:
    """The PPG, the arterial pressure and their rate."""
    if (published := path.with_suffix(".vital")).exists():
        tracks = vitaldb.VitalFile(str(published), _TRACKS).to_numpy(_TRACKS, 1 / _RATE_HZ)
        ppg, pressure_mmhg = np.ascontiguousarray(tracks.T, float)
        return ppg, pressure_mmhg, _RATE_HZ
    record = WfdbRecord(path)
    return record.require("PLETH"), record.require("ART"), record.rate_hz


def cases(folder: Path) -> dict[str, dict[str, str]]:
    """The rows of `cases.csv` by case, if that file is there."""
    file = folder / "cases.csv"
    found = tables.rows(file, "caseid", "age", "sex", "bmi") if file.is_file() else ()
    return {row["caseid"]: row for _, row in found}


def age_and_sex(path: Path) -> tuple[float, str]:
    case = cases(path.parent).get(path.name, {})
    return float(case.get("age", "").replace(">89", "90") or "nan"), case.get("sex", "")


def read(path: Path) -> list[Recording]:
    ppg, pressure_mmhg, rate_hz = channels(path)
    age_years, sex = age_and_sex(path)
    return [
        Recording(
            path.name,
            ppg,
            rate_hz,
            heartbeats=heartbeats_from_pressure(pressure_mmhg, rate_hz),
            breaths=breaths_from_pressure(pressure_mmhg, rate_hz),
            arterial=Arterial.from_waveform(pressure_mmhg, rate_hz),
            age_years=age_years,
            sex=sex,
        )
    ]
