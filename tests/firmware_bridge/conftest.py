"""A simulated sensor on a real pty, read through pyserial, on a clock that runs at full speed."""

import select
from itertools import chain, repeat

import pytest

from ppg_bridge.connection import Connection
from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.session import Settings
from ppg_bridge.simulated_sensor import SimulatedSensor, as_device_samples
from ppg_signals.simulator import simulate


class Bench:
    """It is the connection's clock: each wait runs the sensor for that long."""

    def __init__(self, link):
        self.link, self.time_s, self.utc_step_s = link, 0.0, 0.0
        self.sensor = self.connection = None
        self.wire = lambda data, time_s: data
        self.updates = []
        self._in_flight = False

    def plug(self, protocol, rate_hz=None, *, bpm=72, wave=None, samples=None, baud=None, speed=1):
        """`speed` is the sensor's clock against the host's."""
        rate_hz = rate_hz or PROTOCOLS[protocol].rate_hz or 100
        if wave is None:
            wave = simulate("sinus", 200, rate_hz * speed, heart_rate_bpm=bpm)
        samples = samples or as_device_samples([wave], protocol)
        self.sensor = SimulatedSensor(protocol, samples, rate_hz, baud)
        self._plugged_s, self._speed = self.time_s, speed
        self.link.symlink_to(self.sensor.port)

    def unplug(self):
        self.link.unlink()
        self.sensor.close()
        self.sensor = None

    def connect(self, **settings):
        self.connection = Connection("bed", str(self.link), Settings(**settings), self)
        return self.connection

    def run(self, duration_s):
        connection, end_s = self.connection or self.connect(), self.time_s + duration_s
        updates = []
        while self.time_s < end_s:
            updates += connection.poll()
        self.updates += updates
        return updates

    def now_s(self):
        return self.time_s

    def utc_s(self):
        return 1.8e9 + self.time_s + self.utc_step_s

    def sleep(self, duration_s):
        self.time_s += duration_s
        if self.sensor:
            due = self.sensor.due((self.time_s - self._plugged_s) * self._speed)
            if data := self.wire(due or b"", self.time_s):
                self.sensor.send(data)
                self._in_flight = True

    def wait_for(self, descriptor, timeout_s):
        for step_s in chain([0], repeat(0.05, round(timeout_s / 0.05))):
            self.sleep(step_s)
            really_s, self._in_flight = 5 * self._in_flight, False
            if select.select([descriptor], [], [], really_s)[0]:
                return True
        return False


@pytest.fixture
def bench(tmp_path):
    made = Bench(tmp_path / "sensor")
    yield made
    if made.connection:
        made.connection.close()
    if made.sensor:
        made.sensor.close()
    times_s = [update.reading.time_s for update in made.updates]
    assert times_s == list(range(1, len(times_s) + 1)), "one reading on every hop, whatever happens"
