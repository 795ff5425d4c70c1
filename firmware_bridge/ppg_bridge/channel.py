"""A known sensor's bytes into a stream: decode, repair, pace, push."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.decoders.sample import MISSING, Sample
from ppg_bridge.detection import Arrival
from ppg_bridge.pacing import Pacer, delivery_jitter_s
from ppg_bridge.repair import Repair
from ppg_bridge.settings import Settings
from ppg_bridge.survey import Link
from ppg_sdk import Reading


class Channel:
    def __init__(self, link: Link, settings: Settings, surveyed: Sequence[Arrival]) -> None:
        """Starts by replaying what the survey heard."""
        self.link = link
        self.stream = settings.stream(link.rate_hz)
        self._decoder = link.decoder()
        self._repair = None if PROTOCOLS[link.protocol].checked else Repair()
        self.newest = MISSING
        """The last whole sample that reached the stream."""

        decoded = [(time_s, samples) for time_s, data in surveyed if (samples := self.decode(data))]
        counts = [(time_s, len(samples)) for time_s, samples in decoded]
        self.pacer = Pacer(link.rate_hz, delivery_jitter_s(counts, link.rate_hz))
        self.replayed_s = 0.0
        for time_s, samples in decoded:
            for reading in self.advance(samples, time_s):
                self.replayed_s = reading.time_s
        self.pacer.settle()

    def decode(self, data: bytes) -> list[Sample]:
        samples = self._decoder.feed(data)
        return self._repair.feed(samples) if self._repair else samples

    def advance(self, samples: list[Sample], now_s: float) -> Iterator[Reading]:
        self.pacer.add(samples, now_s)
        rate_hz = self.link.rate_hz
        for step in self.pacer.release(now_s):
            if isinstance(step, int):
                yield from self.stream.skip(step / rate_hz)
                continue
            self.newest = next(
                (each for each in reversed(step) if each is not MISSING), self.newest
            )
            for off, run in groupby(step, attrgetter("sensor_off")):
                values = [sample.value for sample in run]
                if off:
                    yield from self.stream.skip(len(values) / rate_hz, "sensor_off")
                else:
                    yield from self.stream.push(values)
