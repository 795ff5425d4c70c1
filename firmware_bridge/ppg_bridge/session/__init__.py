"""From one sensor's bytes to its updates. Nothing here does I/O, or names a protocol."""

from ppg_bridge.session.events import Event
from ppg_bridge.session.session import Session
from ppg_bridge.session.settings import Settings
from ppg_bridge.session.update import Update

__all__ = ["Event", "Session", "Settings", "Update"]
