"""Mistakes that a user of the training side can put right."""

from ppg_sdk import PpgError


class DataError(PpgError):
    """A recording, a config or a checkpoint is missing or not what was expected."""
