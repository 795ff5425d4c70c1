"""Ports that stream steadily are read together, in real time."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from ppg_bridge import Sensors
from ppg_bridge.ports.clock import Clock
from ppg_bridge.rounds import Rounds
from ppg_bridge.simulated_sensor import SimulatedSensor, as_device_samples
from ppg_signals.simulator import simulate


def test_a_visit_that_fails_fails_its_own_thread_alone():
    rounds, left = Rounds(Clock()), [True, True, False]
    with ThreadPoolExecutor() as pool:
        sound = pool.submit(rounds.attend, lambda: left.pop(0))
        with pytest.raises(ZeroDivisionError):
            rounds.attend(lambda: 1 / 0)
        sound.result()
    assert left == []
    rounds.attend(lambda: left.append("again"))
    assert left == ["again"]


def test_steady_ports_share_a_thread_until_they_stall_are_unplugged_or_are_recorded(tmp_path):
    samples = list(as_device_samples([simulate("sinus", 120, 75)], "nonin-2"))
    names = "steady", "stalls", "unplugged", "recorded"
    ptys = {name: SimulatedSensor("nonin-2", samples, 75) for name in names}
    playing, lock, readers, newest = dict(ptys), threading.Lock(), {}, {}

    def play():
        start_s = time.monotonic()
        while playing:
            time.sleep(0.02)
            with lock:
                for sensor in playing.values():
                    sensor.send(sensor.due(time.monotonic() - start_s) or b"")

    def note_reader(name, connection):
        def noted(received, take=connection.take):
            readers[name] = threading.current_thread().name
            return take(received)

        connection.take = noted

    def run_until(condition):
        for update in sensors:
            newest[update.sensor_id] = update.reading
            assert update.reading.time_s < 100, (readers, newest)
            if len(newest) == len(names) and condition():
                return

    with ExitStack() as cleanup:
        sensors = cleanup.enter_context(Sensors({name: ptys[name].port for name in names}))
        for name, connection in sensors.connections.items():
            note_reader(name, connection)
        player = threading.Thread(target=play)
        player.start()
        cleanup.callback(player.join)
        cleanup.callback(playing.clear)

        run_until(lambda: set(readers.values()) == {"rounds"})
        with lock:
            del playing["stalls"]
            playing.pop("unplugged").close()
        sensors.reset("recorded", record=tmp_path / "bed.ppg")
        run_until(lambda: newest["stalls"].status == newest["unplugged"].status == "gap")
        run_until(lambda: newest["recorded"].heart_rate_bpm and readers["steady"] == "rounds")
        assert readers == {name: name for name in names} | {"steady": "rounds"}
        assert newest["steady"].heart_rate_bpm == pytest.approx(72, abs=4)
        with lock:
            playing.clear()
    for name in "steady", "stalls", "recorded":
        ptys[name].close()
