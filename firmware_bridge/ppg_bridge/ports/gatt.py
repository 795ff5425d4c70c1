"""The Bluetooth services that carry a pulse, and how to start each."""

import asyncio
from collections.abc import Callable

from bleak import BleakClient

from ppg_bridge.decoders import polar_frames as polar
from ppg_bridge.decoders.envelope import Kind, wrapped
from ppg_bridge.errors import SensorError

UART, UART_WRITE, UART_NOTIFY = (f"6e40000{n}-b5a3-f393-e0a9-e50e24dcca9e" for n in (1, 2, 3))
BERRYMED = "49535343-fe7d-4ae5-8fa9-9fafd205e455"
BERRYMED_NOTIFY = "49535343-1e4d-4bd9-ba61-23c647249616"
POLAR, POLAR_CONTROL, POLAR_DATA = (f"fb005c8{n}-02e7-f387-1cad-8acd2d8df0c8" for n in range(3))

_REPLY_WITHIN_S = 5
_SUCCESS, _ALREADY_SO = 0, 6
_REFUSALS = {10: "the link's packets are too small", 13: "it is charging"}
_USUAL_RATE_HZ = 55  # of those on offer, the nearest is taken


class Pulse:
    """One connection's way to a pulse."""

    def __init__(
        self, client: BleakClient, take: Callable[[bytes], None], stopped: Callable[[], None]
    ) -> None:
        """`take` gets bytes for a decoder. `stopped` is called if the sensor stops of itself."""
        self._client, self._take, self._stopped = client, take, stopped
        self._replies: asyncio.Queue[polar.Reply] = asyncio.Queue(maxsize=16)
        self.commands_to: str | None = None
        """The characteristic that takes a serial device's commands."""

    async def start(self) -> None:
        has = self._client.services.get_characteristic
        if has(POLAR_DATA):
            await self._start_polar()
        elif has(BERRYMED_NOTIFY):
            await self._subscribe(BERRYMED_NOTIFY, self._take)
        elif has(UART_NOTIFY):
            await self._subscribe(UART_NOTIFY, self._take)
            self.commands_to = UART_WRITE if has(UART_WRITE) else None
        else:
            raise SensorError("it has no Nordic UART, BerryMed or Polar service")

    async def _subscribe(self, characteristic: str, take: Callable[[bytes], None]) -> None:
        await self._client.start_notify(characteristic, lambda _, data: take(bytes(data)))

    async def _start_polar(self) -> None:
        await self._subscribe(POLAR_CONTROL, self._take_reply)
        await self._subscribe(POLAR_DATA, lambda data: self._take(wrapped(Kind.POLAR_DATA, data)))
        if status := await self._start_measuring(polar.PPG):
            raise SensorError(f"it will not send PPG: {_REFUSALS.get(status, f'status {status}')}")
        await self._start_measuring(polar.ACCELERATION)  # the pulse is of use without it

    def _take_reply(self, packet: bytes) -> None:
        self._take(wrapped(Kind.POLAR_CONTROL, packet))  # it may hold the acceleration's scale
        if (reply := polar.parse_reply(packet)) and not self._replies.full():
            self._replies.put_nowait(reply)
        elif packet[:1] == b"\x01" and polar.PPG in packet[1:]:
            self._stopped()

    async def _start_measuring(self, measurement: int) -> int:
        """Returns the sensor's status, which is 0 if it has started."""
        offered = await self._ask(polar.command(polar.LIST_SETTINGS, measurement))
        if offered.status != _SUCCESS:
            return offered.status
        chosen = {key: max(values) for key, values in offered.settings.items() if values}
        chosen.pop(polar.SCALE, None)
        if rates_hz := offered.settings.get(polar.RATE):
            chosen[polar.RATE] = min(rates_hz, key=lambda rate_hz: abs(rate_hz - _USUAL_RATE_HZ))
        reply = await self._ask(polar.command(polar.START, measurement, chosen))
        return _SUCCESS if reply.status == _ALREADY_SO else reply.status

    async def _ask(self, command: bytes) -> polar.Reply:
        await self._client.write_gatt_char(POLAR_CONTROL, command, response=True)
        async with asyncio.timeout(_REPLY_WITHIN_S):
            reply = last = await self._replies.get()
            while last.has_more:
                last = await self._replies.get()
                reply.settings.update(last.settings)
        return reply
