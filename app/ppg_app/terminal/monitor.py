"""The terminal monitor: the waveform, the vital signs, and what to do when there is no number."""

import time
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from ppg_app.terminal.tables import pressure_ranges, whole
from ppg_app.wording import alarm_detail, clock
from ppg_bridge import Update
from ppg_sdk import Alarm, AlarmKind, Priority, Status, Stream

_ADVICE = {
    Status.OK: "",
    Status.RATE_ONLY: "Only the heart rate can be read. Keep still for the rest.",
    Status.WARMING_UP: "Finding the pulse. Keep still for about 10 seconds.",
    Status.NO_PULSE: "No pulse is seen. Check the person first, then the sensor's fit.",
    Status.POOR_SIGNAL: "The signal is poor. Keep still, press lightly, and warm the hand.",
    Status.GAP: "No samples are coming. Check the cable, and that the sensor is on.",
    Status.SENSOR_OFF: "The device says that it is off the finger.",
}
_ALARM_STYLES = {
    Priority.HIGH: "bold white on red",
    Priority.MEDIUM: "bold black on yellow",
    Priority.LOW: "cyan",
}
_SHOWN_S = 6
_WAVE_ROWS = 7
_WAVE_RANGE = -2, 3.2  # a pulse reaches further above its mean than below
_STALE_S = 4  # an older update is taken off the screen
_BLANK_BRAILLE = 0x2800
_BRAILLE_DOTS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])


def advice(update: Update) -> str:
    return str(update.problem or _ADVICE[update.reading.status])


def _values(update: Update) -> dict[str, str]:
    reading = update.reading
    values = {
        "Heart rate, bpm": whole(reading.heart_rate_bpm),
        "Breaths a minute": whole(reading.respiratory_rate_bpm),
        "Rhythm": reading.rhythm or "-",
        "Pressure range, mmHg": pressure_ranges(reading),
        "RMSSD, ms": whole(reading.rmssd_ms),
        "Quality": f"{reading.quality:.2f}",
    }
    if reading.spo2_percent:
        values["SpO2, %"] = whole(reading.spo2_percent)
    if update.device_spo2_percent or update.device_pulse_rate_bpm:
        values["Device's SpO2, %"] = whole(update.device_spo2_percent)
        values["Device's pulse, bpm"] = whole(update.device_pulse_rate_bpm)
    return values


def _alarm_text(alarm: Alarm) -> str:
    kind = f"{alarm.kind} {alarm_detail(alarm)}".strip()
    return f"Alarm, {alarm.priority}: {kind}, from {clock(alarm.start_s)}."


def one_line(update: Update) -> str:
    given = "; ".join(f"{name}: {value}" for name, value in _values(update).items() if value != "-")
    parts = [f"{clock(update.reading.time_s)} {update.reading.status}. {given}.", advice(update)]
    return " ".join(filter(None, [*parts, *map(_alarm_text, _to_show(update))]))


def _to_show(update: Update) -> list[Alarm]:
    """A short pause has ended by the time that it is known, and must still be seen."""
    return [a for a in update.alarms if a.end_s is None or a.kind is AlarmKind.PAUSE]


def _trace(samples: NDArray[np.float32], width: int) -> str:
    """Braille characters hold two by four dots each."""
    if len(samples) < 2:
        return "\n" * (_WAVE_ROWS - 1)
    wave = np.interp(
        np.linspace(0, len(samples) - 1, 2 * width + 1), np.arange(len(samples)), samples
    )
    depths = np.round(np.interp(wave, _WAVE_RANGE, (4 * _WAVE_ROWS - 1, 0)))
    rows = np.arange(4 * _WAVE_ROWS)[:, None]
    # Each column of dots is filled from one point of the wave to the next.
    tops, bottoms = np.minimum(depths[:-1], depths[1:]), np.maximum(depths[:-1], depths[1:])
    dots = (rows >= tops) & (rows <= bottoms)
    codes = np.einsum("rycx,yx->rc", dots.reshape(_WAVE_ROWS, 4, width, 2), _BRAILLE_DOTS)
    return "\n".join("".join(chr(_BLANK_BRAILLE + code) for code in row) for row in codes.tolist())


def screen(update: Update, age_s: float, width: int) -> RenderableType:
    """The newest second of the waveform scrolls in while the next update is awaited."""
    hidden = round((1 - min(age_s, 1)) * Stream.WAVEFORM_RATE_HZ)
    arrived = update.waveform[: max(len(update.waveform) - hidden, 0)]
    shown = arrived[-_SHOWN_S * Stream.WAVEFORM_RATE_HZ :]
    good = update.reading.status is Status.OK
    values = Table.grid(padding=(0, 2))
    for name, value in _values(update).items():
        values.add_row(Text(name), Text(value, "bold"))
    return Panel(
        Group(
            Text(_trace(shown, max(width - 4, 1)), "green" if good else "dim"),
            *(Text(_alarm_text(each), _ALARM_STYLES[each.priority]) for each in _to_show(update)),
            values,
            Text(advice(update), "yellow"),
        ),
        title=Text(f"{update.sensor_id}  {clock(update.reading.time_s)}  {update.reading.status}"),
        subtitle=Text(f"{update.link or 'Listening'}. Ctrl-C stops."),
    )


def run(updates: Iterable[Update]) -> None:
    console = Console()
    newest: tuple[Update, float] | None = None

    def draw() -> RenderableType:
        if newest is None or time.monotonic() - newest[1] > _STALE_S:
            return Text("Waiting for the sensor.")
        return screen(newest[0], time.monotonic() - newest[1], console.width)

    with Live(console=console, get_renderable=draw, refresh_per_second=10, transient=True):
        for update in updates:
            newest = update, time.monotonic()
