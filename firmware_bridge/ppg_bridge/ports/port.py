"""An open serial port or pyserial URL, whose errors say what to do."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from ppg_bridge.decoders.protocol import LineSettings
from ppg_bridge.errors import SensorError
from ppg_bridge.ports.clock import Clock

_READ_BYTES = 1 << 16
_BUSY = "is busy: close the serial monitor, ModemManager or whatever else has it open"
_ADVICE = {
    errno.ENOENT: "does not exist: `ppg live` with no port lists those that do",
    errno.EACCES: "is forbidden: run `sudo usermod -aG dialout $USER`, then log in again",
    errno.EBUSY: _BUSY,
    errno.EAGAIN: _BUSY,
    errno.EMFILE: "cannot be opened, as too many files are: raise `ulimit -n`",
}


@contextmanager
def _explained(name: str, failure: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # pyserial lets through OSError, ValueError and termios.error
        advice = _ADVICE.get(getattr(error, "errno", None) or 0, f"{failure} ({error})")
        raise SensorError(f"{name} {advice}") from error


class Port:
    def __init__(self, name: str, line: LineSettings, clock: Clock) -> None:
        self._name, self._line, self._clock = name, line, clock
        with _explained(name, "cannot be opened"):
            self._serial = serial.serial_for_url(name, line.baud, timeout=0.5, exclusive=True)
        self._descriptor: int | None = None
        if os.name == "posix":
            with suppress(OSError):  # some URLs have no descriptor
                self._descriptor = self._serial.fileno()
        if self._descriptor is not None:
            self._drop_cancel_pipes()
        self._set_parity()

    def _drop_cancel_pipes(self) -> None:
        """pyserial keeps four descriptors a port for calls that are never made here. With 200
        ports they would pass the usual limit of 1,024, and break select() for the whole program."""
        for name in [name for name in vars(self._serial) if name.startswith("pipe_abort_")]:
            os.close(getattr(self._serial, name))
            setattr(self._serial, name, -1)

    def _set_parity(self) -> None:
        # A pty refuses any parity. That is no failure, since the bytes can be read without it.
        with suppress(Exception):
            self._serial.parity = self._line.parity

    def configure(self, line: LineSettings) -> None:
        """Change the line settings in place. Reopening the port would restart an Arduino."""
        if line != self._line:
            self._line = line
            self._set_parity()
            with _explained(self._name, "was lost"):
                with suppress(ValueError):  # an adapter that cannot do this baud rate
                    self._serial.baudrate = line.baud
                if "://" not in self._name:
                    self._serial.reset_input_buffer()

    def read(self, timeout_s: float) -> bytes:
        """Whatever has come. If nothing has, it waits up to `timeout_s` for the first bytes."""
        with _explained(self._name, "was lost"):
            if self._descriptor is None:
                return bytes(self._serial.read(1) + self._serial.read(self._serial.in_waiting))
            if not self._clock.wait_for(self._descriptor, timeout_s):
                return b""
            if data := os.read(self._descriptor, _READ_BYTES):
                return data
            raise EOFError("it was closed or unplugged")

    def write(self, data: bytes) -> None:
        """Never waits, and a failure is left for `read` to find."""
        if not data:
            return
        with suppress(OSError):
            if self._descriptor is not None:
                os.write(self._descriptor, data)
            else:
                self._serial.write(data)

    def close(self) -> None:
        with suppress(OSError):
            self._serial.close()
