"""From samples with timestamps to samples at an even rate, with NaN where some were lost.

Stamps are of two kinds. A sensor's own say when each sample was taken, however unevenly. A host's
or a packet's say when several had all been taken, and may be late by a varying amount.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ppg_signals.arrays import Floats
from ppg_signals.deliveries import measure_deliveries
from ppg_signals.ticks import RESTART, Cadence, Losses, measure_cadence, without_strays

Stamped = tuple[Floats, Floats]
"""Times in seconds, and the samples."""

RATE_TOLERANCE = 0.03
"""Two rates closer than this agree: sensor clocks are off by up to 1%, and people round."""
USUAL_RATES_HZ = 25, 30, 50, 60, 64, 75, 100, 125, 128, 200, 250, 256, 400, 500, 1000
LONGEST_GAP_S = 30 * 86_400
"""A longer jump is a clock that was set."""

_FOOTER_ROWS = 3  # such as "Total,1000"
_BRIDGED_S = 0.1
_LATEST_ARRIVAL_S = 10  # a backlog is delivered within this
_RESTART_GAP_S = 1  # stands in for the unknown time across a device that started again
_PIECE, _GAP_PIECE = 1 << 16, 1 << 20
_EXACT_WITHIN = 2  # samples; packet stamps that are this steady are the device's own
_TYPICAL_RATE_HZ = 100


class Pace(NamedTuple):
    rate: float
    """Samples per unit of the stamps."""
    bursts: bool


def missing(count: int) -> Iterator[Floats]:
    """That many NaNs, in pieces that take no memory."""
    for done in range(0, count, _GAP_PIECE):
        yield np.broadcast_to(np.nan, min(count - done, _GAP_PIECE))


def is_gap(piece: Floats) -> bool:
    """Whether it came from `missing`."""
    return piece.strides == (0,) and len(piece) > 0 and math.isnan(piece[0])


def _burst_rate(stamps: Floats, period: float) -> float | None:
    cadence = measure_cadence(stamps)
    if cadence and cadence.tolerance < _EXACT_WITHIN and not cadence.packet_samples:
        return 1 / cadence.per_sample
    places = np.flatnonzero(np.isfinite(stamps))
    ends = places[np.diff(stamps[places], append=np.inf) > 0][:-1]  # each waited least of its burst
    # The unit may be unknown, so the stamps are scaled as if they were a typical sensor's.
    scale = 1 / (period * _TYPICAL_RATE_HZ)
    found = measure_deliveries(scale * np.maximum.accumulate(stamps[ends]), ends.astype(float))
    return found.rate_hz * scale if found else None


def measure_pace(stamps: Floats) -> Pace | None:
    """From a stamp or a NaN for each sample. None if the stamps do not advance."""
    stamps = without_strays(stamps)
    places = np.flatnonzero(np.isfinite(stamps))
    steps = np.diff(stamps[places])
    forward = steps[steps > 0]
    if len(forward) < 2 or np.mean(steps < 0) > 0.2:
        return None
    span = min(len(places) // 4 + 1, max(500, 3 * len(steps) // len(forward)))
    spans = stamps[places[span:]] - stamps[places[:-span]]
    if (period := float(np.median(spans / (places[span:] - places[:-span])))) <= 0:
        return None
    if len(places) < len(stamps) / 2 or np.mean(steps < 0.3 * period) > 0.05:
        rate = _burst_rate(stamps, period)
        return Pace(rate, bursts=True) if rate else None
    # Stamps rounded to whole milliseconds step by 1 and 2 at 800 Hz: neither is a loss.
    forward = forward / np.diff(places)[steps > 0]
    usual = np.median(forward)
    is_whole_unit = abs(math.log(usual, 1000) - round(math.log(usual, 1000))) < 1e-3
    is_rounded = is_whole_unit and period < 1.9 * usual and np.mean(steps > 1.6 * usual) > 0.01
    longest = usual * (2.1 if is_rounded else 1.6)
    return Pace(1 / float(forward[forward <= longest].mean()), bursts=False)


def _filled(stamps_s: Floats, rate_hz: float, stamps_end_packets: bool) -> Floats:
    """A sample with no stamp gets its time by counting from the one of its packet."""
    known = np.flatnonzero(np.isfinite(stamps_s))
    if len(known) == len(stamps_s):
        return stamps_s
    places = np.arange(len(stamps_s))
    nearest = np.searchsorted(known, places) if stamps_end_packets else None
    if nearest is None:
        nearest = np.searchsorted(known, places, side="right") - 1
    own = known[nearest.clip(0, len(known) - 1)]
    return np.asarray(stamps_s[own] + (places - own) / rate_hz)


def with_every_stamp(pieces: Iterable[Stamped], rate_hz: float) -> Iterator[Stamped]:
    """Mends stamps that are missing, and lone ones that are wrong."""
    stamps_s, samples, last_s = np.empty(0), np.empty(0), 0.0
    before_s, ends_packets, stamps_every_row = math.nan, None, False
    for more_s, more in pieces:
        stamps_s, samples = np.concatenate([stamps_s, more_s]), np.concatenate([samples, more])
        stamps_s = without_strays(stamps_s, before_s)
        known = np.flatnonzero(np.isfinite(stamps_s))
        if len(known) < 3:
            continue
        if ends_packets is None:
            ends_packets = bool(known[0] > 0 and known[0] + 1 == known[1] - known[0])
        stamps_every_row = bool(known[-1] - known[-3] == 2)
        # The last stamp waits for the next, which shows whether it is a stray.
        cut = known[-2] + 1 if ends_packets else known[-1]
        before_s, times_s = stamps_s[known[-2]], _filled(stamps_s, rate_hz, ends_packets)[:cut]
        yield times_s, samples[:cut]
        stamps_s, samples, last_s = stamps_s[cut:], samples[cut:], times_s[-1]
    if stamps_every_row and len(samples) <= 1 + _FOOTER_ROWS:
        stamps_s, samples = stamps_s[np.isfinite(stamps_s)], samples[np.isfinite(stamps_s)]
    if len(samples) and not np.isfinite(stamps_s).any():
        stamps_s[0] = last_s + 1 / rate_hz
    if len(samples):
        yield _filled(stamps_s, rate_hz, bool(ends_packets)), samples


def _forwards(
    pieces: Iterable[Stamped], rate_hz: float, clock_was_set: Callable[[float], None]
) -> Iterator[Stamped]:
    """Time from 0 that runs on across a clock that is set."""
    first_s = last_s = math.nan
    now_s = 0.0
    for stamps_s, samples in pieces:
        if len(stamps_s) == 0:
            continue
        if math.isnan(first_s):
            first_s = last_s = stamps_s[0]
        steps_s = np.diff(stamps_s, prepend=last_s)
        times_s = stamps_s - last_s + now_s
        if len(jumps := np.flatnonzero((steps_s < -_BRIDGED_S) | (steps_s > LONGEST_GAP_S))):
            has_restarted = abs(stamps_s[jumps] - first_s) < _BRIDGED_S
            steps_s[jumps] = np.where(has_restarted, _RESTART_GAP_S, 1 / rate_hz)
            times_s = now_s + np.cumsum(steps_s)
            clock_was_set(times_s[jumps[0]])
        last_s, now_s = stamps_s[-1], times_s[-1]
        yield times_s, samples


def _least_ahead(values: Floats, span: int) -> Floats:
    """The minimum of each value and the `span` after it."""
    blocks = np.r_[values, np.full(2 * span - len(values) % span, np.inf)].reshape(-1, span)
    to_end = np.minimum.accumulate(blocks[:, ::-1], axis=1)[:, ::-1].ravel()
    from_start = np.minimum.accumulate(blocks, axis=1).ravel()
    return np.minimum(to_end[: len(values)], from_start[span : span + len(values)])


def _when_taken(pieces: Iterable[Stamped], rate_hz: float) -> Iterator[Stamped]:
    """Count samples, and trust only the promptest arrivals: after a loss, all are late."""
    span = math.ceil(_LATEST_ARRIVAL_S * rate_hz)
    arrivals_s, samples = np.empty(0), np.empty(0)

    def taken_s() -> Floats:
        counted_s = np.arange(len(arrivals_s)) / rate_hz
        return counted_s + _least_ahead(arrivals_s - counted_s, span)

    for more_s, more in pieces:
        arrivals_s, samples = np.r_[arrivals_s, more_s], np.r_[samples, more]
        yield taken_s()[:-span], samples[:-span]
        arrivals_s, samples = arrivals_s[-span:], samples[-span:]
    yield taken_s(), samples


def _on_the_grid(places: Floats, samples: Floats, done: int, widest: float) -> Iterator[Floats]:
    """From output sample `done` up to the last place. A hole over `widest` is not bridged."""
    holes = np.flatnonzero(np.diff(places) > widest)
    starts, ends = np.ceil(places[holes + 1]).astype(int), places[holes].astype(int) + 1
    long = np.flatnonzero(starts - ends > _PIECE)
    resumes = [*starts[long], int(places[-1]) + 1]
    for end, resume in zip([*ends[long], resumes[-1]], resumes, strict=True):
        for first in range(done, end, _PIECE):
            grid = np.arange(first, min(first + _PIECE, end), dtype=float)
            values = np.interp(grid, places, samples)
            if len(holes):
                hole = np.searchsorted(starts, grid, side="right").clip(max=len(holes) - 1)
                values[(grid >= ends[hole]) & (grid < starts[hole])] = np.nan
            yield values
        yield from missing(resume - max(end, done))
        done = resume


def to_even_rate(
    pieces: Iterable[Stamped],
    rate_hz: float,
    *,
    bursts: bool,
    clock_was_set: Callable[[float], None] = lambda time_s: None,
) -> Iterator[Floats]:
    pieces = _forwards(pieces, rate_hz, clock_was_set)
    places, samples = np.empty(0), np.empty(0)  # in output samples; the last is carried over
    start_s, done = None, 0
    for times_s, more in _when_taken(pieces, rate_hz) if bursts else pieces:
        if len(times_s) == 0:
            continue
        start_s = times_s[0] if start_s is None else start_s
        new = (times_s - start_s) * rate_hz
        whole = np.round(new)
        new = np.where(abs(new - whole) < 0.01, whole, new)
        places, samples = np.maximum.accumulate(np.r_[places[-1:], new]), np.r_[samples[-1:], more]
        yield from _on_the_grid(places, samples, done, 1.01 + _BRIDGED_S * rate_hz)
        done = int(places[-1]) + 1


def counted_times(pieces: Iterable[Stamped], cadence: Cadence, rate_hz: float) -> Iterator[Stamped]:
    """From a counter's values to times, which leave room for the samples that it shows lost."""
    losses, done = Losses(cadence, LONGEST_GAP_S * rate_hz), 0
    for ticks, samples in pieces:
        if len(ticks):
            lost = losses.before(ticks)
            places = done + np.cumsum(1 + np.where(lost == RESTART, _RESTART_GAP_S * rate_hz, lost))
            done = places[-1]
            yield places / rate_hz, samples


def filtered_down(pieces: Iterable[Floats], factor: int) -> Iterator[Floats]:
    """The mean of each `factor` samples. Its nulls lie on all that would fold into the pulse."""
    waiting = np.empty(0)
    for piece in pieces:
        if is_gap(piece) and len(piece) > factor:
            count, left = divmod(len(waiting) + len(piece), factor)
            yield from missing(count)
            waiting = np.full(left, np.nan)
            continue
        waiting = np.concatenate([waiting, piece])
        whole = len(waiting) // factor * factor
        yield waiting[:whole].reshape(-1, factor).mean(axis=1)
        waiting = waiting[whole:]
