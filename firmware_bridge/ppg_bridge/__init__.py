"""Live sensors: serial ports, Bluetooth or your own packets in, a reading each second out."""

from ppg_bridge.errors import SensorError
from ppg_bridge.recordings import RecorderError, Replay
from ppg_bridge.sensors import Sensors
from ppg_bridge.session import LiveAlarm, LiveEpisode, Update

__all__ = [
    "LiveAlarm",
    "LiveEpisode",
    "RecorderError",
    "Replay",
    "SensorError",
    "Sensors",
    "Update",
]
