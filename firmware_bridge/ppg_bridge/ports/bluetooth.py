"""Bluetooth LE, through bleak. All sensors share one event loop, on a thread of its own."""

import asyncio
import threading
from collections.abc import Coroutine
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar

import bleak
from bleak.backends.device import BLEDevice

from ppg_bridge.decoders.protocol import LineSettings
from ppg_bridge.errors import SensorError
from ppg_bridge.ports import gatt
from ppg_bridge.ports.clock import Clock
from ppg_bridge.ports.inbox import Inbox
from ppg_bridge.ports.transport import Received

SCAN_S = 4.0
_CONNECT_WITHIN_S = 30
_KINDS = {gatt.UART: "Nordic UART", gatt.BERRYMED: "BerryMed", gatt.POLAR: "Polar"}
_STARTING = threading.Lock()

Result = TypeVar("Result")


class Advertiser(NamedTuple):
    device: BLEDevice
    name: str
    kind: str
    """Empty if it does not advertise a service that is known. Many leave theirs out."""


class _Radio:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self._scan: asyncio.Task[list[Advertiser]] | None = None
        threading.Thread(target=self.loop.run_forever, name="bluetooth", daemon=True).start()

    def wait_for(self, work: Coroutine[Any, Any, Result], timeout_s: float) -> Result:
        timed = asyncio.wait_for(work, timeout_s)
        return asyncio.run_coroutine_threadsafe(timed, self.loop).result()

    async def scan(self) -> list[Advertiser]:
        """An adapter runs one scan at a time, so all who ask meanwhile share it."""
        if self._scan is None or self._scan.done():
            self._scan = asyncio.create_task(_advertisers())
        return await asyncio.shield(self._scan)


@cache
def _new_radio() -> _Radio:
    return _Radio()


def _radio() -> _Radio:
    with _STARTING:
        return _new_radio()


async def _advertisers() -> list[Advertiser]:
    found = await bleak.BleakScanner.discover(SCAN_S, return_adv=True)
    return [
        Advertiser(
            device,
            data.local_name or device.name or "",
            next((_KINDS[uuid] for uuid in data.service_uuids if uuid in _KINDS), ""),
        )
        for device, data in found.values()
    ]


def _reason(error: Exception) -> str:
    return str(error) or type(error).__name__


def scan() -> list[Advertiser]:
    """The devices in range. Raises SensorError."""
    try:
        return _radio().wait_for(_radio().scan(), SCAN_S + _CONNECT_WITHIN_S)
    except Exception as error:  # each system's stack has errors of its own
        raise SensorError(f"Bluetooth cannot be used: is it on? ({_reason(error)})") from error


class BluetoothPort:
    def __init__(self, name: str, clock: Clock) -> None:
        """`name` is ble:// and an address or a name."""
        self._name, self._wanted = name, name.partition("://")[2].strip().casefold()
        self._inbox = Inbox(clock)
        self._client: bleak.BleakClient | None = None
        self._commands_to: str | None = None
        self._lost = threading.Event()

    def _find(self) -> BLEDevice:
        present = scan()
        found = [each for each in present if each.device.address.casefold() == self._wanted]
        found = found or [each for each in present if each.name.casefold() == self._wanted]
        if not found:
            raise SensorError(
                f"{self._name} is not in range, is off, or is connected to something else: "
                "`ppg live` with no port lists what is there"
            )
        if len(found) > 1:
            addresses = ", ".join(sorted(each.device.address for each in found))
            raise SensorError(f"several devices are {self._name}: name one of {addresses}")
        return found[0].device

    def open(self, line: LineSettings) -> None:
        device = self._find()
        self._lost = threading.Event()
        try:
            _radio().wait_for(self._connect(device, self._lost), _CONNECT_WITHIN_S)
        except Exception as error:
            self.close()
            raise SensorError(f"{self._name} cannot be used: {_reason(error)}") from error
        # Another person's sensor may have the same name, so from now on only this address will do.
        self._wanted = device.address.casefold()

    async def _connect(self, device: BLEDevice, lost: threading.Event) -> None:
        def take(data: bytes) -> None:
            try:
                self._inbox.put(data)
            except SensorError:
                lost.set()

        self._client = bleak.BleakClient(device, disconnected_callback=lambda _: lost.set())
        await self._client.connect()
        pulse = gatt.Pulse(self._client, take, lost.set)
        await pulse.start()
        self._commands_to = pulse.commands_to

    def exchange(self, line: LineSettings, outgoing: bytes, gather_s: float) -> Received:
        if outgoing and self._client and self._commands_to:
            sending = self._client.write_gatt_char(self._commands_to, outgoing)
            asyncio.run_coroutine_threadsafe(sending, _radio().loop)  # a failure shows as a loss
        received = self._inbox.exchange(line, b"", gather_s)
        if not received.data and self._lost.is_set():
            raise SensorError(f"{self._name} was lost: it is off or out of range")
        return received

    def trouble(self) -> str | None:
        return None

    def close(self, farewell: bytes = b"") -> None:
        if self._client:
            with suppress(Exception):
                _radio().wait_for(self._client.disconnect(), SCAN_S)
        self._client = None
        self._inbox.discard()
