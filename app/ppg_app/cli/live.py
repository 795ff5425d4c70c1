"""`ppg live`: one sensor, on a terminal or into a pipe."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from serial.tools import list_ports

import ppg_command
from ppg_app.cli import cuffs
from ppg_app.cli.options import (
    PROTOCOL_HELP,
    BaudOption,
    ColumnOption,
    Format,
    FormatOption,
    ModelOption,
    PolarityOption,
)
from ppg_app.terminal import lines, monitor
from ppg_app.terminal.notices import with_notices
from ppg_bridge import Sensors, Update
from ppg_bridge.session import Settings


def live(
    port: Annotated[
        str | None, typer.Argument(help="A serial port or a pyserial URL. Leave out to list ports.")
    ] = None,
    protocol: Annotated[str | None, typer.Option(metavar="NAME", help=PROTOCOL_HELP)] = None,
    baud: BaudOption = None,
    rate: Annotated[
        float | None, typer.Option(metavar="HZ", help="Stop if the measured rate is not this.")
    ] = None,
    column: ColumnOption = None,
    output: FormatOption = "table",
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save, for `ppg analyze` to replay.")
    ] = None,
    polarity: PolarityOption = "auto",
    model: ModelOption = None,
    cuff: Annotated[
        bool, typer.Option("--cuff", help="Take cuff readings, typed as 128/82 and Enter.")
    ] = False,
) -> None:
    """Read a sensor. Its baud rate, protocol, sample rate and polarity are found for you."""
    if port is None:
        _show_ports()
        return
    settings = {"protocol": protocol, "baud": baud, "rate_hz": rate, "column": column}
    with ppg_command.until_stopped():
        _watch(port, output, record, cuff, **settings, polarity=polarity, model=model)


def _show_ports() -> None:
    ports = sorted(list_ports.comports())
    for port in ports:
        print(f"{port.device}\t{port.description}\t{port.hwid}")
    ppg_command.note(
        "Run `ppg live PORT` with one of these."
        if ports
        else "No serial ports were found. Plug a sensor in, or try one with `ppg simulate`."
    )


def _watch(port: str, output: Format, record: Path | None, cuff: bool, **settings: Any) -> None:
    with Sensors(port, record=record, **settings) as sensors:
        connection = sensors.connections[port]
        connection.open()  # at the start, a bad port is an error; later it is waited for
        if cuff:
            cuffs.listen(connection.calibrate)

        def updates() -> Iterator[Update]:
            for update in sensors:
                if refusal := connection.session.refusal:
                    raise refusal
                yield update

        if output == "table" and sys.stdout.isatty():
            monitor.run(updates())
            return
        write = None
        if output != "table":
            write = lines.writer(output, Settings(**settings).rhythm_classes)
        for update in with_notices(updates()):
            if write:
                write(update.to_dict())
            else:
                print(monitor.one_line(update))
            sys.stdout.flush()
