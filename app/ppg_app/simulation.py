"""`ppg simulate`: a file or a simulated rhythm, played in real time on a pty."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Literal

import numpy as np

import ppg_command
from ppg_sdk import SettingError
from ppg_signals.arrays import Floats
from ppg_signals.files import Source
from ppg_signals.simulator import simulate
from ppg_signals.timing import to_even_rate

Rhythm = Literal["sinus", "af", "no_finger"]

_SEND_EVERY_S = 0.02
_SCENE_S = 1800


def endless(rhythm: Rhythm, heart_rate_bpm: float, rate_hz: float) -> Iterator[Floats]:
    for seed in count():
        samples = simulate(rhythm, _SCENE_S, rate_hz, heart_rate_bpm=heart_rate_bpm, seed=seed)
        yield samples * np.nan if rhythm == "no_finger" else samples


def at_rate(source: Source, rate_hz: float) -> Iterator[Floats]:
    def stamped() -> Iterator[tuple[Floats, Floats]]:
        done = 0
        for samples, _ in source.pieces():
            yield (done + np.arange(len(samples))) / source.rate_hz, samples
            done += len(samples)

    return to_even_rate(stamped(), rate_hz, bursts=False)


def play(
    pieces: Iterable[Floats], protocol: str, rate_hz: float, baud: int | None, link: Path | None
) -> None:
    try:
        from ppg_bridge.simulated_sensor import SimulatedSensor, as_device_samples
    except ModuleNotFoundError as error:
        raise SettingError("a simulated sensor needs a pty, which this system lacks") from error

    with ExitStack() as cleanup:
        sensor = SimulatedSensor(protocol, as_device_samples(pieces, protocol), rate_hz, baud)
        cleanup.callback(sensor.close)
        if link:
            link.symlink_to(sensor.port)
            cleanup.callback(link.unlink, missing_ok=True)
        print(link or sensor.port, flush=True)
        ppg_command.note(
            f"A simulated {protocol} sensor at {rate_hz:g} Hz. Try: ppg live {link or sensor.port}"
        )
        start_s = time.monotonic()
        while (data := sensor.due(time.monotonic() - start_s)) is not None:
            sensor.send(data)
            time.sleep(_SEND_EVERY_S)
