"""What a live sensor gives each second."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ppg_bridge.errors import SensorError
from ppg_bridge.session.link import Link
from ppg_sdk import Alarm, Reading


@dataclass(frozen=True)
class Update:
    sensor_id: str
    utc: datetime
    """When the reading's last sample was taken, by the host's clock as it now stands."""
    reading: Reading
    device_spo2_percent: float | None = None
    device_pulse_rate_bpm: float | None = None
    """This and the SpO2 are the device's own numbers, passed on unchecked."""
    link: Link | None = None
    """The protocol, rate and field in use, once they are known."""
    problem: SensorError | None = field(default=None, compare=False)
    """Why there are no samples, where that is known. The port is tried again regardless."""
    polarity: Literal["upright", "inverted"] | None = None
    waveform: NDArray[np.float32] = field(
        default_factory=lambda: np.empty(0, np.float32), compare=False, repr=False
    )
    """The stream's filtered pulse, for a display."""
    alarms: tuple[Alarm, ...] = ()
    """Those that have just ended, then those in progress."""

    def to_dict(self) -> dict[str, Any]:
        """The reading's own fields, with the sensor's around them."""
        return {
            "sensor_id": self.sensor_id,
            "utc": self.utc.isoformat(timespec="milliseconds"),
            **self.reading.to_dict(),
            "device_spo2_percent": self.device_spo2_percent,
            "device_pulse_rate_bpm": self.device_pulse_rate_bpm,
            "alarms": [alarm.to_dict() for alarm in self.alarms],
        }
