"""A link that delivers a signal in packets, late or not at all, to a session with no port."""

import json
import struct

import numpy as np

from ppg_bridge.decoders import fed, framed
from ppg_bridge.decoders.sample import Sample
from ppg_bridge.session import Event, Session, Settings

UTC_S = 1.8e9


def _framed(values, first, rate_hz):
    samples = [Sample(value) for value in values]
    starts = range(0, len(samples), 32)
    return b"".join(framed.encode(samples[at : at + 32], first + at, rate_hz) for at in starts)


def _lines(line):
    def encode(values, first, rate_hz):
        numbered = enumerate(values, first)
        return "".join(line(value, n, rate_hz) + "\n" for n, value in numbered).encode()

    return encode


def _json_batch(values, first, rate_hz):
    return json.dumps({"t": round(1000 * first / rate_hz), "ppg": values}).encode() + b"\n"


ENCODERS = {
    "bare": _lines(lambda value, n, rate_hz: f"{value}"),
    "counter": _lines(lambda value, n, rate_hz: f"{n % 65_536},{value}"),
    "millis": _lines(lambda value, n, rate_hz: f"t:{int(1000 * n / rate_hz)} ir:{value}"),
    "json": _json_batch,
    "framed": _framed,
    "fed": lambda values, first, rate_hz: fed.packet(values, tick=first),
}


def as_counts(wave):
    return np.round(20_000 + 1000 * (wave - np.median(wave)) / np.std(wave)).astype(int).tolist()


def packets(counts, rate_hz, every_s, form="bare", jitter_s=0.0, lost=0.0, stall=(0, 0), seed=0):
    """Each one's time of arrival and bytes. `stall` is from when to when nothing gets through."""
    rng, size, arrival_s = np.random.default_rng(seed), max(round(every_s * rate_hz), 1), 0
    for first in range(0, len(counts) - size + 1, size):
        arrival_s = max(arrival_s, (first + size) / rate_hz + rng.uniform(0, jitter_s))
        if stall[0] <= arrival_s < stall[1]:
            arrival_s = stall[1]
        if rng.random() >= lost:
            yield arrival_s, ENCODERS[form](counts[first : first + size], first, rate_hz)


def events(arrivals, seed=0):
    """As a port is read: a pause to gather bytes, then a wait for more if none have come."""
    rng, now_s, waiting = np.random.default_rng(seed), 0.0, list(arrivals)[::-1]
    while waiting:
        now_s += rng.uniform(0.15, 0.3)
        now_s = max(now_s, min(waiting[-1][0], now_s + 0.3))
        data = b""
        while waiting and waiting[-1][0] <= now_s:
            data += waiting.pop()[1]
        yield Event(now_s, UTC_S + now_s, data)


def run(arrivals, **settings):
    """The updates, having checked that their times are true."""
    session, updates = Session("bed", Settings(**settings)), []
    for event in events(arrivals):
        for update in session.receive(event):
            assert update.reading.time_s == len(updates) + 1
            assert update.reading.time_s <= 1.003 * event.time_s + 1.5
            assert update.utc.timestamp() <= event.utc_s + 0.5
            assert not updates or (update.utc - updates[-1].utc).total_seconds() > 0.85
            updates.append(update)
    return updates


def polar_frame(measurement, form, time_ns, rows):
    """A compressed frame, with a block for each eight samples."""
    size, rows = 3 if measurement == 1 else 2, np.array(rows, int)
    frame = struct.pack("<BQB", measurement, time_ns, form)
    frame += b"".join(int(each).to_bytes(size, "little", signed=True) for each in rows[0])
    differences = np.diff(rows, axis=0)
    for at in range(0, len(differences), 8):
        block = differences[at : at + 8]
        bits = int(abs(block).max()).bit_length() + 1
        packed = sum(int(each) % 2**bits << bits * i for i, each in enumerate(block.flat))
        frame += bytes([bits, len(block)]) + packed.to_bytes(-(-bits * block.size // 8), "little")
    return frame
