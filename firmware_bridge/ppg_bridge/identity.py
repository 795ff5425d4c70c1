"""Finding the same device again. Port numbers change, and another person's may take the old one."""

import os
import re
from typing import NamedTuple

from serial.tools import list_ports

from ppg_bridge.errors import SensorError

_REUSED_NAME = re.compile(r"/dev/(pts/|ttys|ttyUSB|ttyACM)\d+")


class UsbDevice(NamedTuple):
    path: str
    product: tuple[int, int | None]
    serial_number: str | None
    location: str | None


def usb_devices() -> list[UsbDevice]:
    return [
        UsbDevice(port.device, (port.vid, port.pid), port.serial_number, port.location)
        for port in list_ports.comports()
        if port.vid is not None
    ]


def _is_own(serial_number: str | None) -> bool:
    """Cheap adapters all say 0001, 0123456789 or the like."""
    digits = (serial_number or "").upper().lstrip("0")
    return len(digits) >= 5 and len(set(digits)) > 2 and digits not in "123456789ABCDEF"


class Identity:
    """Of the device that is on `port` now."""

    def __init__(self, port: str) -> None:
        self._port = port
        present = (
            [] if "://" in port or os.path.realpath(port).startswith("/dev/pts/") else usb_devices()
        )
        self._device = next((d for d in present if d.path in (port, os.path.realpath(port))), None)
        numbers = [device.serial_number for device in present]
        number = self._device and self._device.serial_number
        self._by_number = _is_own(number) and numbers.count(number) == 1

    def find(self) -> str:
        """The port that the device is on now. Raises SensorError if it is on none."""
        if (known := self._device) is None:
            if _REUSED_NAME.fullmatch(self._port):
                raise SensorError(
                    f"{self._port} has gone, and whatever takes its name may be "
                    "another sensor: start again"
                )
            return self._port
        same = [d for d in usb_devices() if d[1:3] == known[1:3]]  # product and serial number
        if not self._by_number or len(same) > 1:
            same = [
                device for device in same if known.location and device.location == known.location
            ]
        if len(same) != 1:
            where = "" if self._by_number else ", into the same socket"
            raise SensorError(
                f"the sensor that was on {self._port} is unplugged: plug it back in{where}"
            )
        return same[0].path
