"""A recording's summary, for people."""

from collections import Counter
from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ppg_app.terminal.summary import Summary
from ppg_app.wording import ENDINGS, af_burden, alarm_detail, clock
from ppg_sdk import Ending, Reading, Status

_MOST_ROWS = 16
_VITALS = (
    ("Heart rate", "heart_rate_bpm", "bpm"),
    ("Respiratory rate", "respiratory_rate_bpm", "/min"),
    ("SDNN", "sdnn_ms", "ms"),
    ("RMSSD", "rmssd_ms", "ms"),
    ("pNN50", "pnn50_percent", "%"),
)


def whole(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}"


def pressure_ranges(reading: Reading) -> str:
    if (pressure := reading.blood_pressure) is None:
        return "-"
    ranges = pressure.systolic_range_mmhg, pressure.diastolic_range_mmhg
    text = " / ".join(f"{low:.0f}-{high:.0f}" for low, high in ranges)
    return f"{text} cuff" if pressure.calibrated else text


def describe_polarity(summary: Summary) -> str:
    if summary.polarities:
        seen = [name for name, _ in summary.polarities.most_common()]
        return f"Polarity: {', and at times '.join(seen)}."
    if summary.findings.statuses[Status.RATE_ONLY]:
        return "A heart rate was found, but single beats could hardly be trusted."
    if summary.findings.statuses[Status.OK]:
        return "A pulse was found only briefly."
    if summary.findings.statuses[Status.WARMING_UP] == summary.seconds:
        return "No pulse was found: that takes 8 s of signal."
    return "No usable pulse was found. If there should be one, check the column and the rate."


def _shares(counts: Counter[str], total: int) -> str:
    return ", ".join(
        f"{name} {count / total:.0%}" if count >= total / 100 else f"{name} {count} s"
        for name, count in counts.most_common()
    )


def _timeline(summary: Summary) -> Table:
    table = Table("Time", "Status", "Quality", "Heart", "Breaths", "Rhythm", "Pressure")
    table.box, table.pad_edge, table.collapse_padding = box.SIMPLE_HEAD, False, True
    # Rows are a round number of seconds, minutes or hours apart.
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
            style="dim" if reading.heart_rate_bpm is None else None,
        )
    return table


def _episodes(summary: Summary) -> Table:
    table = Table("Episode", "Start", "End", "Length", "Ended because")
    table.box, table.pad_edge = box.SIMPLE_HEAD, False
    for episode, end_s in summary.episodes:
        times = map(clock, (episode.start_s, end_s, end_s - episode.start_s))
        why = ENDINGS[episode.ended_by or Ending.FLUSH]
        table.add_row(episode.rhythm, *times, why)
    return table


def _alarms(summary: Summary) -> Table:
    table = Table("Alarm", "Priority", "Start", "End", "")
    table.box, table.pad_edge = box.SIMPLE_HEAD, False
    for alarm in summary.findings.alarms:
        end = "not ended" if alarm.end_s is None else clock(alarm.end_s)
        table.add_row(alarm.kind, alarm.priority, clock(alarm.start_s), end, alarm_detail(alarm))
    return table


def _extremes(summary: Summary) -> Iterator[tuple[str, str]]:
    for name, rate in (
        ("Lowest rate", summary.findings.slowest),
        ("Highest rate", summary.findings.fastest),
    ):
        yield name, f"{rate.value:.0f} bpm at {clock(rate.time_s)}" if rate else "-"
    if pause := summary.findings.longest_pause:
        yield "Longest pause", f"{pause.value:.1f} s at {clock(pause.time_s)}"
    else:
        yield "Longest pause", "none over 2 s among the trusted beats" if summary.beats else "-"


def _totals(summary: Summary) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_row("Signal", _shares(summary.findings.statuses, summary.seconds))
    table.add_row("Beats", f"{summary.beats:,}")
    for label, name, unit in _VITALS:
        if share := summary.share_given(name):
            low, median, high = (summary.quantile(name, at) for at in (0.05, 0.5, 0.95))
            spread = f"mostly {low:.0f} to {high:.0f}; given {share:.0%} of the time"
            table.add_row(label, f"{median:.0f} {unit} ({spread})")
        else:
            table.add_row(label, "-")
    if lowest := summary.findings.lowest_spo2:
        median = summary.quantile("spo2_percent", 0.5)
        table.add_row(
            "SpO2", f"{median:.0f}% (lowest {lowest.value:.0f} at {clock(lowest.time_s)})"
        )
    for row in _extremes(summary):
        table.add_row(*row)
    table.add_row("Rhythm", _shares(summary.rhythms, summary.seconds) or "-")
    table.add_row("AF burden", af_burden(summary.rhythms, summary.seconds) or "-")
    table.add_row("Episodes", f"{len(summary.episodes):,}")
    table.add_row("Alarms", f"{len(summary.findings.alarms):,}")
    ranges = [
        "{:.0f} to {:.0f} over {:.0f} to {:.0f} mmHg".format(*ends)
        + f" (90% range, {mode}; {share:.0%} of the time)"
        for mode, share, ends in summary.pressure_ranges()
    ]
    table.add_row("Blood pressure", "\n".join(ranges) or "-")
    return table


def show(title: str, summary: Summary) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(Text(f"\n{title}, {clock(summary.seconds)}", style="bold"))
    console.print(_timeline(summary))
    if summary.episodes:
        console.print(_episodes(summary))
    if summary.findings.alarms:
        console.print(_alarms(summary))
    console.print(_totals(summary))
