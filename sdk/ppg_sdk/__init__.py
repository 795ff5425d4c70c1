"""Beats, heart rate, breathing, rhythm and blood pressure from a stream of PPG samples."""

from ppg_sdk.errors import (
    BundleError,
    CalibrationError,
    MissingDependencyError,
    PpgError,
    SampleError,
    SettingError,
)
from ppg_sdk.frontend import VERSION as __version__
from ppg_sdk.reading import BloodPressure, Ending, Episode, Reading, Status
from ppg_sdk.stream import Stream, analyze, find_pulse

__all__ = [
    "BloodPressure",
    "BundleError",
    "CalibrationError",
    "Ending",
    "Episode",
    "MissingDependencyError",
    "PpgError",
    "Reading",
    "SampleError",
    "SettingError",
    "Status",
    "Stream",
    "__version__",
    "analyze",
    "find_pulse",
]
