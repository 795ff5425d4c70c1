"""bleak on bumble's virtual link: real GATT, and no radio."""

import asyncio
from contextlib import suppress

from bleak.backends.characteristic import BleakGATTCharacteristic
from bleak.backends.client import BaseBleakClient
from bleak.backends.scanner import AdvertisementData, BaseBleakScanner
from bleak.backends.service import BleakGATTService, BleakGATTServiceCollection
from bumble.controller import Controller
from bumble.core import AdvertisingData
from bumble.device import Device, Peer
from bumble.gatt import Characteristic, CharacteristicValue, Service
from bumble.hci import Address
from bumble.host import Host
from bumble.link import LocalLink
from bumble.transport.common import AsyncPipeSink

LINK = LocalLink()
_count = 0


async def new_device(address=None):
    global _count
    _count += 1
    address = address or f"F0:00:00:00:01:{_count:02X}"
    controller = Controller(address, link=LINK, public_address=address)
    device = Device(address=Address(address), host=Host(controller, AsyncPipeSink(controller)))
    await device.power_on()
    return device


class Peripheral:
    """`on_write` gets what the host writes to any characteristic."""

    async def start(self, name, address, service, characteristics, on_write=None):
        async def write(_, data):
            if on_write:
                self._reply = asyncio.create_task(on_write(bytes(data)))

        kinds = Characteristic.Properties
        self.characteristics = {
            uuid: Characteristic(
                uuid,
                kinds.from_string(properties),
                Characteristic.READABLE | Characteristic.WRITEABLE,
                CharacteristicValue(read=lambda _: b"", write=write),
            )
            for uuid, properties in characteristics.items()
        }
        self.device = await new_device(address)
        self.device.add_service(Service(service, list(self.characteristics.values())))
        self._name = bytes(AdvertisingData([(AdvertisingData.COMPLETE_LOCAL_NAME, name.encode())]))
        self.device.on("connection", lambda each: each.on("disconnection", self._left_alone))
        await self.advertise()
        return self

    def _left_alone(self, _):
        if self._is_near:
            self._advertising = asyncio.create_task(self.advertise())

    async def advertise(self):
        self._is_near = True
        await self.device.start_advertising(
            advertising_data=self._name, advertising_interval_min=100, advertising_interval_max=100
        )

    async def notify(self, uuid, data):
        await self.device.notify_subscribers(self.characteristics[uuid], data)

    async def indicate(self, uuid, data):
        await self.device.indicate_subscribers(self.characteristics[uuid], data)

    async def walk_away(self):
        self._is_near = False
        await self.device.stop_advertising()
        for connection in list(self.device.connections.values()):
            await connection.disconnect()


class Scanner(BaseBleakScanner):
    def __init__(self, detection_callback, service_uuids, *_, **__):
        super().__init__(detection_callback, service_uuids)

    async def start(self):
        self.seen_devices = {}
        self._device = await new_device()
        self._device.on("advertisement", self._heard)
        await self._device.start_scanning()

    def _heard(self, advertisement):
        address = advertisement.address.to_string(False)
        name = advertisement.data.get(AdvertisingData.COMPLETE_LOCAL_NAME)
        data = AdvertisementData(name, {}, {}, [], None, -50, ())
        self.create_or_update_device(address, address, name, advertisement.address, data)

    async def stop(self):
        await self._device.stop_scanning()


def _uuid(attribute):
    return attribute.uuid.to_hex_str("-").lower()


class Client(BaseBleakClient):
    mtu_size = 247

    def __init__(self, device, **options):
        super().__init__(device, **options)
        self._address, self._connection = device.details, None

    @property
    def is_connected(self):
        return self._connection is not None

    async def connect(self, pair, **_):
        self._connection = await (await new_device()).connect(self._address)
        self._connection.on("disconnection", self._lost)
        peer, self.services = Peer(self._connection), BleakGATTServiceCollection()
        await peer.request_mtu(self.mtu_size)
        for found in await peer.discover_services():
            self.services.add_service(
                service := BleakGATTService(found, found.handle, _uuid(found))
            )
            for each in await found.discover_characteristics():
                properties = str(each.properties).lower().replace("_", "-").split("|")
                self.services.add_characteristic(
                    BleakGATTCharacteristic(
                        each, each.handle, _uuid(each), properties, lambda: 244, service
                    )
                )

    def _lost(self, _):
        self._connection = None
        self._disconnected_callback()

    async def disconnect(self):
        if self._connection:
            with suppress(Exception):
                await self._connection.disconnect()

    async def write_gatt_char(self, characteristic, data, response):
        await characteristic.obj.write_value(bytes(data), with_response=response)

    async def start_notify(self, characteristic, callback, **_):
        await characteristic.obj.subscribe(lambda data: callback(bytearray(data)))

    pair = unpair = read_gatt_char = read_gatt_descriptor = None
    write_gatt_descriptor = stop_notify = None
