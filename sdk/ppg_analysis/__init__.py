"""Whole recordings as tables: readings, beats, episodes, alarms and heart rate variability."""

from ppg_analysis.processing import process

__all__ = ["process"]
