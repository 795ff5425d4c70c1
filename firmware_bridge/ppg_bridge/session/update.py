"""What a live sensor gives each second."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ppg_bridge.errors import SensorError
from ppg_bridge.session.dating import LiveAlarm, iso
from ppg_bridge.session.link import Link
from ppg_sdk import Reading


@dataclass(frozen=True)
class Update:
    sensor_id: str
    utc: datetime
    """When the reading's last sample was taken, by the host's clock as it now stands."""
    reading: Reading
    """Its episodes are `LiveEpisode`s."""
    device_spo2_percent: float | None = None
    device_pulse_rate_bpm: float | None = None
    """This and the SpO2 are the device's own numbers, passed on unchecked."""
    link: Link | None = None
    """The protocol, rate and field in use, once they are known."""
    problem: SensorError | None = field(default=None, compare=False)
    """Why values are missing, where the link is the cause. The port is tried again regardless."""
    polarity: Literal["upright", "inverted"] | None = None
    waveform: NDArray[np.float32] = field(
        default_factory=lambda: np.empty(0, np.float32), compare=False, repr=False
    )
    """The stream's filtered pulse, for a display."""
    alarms: tuple[LiveAlarm, ...] = ()
    """Those that have just ended, then those in progress."""
    subject_id: str | None = None
    """Whom the caller said that the sensor was on."""

    def to_dict(self) -> dict[str, Any]:
        """The reading's own fields, with the sensor's around them."""
        return {
            "sensor_id": self.sensor_id,
            "utc": iso(self.utc),
            **self.reading.to_dict(),
            "device_spo2_percent": self.device_spo2_percent,
            "device_pulse_rate_bpm": self.device_pulse_rate_bpm,
            "alarms": [alarm.to_dict() for alarm in self.alarms],
            "problem": None if self.problem is None else str(self.problem),
            "subject_id": self.subject_id,
        }
