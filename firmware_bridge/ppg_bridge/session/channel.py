"""Takes a known sensor's bytes into a stream: decode, repair, pace, push."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.decoders.sample import MISSING, Sample
from ppg_bridge.session.events import Arrival
from ppg_bridge.session.link import Link
from ppg_bridge.session.pacing import Lost, Pacer, delivery_jitter_s
from ppg_bridge.session.repair import Repair
from ppg_bridge.session.settings import Settings
from ppg_sdk import Reading


class Channel:
    def __init__(self, link: Link, settings: Settings, probed: Sequence[Arrival]) -> None:
        """Starts by replaying what the rate probe heard."""
        self.link = link
        self.protocol = PROTOCOLS[link.protocol]
        self.stream = settings.stream(link.rate_hz)
        self._decoder = link.decoder()
        self._repair = None if self.protocol.has_checksum else Repair()
        self.newest = MISSING
        """The last whole sample that reached the stream."""

        decoded = [(time_s, samples) for time_s, data in probed if (samples := self.decode(data))]
        counts = [(time_s, len(samples)) for time_s, samples in decoded]
        self.pacer = Pacer(link.rate_hz, delivery_jitter_s(counts, link.rate_hz))
        self.replayed_s = 0.0
        """The time of the replay's last reading. Those seconds have been reported already."""
        for time_s, samples in decoded:
            for reading in self.advance(samples, time_s):
                self.replayed_s = reading.time_s
        self.pacer.forget_drift()

    def decode(self, data: bytes) -> list[Sample]:
        samples = self._decoder.feed(data)
        return self._repair.feed(samples) if self._repair else samples

    def advance(self, samples: list[Sample], now_s: float) -> Iterator[Reading]:
        """Take the samples that have just come, if any, and yield the readings that are due."""
        self.pacer.add(samples, now_s)
        for step in self.pacer.release(now_s):
            if isinstance(step, Lost):
                yield from self.stream.skip(step.sample_count / self.link.rate_hz)
            else:
                yield from self._push(step)

    def _push(self, samples: list[Sample]) -> Iterator[Reading]:
        for sample in reversed(samples):
            if sample is not MISSING:
                self.newest = sample
                break
        for off, run in groupby(samples, attrgetter("sensor_off")):
            values = [sample.value for sample in run]
            if off:
                yield from self.stream.skip(len(values) / self.link.rate_hz, "sensor_off")
            else:
                yield from self.stream.push(values)
