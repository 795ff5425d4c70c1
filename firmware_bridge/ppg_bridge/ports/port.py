"""A serial port or pyserial URL, whose errors say what to do."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from ppg_bridge.decoders.protocol import LineSettings
from ppg_bridge.errors import SensorError
from ppg_bridge.ports.clock import Clock
from ppg_bridge.ports.identity import Identity
from ppg_bridge.ports.readers import other_readers
from ppg_bridge.ports.transport import LONGEST_WAIT_S, Received

POLLS_DESCRIPTORS = sys.platform == "linux"
"""Elsewhere pyserial does the waiting: Windows has no descriptors, and macOS cannot poll a tty."""

_READ_BYTES = 1 << 16
_READ_S = 0.1  # how long pyserial gathers bytes
_MOST_READS = 16  # a tty gives 4 KB at a time
_FULL_READ_BYTES = 4000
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
    def __init__(self, name: str, clock: Clock) -> None:
        self._given_name = self._name = name
        self._clock = clock
        self._identity: Identity | None = None
        self._descriptor: int | None = None
        self._bytes_were_taken = False

    def open(self, line: LineSettings) -> None:
        self._name = name = self._identity.find() if self._identity else self._given_name
        with _explained(name, "cannot be opened"):
            self._serial = serial.serial_for_url(name, line.baud, timeout=_READ_S, exclusive=True)
        self._identity = self._identity or Identity(name)
        self._line, self._descriptor = line, None
        if POLLS_DESCRIPTORS:
            with suppress(OSError):  # some URLs have no descriptor
                self._descriptor = self._serial.fileno()
        if self._descriptor is not None:
            self._drop_cancel_pipes()
            self._keep_others_out(self._descriptor)
        self._set_parity()

    def _keep_others_out(self, descriptor: int) -> None:
        """pyserial's lock binds only those who ask for it. This binds all but root.

        A pty is left alone, since it would stay shut after this program had been killed.
        """
        import fcntl
        import termios

        if not os.path.realpath(self._name).startswith("/dev/pts/"):
            with suppress(OSError):  # it is a socket
                fcntl.ioctl(descriptor, termios.TIOCEXCL)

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

    def _configure(self, line: LineSettings) -> None:
        """Change the line settings in place. Reopening the port would restart an Arduino."""
        before, self._line = self._line, line
        self._set_parity()
        if line.baud != before.baud:
            with suppress(ValueError):  # an adapter that cannot do this baud rate
                self._serial.baudrate = line.baud
        if "://" not in self._name:
            self._serial.reset_input_buffer()

    def exchange(self, line: LineSettings, outgoing: bytes, gather_s: float) -> Received:
        if line != self._line:
            with _explained(self._name, "was lost"):
                self._configure(line)
        if outgoing:
            self._write(outgoing)
        try:
            if self._descriptor is None:  # `in_waiting` is no guide: on a socket it is 0 or 1
                return Received(bytes(self._serial.read(_READ_BYTES)), self._clock.now_s())
            if gather_s:
                self._clock.sleep(gather_s)
            if data := self._read(self._descriptor, 0):
                return Received(data, self._clock.now_s(), was_waiting=True)
            if gather_s:
                data = self._read(self._descriptor, LONGEST_WAIT_S)
        except Exception:
            with _explained(self._name, "was lost"):
                raise
        return Received(data, self._clock.now_s())

    def _read(self, descriptor: int, timeout_s: float) -> bytes:
        data = b""
        for _ in range(_MOST_READS):
            if not self._clock.wait_for(descriptor, timeout_s):
                break
            try:
                more = os.read(descriptor, _READ_BYTES)
            except BlockingIOError:
                more = None
            if not more:
                if more is not None and self._clock.wait_for(descriptor, 0):
                    return data or self._read_at_end(descriptor)
                self._bytes_were_taken = True  # between the wait and the read
                break
            data, timeout_s = data + more, 0
            if len(more) < _FULL_READ_BYTES:
                break
        return data

    def _read_at_end(self, descriptor: int) -> bytes:
        """What is still readable after an empty read has ended, or has just got more."""
        if data := os.read(descriptor, _READ_BYTES):
            return data
        raise EOFError("it was closed or unplugged")

    def trouble(self) -> str | None:
        taken, self._bytes_were_taken = self._bytes_were_taken, False
        if self._descriptor is None or "://" in self._name:
            return None
        if others := other_readers(self._name):
            return f"{self._name} is busy: close {others[0]}, which takes its bytes too"
        return f"{self._name} {_BUSY}" if taken else None

    def _write(self, data: bytes) -> None:
        """Never waits, and a failure is left for the next read to find."""
        with suppress(OSError):
            if self._descriptor is not None:
                os.write(self._descriptor, data)
            else:
                self._serial.write(data)

    def close(self, farewell: bytes = b"") -> None:
        if farewell:
            self._write(farewell)
        with suppress(OSError):
            self._serial.close()
