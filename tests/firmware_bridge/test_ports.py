import os
import socket
import threading
import time
from itertools import islice

import psutil
import pytest

from ppg_bridge import SensorError, Sensors
from ppg_bridge.decoders.protocol import LineSettings
from ppg_bridge.ports import identity, port, readers
from ppg_bridge.ports.clock import Clock
from ppg_bridge.ports.identity import Identity, UsbDevice

CH340, FTDI = (0x1A86, 0x7523), (0x0403, 0x6001)


@pytest.fixture
def usb(monkeypatch):
    """What the system lists. No test can plug in a real adapter."""
    devices = []
    monkeypatch.setattr(identity, "usb_devices", lambda: list(devices))
    return devices


def test_a_device_is_followed_by_its_serial_number_to_another_port(usb):
    usb[:] = [UsbDevice("/dev/ttyUSB0", FTDI, "A50285BI", "1-1")]
    known = Identity("/dev/ttyUSB0")
    usb[:] = [UsbDevice("/dev/ttyUSB0", FTDI, "A9XK41QZ", "1-1")]
    with pytest.raises(SensorError, match="unplugged"):
        known.find()
    usb.append(UsbDevice("/dev/ttyUSB1", FTDI, "A50285BI", "1-4"))
    assert known.find() == "/dev/ttyUSB1"


@pytest.mark.parametrize("number", [None, "0001", "0123456789", "000000000000"])
def test_without_a_number_of_its_own_a_device_is_known_by_its_socket(usb, number):
    usb[:] = [UsbDevice("/dev/ttyUSB0", CH340, number, "1-1")]
    known = Identity("/dev/ttyUSB0")
    usb[:] = [UsbDevice("/dev/ttyUSB0", CH340, number, "1-2")]
    with pytest.raises(SensorError, match="same socket"):
        known.find()
    usb.append(UsbDevice("/dev/ttyUSB1", CH340, number, "1-1"))
    assert known.find() == "/dev/ttyUSB1"


def test_a_bare_pty_is_not_reopened_since_its_name_is_reused():
    with pytest.raises(SensorError, match="another sensor"):
        Identity("/dev/pts/7").find()


def test_a_busy_port_says_what_to_close(bench):
    bench.plug("text")
    bench.connect().open()
    with Sensors(bench.link) as second, pytest.raises(SensorError, match=r"busy.*serial monitor"):
        second.connections[str(bench.link)].open()


def test_a_forbidden_port_says_which_group_to_join(bench):
    bench.plug("text")
    bench.link.chmod(0)
    user = os.geteuid()
    with Sensors(bench.sensor.port) as sensors:
        os.seteuid(user or 65_534)  # nothing is forbidden to root
        try:
            with pytest.raises(SensorError, match=r"forbidden.*dialout"):
                sensors.connections[bench.sensor.port].open()
        finally:
            os.seteuid(user)


def test_an_idle_port_is_waited_on_and_not_polled(bench):
    bench.wire = lambda data, _: b""
    bench.plug("text")
    connection, polls = bench.connect(), 0
    while bench.time_s < 60:
        connection.poll()
        polls += 1
    assert polls <= 155


def test_a_socket_url_is_read_beside_a_port_that_is_missing(tmp_path):
    def serve():
        with server.accept()[0] as peer:
            while not done.wait(0.02):
                peer.sendall(b"512\n")

    done = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as server:
        thread = threading.Thread(target=serve)
        thread.start()
        url = f"socket://127.0.0.1:{server.getsockname()[1]}"
        with Sensors({"near": url, "gone": tmp_path / "none"}) as sensors:
            newest = {update.sensor_id: update for update in islice(sensors, 7)}
            done.set()
            thread.join()
    assert (newest["near"].reading.status, newest["near"].problem) == ("warming_up", None)
    assert newest["gone"].reading.status == "gap"
    assert "does not exist" in str(newest["gone"].problem)


def test_a_consumer_that_falls_behind_loses_the_oldest_updates(tmp_path):
    class Hurried(Clock):
        time_s = 0

        def now_s(self):
            return self.time_s

        def sleep(self, duration_s):
            self.time_s += duration_s
            time.sleep(0.001)

    with Sensors(tmp_path / "none", clock=Hurried()) as sensors:
        next(sensors)
        while sensors.dropped < 100:
            time.sleep(0.01)
        assert next(sensors).reading.time_s > 100
    assert list(sensors) == []


def test_an_open_port_takes_one_descriptor_and_gives_it_back(bench):
    bench.plug("text")
    process = psutil.Process()
    before = process.num_fds()
    bench.connect().open()
    assert process.num_fds() == before + 1
    bench.connection.close()
    assert process.num_fds() == before


def test_an_ordinary_second_reader_is_named(bench, start):
    bench.plug("text")
    bench.run(1)
    script = "import serial, sys; port = serial.Serial(sys.argv[1], 115200); print(flush=True)"
    reader = start("python", "-c", f"{script}\nwhile True: port.read(1)", bench.sensor.port)
    reader.stdout.readline()
    readers._readers.cache_clear()
    bench.wire = lambda data, time_s: data * (time_s % 1 < 0.1)  # it wins most of the races
    bench.wait_for = lambda descriptor, _: Clock().wait_for(descriptor, 0.001)
    problem = str(bench.run(30)[-1].problem)
    assert "is busy" in problem
    assert f"process {reader.pid}" in problem


def test_where_a_port_cannot_be_polled_a_socket_is_still_read_at_full_speed(monkeypatch):
    """As on Windows and macOS."""
    monkeypatch.setattr(port, "POLLS_DESCRIPTORS", False)
    monkeypatch.delattr(Clock, "wait_for")
    with socket.create_server(("127.0.0.1", 0)) as server:
        opened = port.Port(f"socket://127.0.0.1:{server.getsockname()[1]}", Clock())
        opened.open(line := LineSettings(9600))
        with server.accept()[0] as peer:
            peer.sendall(bytes(5000))
            assert len(opened.exchange(line, b"", 0).data) == 5000
        opened.close()
