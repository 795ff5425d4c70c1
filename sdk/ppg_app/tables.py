"""A recording's summary, for people."""

from collections import Counter

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ppg_app.summary import Summary
from ppg_sdk import Reading, Status

_MOST_ROWS = 16
_VITALS = (
    ("Heart rate", "heart_rate_bpm", "bpm"),
    ("Respiratory rate", "respiratory_rate_bpm", "/min"),
    ("SDNN", "sdnn_ms", "ms"),
    ("RMSSD", "rmssd_ms", "ms"),
    ("pNN50", "pnn50_percent", "%"),
)


def clock(time_s: float) -> str:
    minutes, seconds = divmod(int(time_s), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        if minutes >= 60
        else f"{minutes}:{seconds:02}"
    )


def whole(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}"


def pressure_ranges(reading: Reading) -> str:
    if (pressure := reading.blood_pressure) is None:
        return "-"
    ranges = pressure.systolic_range_mmhg, pressure.diastolic_range_mmhg
    return " / ".join(f"{low:.0f}-{high:.0f}" for low, high in ranges)


def describe_polarity(summary: Summary) -> str:
    if summary.polarities:
        return (
            f"Polarity: {', and at times '.join(n for n, _ in summary.polarities.most_common())}."
        )
    if summary.statuses[Status.OK]:
        return "A pulse was found only briefly."
    if summary.statuses[Status.WARMING_UP] == summary.seconds:
        return "No pulse was found: that takes 8 s of signal."
    return "No usable pulse was found. If there should be one, check the column and the rate."


def _shares(counts: Counter[str], total: int) -> str:
    return ", ".join(
        f"{name} {count / total:.0%}" if count >= total / 100 else f"{name} {count} s"
        for name, count in counts.most_common()
    )


def _timeline(summary: Summary) -> Table:
    table = Table("Time", "Status", "Quality", "Heart", "Breaths", "Rhythm", "Pressure")
    table.box, table.pad_edge = box.SIMPLE_HEAD, False
    steps = (n * 60**power for power in range(9) for n in (1, 2, 5, 10, 15, 30))
    step = next(step for step in steps if len(summary.timeline) // step <= _MOST_ROWS)
    for reading in summary.timeline[step - 1 :: step]:
        table.add_row(
            clock(reading.time_s),
            reading.status,
            f"{reading.quality:.2f}",
            whole(reading.heart_rate_bpm),
            whole(reading.respiratory_rate_bpm),
            reading.rhythm or "-",
            pressure_ranges(reading),
            style=None if reading.status is Status.OK else "dim",
        )
    return table


def _totals(summary: Summary) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_row("Signal", _shares(summary.statuses, summary.seconds))
    table.add_row("Beats", f"{summary.beats:,}")
    for label, name, unit in _VITALS:
        if share := summary.share_given(name):
            low, median, high = (summary.quantile(name, at) for at in (0.05, 0.5, 0.95))
            spread = f"mostly {low:.0f} to {high:.0f}; given {share:.0%} of the time"
            table.add_row(label, f"{median:.0f} {unit} ({spread})")
        else:
            table.add_row(label, "-")
    table.add_row("Rhythm", _shares(summary.rhythms, summary.seconds) or "-")
    pressure = "-"
    if summary.share_given("systolic_low"):
        pressure = " over ".join(
            " to ".join(whole(summary.quantile(f"{side}_{end}", 0.5)) for end in ("low", "high"))
            for side in ("systolic", "diastolic")
        )
        pressure += " mmHg (90% range, no cuff)"
    table.add_row("Blood pressure", pressure)
    return table


def show(title: str, summary: Summary) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(Text(f"\n{title}, {clock(summary.seconds)}", style="bold"))
    console.print(_timeline(summary))
    console.print(_totals(summary))
