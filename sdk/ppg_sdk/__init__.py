"""Beats, heart rate, breathing, rhythm and blood pressure from a stream of PPG samples."""

from ppg_sdk.alarms import Alarm, AlarmKind, Alarms, Priority
from ppg_sdk.errors import (
    BundleError,
    CalibrationError,
    MissingDependencyError,
    PpgError,
    SampleError,
    SettingError,
)
from ppg_sdk.frontend import VERSION as __version__
from ppg_sdk.reading import Beat, BloodPressure, Ending, Episode, Reading, Status
from ppg_sdk.stream import Stream, analyze, find_pulse

__all__ = [
    "Alarm",
    "AlarmKind",
    "Alarms",
    "Beat",
    "BloodPressure",
    "BundleError",
    "CalibrationError",
    "Ending",
    "Episode",
    "MissingDependencyError",
    "PpgError",
    "Priority",
    "Reading",
    "SampleError",
    "SettingError",
    "Status",
    "Stream",
    "__version__",
    "analyze",
    "find_pulse",
]
