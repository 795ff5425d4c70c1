"""MARSH: volunteers breathing at set rates (Pirhonen and Vehkaoja, 2020), stored as WFDB."""

from pathlib import Path

from ppg_training.data.datasets.recording import Recording
from ppg_training.data.datasets.wfdb_record import WfdbRecord
from ppg_training.data.references import Events


def read(path: Path) -> list[Recording]:
    record = WfdbRecord(path)
    breaths = Events.annotated(record.annotation_times_s("breath"))
    return [Recording(path.name, record.require("PLETH"), record.rate_hz, breaths=breaths)]
