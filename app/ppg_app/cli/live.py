"""`ppg live`: one sensor, on a terminal or into a pipe."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from serial.tools import list_ports

import ppg_command
from ppg_app.cli import cuffs
from ppg_app.cli.options import (
    PROTOCOL_HELP,
    AccelerationOption,
    BaudOption,
    ColumnOption,
    CurveOption,
    Format,
    FormatOption,
    HighRateOption,
    LowRateOption,
    LowSpo2Option,
    ModelOption,
    PauseOption,
    PolarityOption,
    RedOption,
    given,
    parse_curve,
)
from ppg_app.terminal import lines, monitor
from ppg_app.terminal.notices import Notices
from ppg_bridge import SensorError, Sensors, Update
from ppg_bridge.session import Settings

_BACKLOG_S = 3600  # for a pipe that has blocked; it takes about 15 MB
_MOST_UNWRITTEN = 10  # at the end, more than a packet's worth means that the pipe was blocked


def live(
    port: Annotated[
        str | None,
        typer.Argument(help="A serial port, a pyserial URL or ble://NAME. Leave out to list them."),
    ] = None,
    protocol: Annotated[str | None, typer.Option(metavar="NAME", help=PROTOCOL_HELP)] = None,
    baud: BaudOption = None,
    rate: Annotated[
        float | None, typer.Option(metavar="HZ", help="Stop if the measured rate is not this.")
    ] = None,
    column: ColumnOption = None,
    red: RedOption = None,
    acceleration: AccelerationOption = None,
    spo2_curve: CurveOption = None,
    output: FormatOption = "table",
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save, for `ppg analyze` to replay.")
    ] = None,
    polarity: PolarityOption = "auto",
    model: ModelOption = None,
    cuff: Annotated[
        bool, typer.Option("--cuff", help="Take cuff readings, typed as 128/82 and Enter.")
    ] = False,
    low_bpm: LowRateOption = None,
    high_bpm: HighRateOption = None,
    pause: PauseOption = None,
    low_spo2: LowSpo2Option = None,
) -> None:
    """Read a sensor. Its baud rate, protocol, sample rate and polarity are found for you."""
    if port is None:
        _show_ports()
        return
    settings = given(protocol=protocol, baud=baud, rate_hz=rate, polarity=polarity, model=model)
    settings |= given(column=column, red=red, acceleration=acceleration)
    settings |= given(spo2_curve=parse_curve(spo2_curve), low_spo2_percent=low_spo2)
    settings |= given(low_bpm=low_bpm, high_bpm=high_bpm, pause_s=pause)
    with Sensors(port, record=record, backlog_s=_BACKLOG_S, **settings) as sensors:
        with ppg_command.until_stopped():
            _watch(sensors, port, output, cuff, Settings(**settings))
        lost = sensors.dropped + (sensors.waiting if sensors.waiting > _MOST_UNWRITTEN else 0)
    if lost:
        ppg_command.abandon_output()
        raise SensorError(f"{lost:,} readings were not written, since the output was blocked")


def _bluetooth_devices() -> list[str]:
    if not find_spec("bleak"):
        ppg_command.note("Bluetooth sensors need the 'ble' extra.")
        return []
    from ppg_bridge.ports import bluetooth

    try:
        found = sorted(bluetooth.scan(), key=lambda each: (not each.kind, each.name))
    except SensorError as error:
        ppg_command.note(str(error))
        return []
    # A name is whatever a stranger's device says, so it is shown quoted.
    return [f"ble://{each.device.address}\t{each.name!r}\t{each.kind}" for each in found]


def _show_ports() -> None:
    ports = [f"{p.device}\t{p.description}\t{p.hwid}" for p in sorted(list_ports.comports())]
    ports += _bluetooth_devices()
    for port in ports:
        print(port)
    ppg_command.note(
        "Run `ppg live PORT` with one of these."
        if ports
        else "No serial ports were found. Plug a sensor in, or try one with `ppg simulate`."
    )


def _watch(sensors: Sensors, port: str, output: Format, cuff: bool, settings: Settings) -> None:
    connection = sensors.connections[port]
    connection.open()  # at the start, a bad port is an error; later it is waited for
    if cuff:
        cuffs.listen(connection.calibrate)

    def updates() -> Iterator[Update]:
        dropped = 0
        for update in sensors:
            if refusal := connection.session.refusal:
                raise SensorError(connection.trouble() or str(refusal))
            if sensors.dropped > dropped:
                lost, dropped = sensors.dropped - dropped, sensors.dropped
                ppg_command.note(f"{lost:,} readings were dropped while the output was blocked.")
            yield update

    if output == "table" and sys.stdout.isatty():
        monitor.run(updates())
        return
    write = None if output == "table" else lines.writer(output, settings.rhythm_classes)
    notices = Notices()
    for update in updates():
        notices.tell(update)
        if write:
            write(update.to_dict())
        else:
            print(monitor.one_line(update))
        sys.stdout.flush()
