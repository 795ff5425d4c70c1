"""Live sensors: serial ports in, a reading for each every second."""

from ppg_bridge.errors import SensorError
from ppg_bridge.recordings import RecorderError, Replay
from ppg_bridge.sensors import Sensors
from ppg_bridge.session import Update

__all__ = ["RecorderError", "Replay", "SensorError", "Sensors", "Update"]
