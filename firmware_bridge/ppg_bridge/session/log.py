"""What is logged says how a link fares, and never anything of the person: no value, no subject."""

import logging
from typing import Any

_LOGGER = logging.getLogger("ppg_bridge")
_LOGGER.addHandler(logging.NullHandler())


class SensorLog(logging.LoggerAdapter[logging.Logger]):
    """Puts the sensor's id before each message, and on its record as `sensor_id`."""

    def __init__(self, sensor_id: str) -> None:
        super().__init__(_LOGGER, {"sensor_id": sensor_id})
        self._prefix = repr(sensor_id)

    def log(self, level: int, msg: object, *args: object, **kwargs: Any) -> None:
        super().log(level, f"%s: {msg}", self._prefix, *args, **kwargs)
