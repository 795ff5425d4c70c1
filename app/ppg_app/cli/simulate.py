"""`ppg simulate`: a file or a simulated rhythm, played in real time on a pty."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import ppg_command
from ppg_analysis.steps import Options
from ppg_app.cli.inputs import opened
from ppg_app.cli.options import (
    PROTOCOL_HELP,
    BaudOption,
    ColumnOption,
    FileRateOption,
)
from ppg_bridge.decoders import PROTOCOLS, WIRED
from ppg_sdk import SettingError
from ppg_sdk.arguments import number_between, one_of
from ppg_signals import simulator
from ppg_signals.arrays import Floats
from ppg_signals.files import Source
from ppg_signals.simulator import Rhythm
from ppg_signals.timing import to_even_rate

_DEFAULT_RATE_HZ = 100
_HEALTHY_SPO2_PERCENT = 97
_SEND_EVERY_S = 0.02
_PIECE_S = 1800  # the signal jumps where two pieces meet, so they are long


def simulate(
    file: Annotated[Path | None, typer.Argument(help="Play this in place of a rhythm.")] = None,
    protocol: Annotated[str, typer.Option(metavar="NAME", help=PROTOCOL_HELP)] = "text",
    rhythm: Annotated[
        Rhythm,
        typer.Option(help="With no file. An event comes at 30 s, and every 2 minutes after."),
    ] = "sinus",
    heart_rate: Annotated[float, typer.Option(metavar="BPM", min=20, max=250)] = 72,
    spo2: Annotated[
        float | None,
        typer.Option(
            metavar="PERCENT",
            min=50,
            max=100,
            help="Send this as the device's SpO2, and as red light for --spo2-curve 0,-25,110.",
            show_default="97 with no file",
        ),
    ] = None,
    rate: FileRateOption = None,
    column: ColumnOption = None,
    send_rate: Annotated[
        float | None, typer.Option(metavar="HZ", help="In place of the protocol's rate, or 100.")
    ] = None,
    baud: BaudOption = None,
    link: Annotated[Path | None, typer.Option(help="Also give the port this name.")] = None,
) -> None:
    """Be a sensor on a pty, and print its port."""
    usual_hz = PROTOCOLS[one_of("--protocol", protocol, *WIRED)].rate_hz or _DEFAULT_RATE_HZ
    rate_hz = number_between("--send-rate", usual_hz if send_rate is None else send_rate, 1, 2000)
    with ppg_command.until_stopped():
        if file is None:
            pieces = _endless(rhythm, heart_rate, rate_hz)
            _play(pieces, protocol, spo2 or _HEALTHY_SPO2_PERCENT, rate_hz, baud, link)
        else:
            with opened(file, Options(rate, column)) as source:
                if not isinstance(source, Source):
                    raise SettingError("a --record file cannot be played: use `ppg analyze`")
                _play(_at_rate(source, rate_hz), protocol, spo2, rate_hz, baud, link)


def _endless(rhythm: Rhythm, heart_rate_bpm: float, rate_hz: float) -> Iterator[Floats]:
    for seed in count():
        samples = simulator.simulate(
            rhythm, _PIECE_S, rate_hz, heart_rate_bpm=heart_rate_bpm, seed=seed
        )
        if rhythm == "no_finger":
            samples[:] = np.nan  # which the sensor sends as its finger-off flag
        yield samples


def _at_rate(source: Source, rate_hz: float) -> Iterator[Floats]:
    def stamped() -> Iterator[tuple[Floats, Floats]]:
        done = 0
        for samples, _ in source.pieces():
            yield (done + np.arange(len(samples))) / source.rate_hz, samples
            done += len(samples)

    return to_even_rate(stamped(), rate_hz, bursts=False)


def _play(
    pieces: Iterable[Floats],
    protocol: str,
    spo2_percent: float | None,
    rate_hz: float,
    baud: int | None,
    link: Path | None,
) -> None:
    try:
        from ppg_bridge.simulated_sensor import SimulatedSensor, as_device_samples
    except ModuleNotFoundError as error:
        raise SettingError("a simulated sensor needs a pty, which this system lacks") from error

    with ExitStack() as cleanup:
        sensor = SimulatedSensor(
            protocol, as_device_samples(pieces, protocol, spo2_percent), rate_hz, baud
        )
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
