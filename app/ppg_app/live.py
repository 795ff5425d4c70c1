"""`ppg live`: one sensor, on a terminal or into a pipe."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from serial.tools import list_ports

import ppg_command
from ppg_app import cuffs, lines, monitor
from ppg_app.analysis import Format
from ppg_bridge import Sensors, Update
from ppg_bridge.settings import Settings


def show_ports() -> None:
    ports = sorted(list_ports.comports())
    for port in ports:
        print(f"{port.device}\t{port.description}\t{port.hwid}")
    ppg_command.note(
        "Run `ppg live PORT` with one of these."
        if ports
        else "No serial ports were found. Plug a sensor in, or try one with `ppg simulate`."
    )


def narrated(updates: Iterable[Update]) -> Iterator[Update]:
    """Says on standard error what was found out, and what went wrong, once each time."""
    said = None
    for update in updates:
        news = str(update.problem or "") or (update.link and f"Reading {update.link}.")
        if news and news != said:
            ppg_command.note(said := news)
        yield update


def watch(port: str, output: Format, record: Path | None, cuff: bool, **settings: Any) -> None:
    with Sensors(port, record=record, **settings) as sensors:
        connection = sensors.connections[port]
        connection.open()  # a port that cannot be opened at the start is the user's to put right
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
        write = (
            None if output == "table" else lines.writer(output, Settings(**settings).rhythm_classes)
        )
        for update in narrated(updates()):
            if write:
                write(update.to_dict())
            else:
                print(monitor.one_line(update))
            sys.stdout.flush()
