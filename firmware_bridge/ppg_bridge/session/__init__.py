"""From one sensor's bytes to its updates. Nothing here touches a port or a file."""

from ppg_bridge.session.dating import LiveAlarm, LiveEpisode
from ppg_bridge.session.events import Event
from ppg_bridge.session.session import Session
from ppg_bridge.session.settings import Settings
from ppg_bridge.session.update import Update

__all__ = ["Event", "LiveAlarm", "LiveEpisode", "Session", "Settings", "Update"]
