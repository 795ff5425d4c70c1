"""What can go wrong between a sensor and a stream."""

from ppg_sdk import PpgError


class SensorError(PpgError):
    """A port or a sensor cannot be used as it is. The message says what to change."""
