"""Finds the same device again after it was unplugged.

It may come back on another port, and another person's sensor may have taken its old one.
"""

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


def _looks_unique(serial_number: str | None) -> bool:
    """Cheap adapters all say 0001, 0123456789 or the like."""
    digits = (serial_number or "").upper().lstrip("0")
    return len(digits) >= 5 and len(set(digits)) > 2 and digits not in "123456789ABCDEF"


class Identity:
    """What tells the device that is on `port` now from any other."""

    def __init__(self, port: str) -> None:
        self._port = port
        real_path = os.path.realpath(port)
        may_be_usb = "://" not in port and not real_path.startswith("/dev/pts/")
        present = usb_devices() if may_be_usb else []
        self._device = next((each for each in present if each.path in (port, real_path)), None)
        number = self._device.serial_number if self._device else None
        numbers = [device.serial_number for device in present]
        self._has_own_number = _looks_unique(number) and numbers.count(number) == 1

    def find(self) -> str:
        """The port that the device is on now. Raises SensorError if it is on none."""
        if (known := self._device) is None:
            if _REUSED_NAME.fullmatch(self._port):
                raise SensorError(
                    f"{self._port} has gone, and whatever takes its name may be "
                    "another sensor: start again"
                )
            return self._port
        same = [
            device
            for device in usb_devices()
            if device.product == known.product and device.serial_number == known.serial_number
        ]
        if not self._has_own_number or len(same) > 1:  # only its USB socket tells it apart
            same = [each for each in same if known.location and each.location == known.location]
        if len(same) != 1:
            where = "" if self._has_own_number else ", into the same socket"
            raise SensorError(
                f"the sensor that was on {self._port} is unplugged: plug it back in{where}"
            )
        return same[0].path
