"""BIDMC: intensive care patients with annotated breaths (Pimentel et al., 2017)."""

import re
from pathlib import Path

from ppg_training.data.datasets.recording import Recording
from ppg_training.data.datasets.wfdb_record import ECG_LEADS, WfdbRecord
from ppg_training.data.references import Events
from ppg_training.data.screening import heartbeats_from_ecg


def read(path: Path) -> list[Recording]:
    record = WfdbRecord(path)
    ecg = record.require(*ECG_LEADS)
    age, sex = (re.search(form, record.comments) for form in (r"<age>: (\d+)", "<sex>: ([FM])"))
    return [
        Recording(
            path.name,
            record.require("PLETH"),
            record.rate_hz,
            ecg=ecg,
            heartbeats=heartbeats_from_ecg(ecg, record.rate_hz),
            breaths=Events.annotated(record.annotation_times_s("breath", note="ann1")),
            age_years=float(age[1] if age else "nan"),
            sex=sex[1] if sex else "",
        )
    ]
