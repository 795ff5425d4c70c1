"""Takes a known sensor's bytes into a stream: decode, repair, count, pace, push."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

import numpy as np

from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.decoders.sample import MISSING, Sample
from ppg_bridge.errors import SensorError
from ppg_bridge.session.counting import LossFiller
from ppg_bridge.session.log import SensorLog
from ppg_bridge.session.pacing import Lost, Pacer
from ppg_bridge.session.rate_probe import Probed
from ppg_bridge.session.rate_watch import RateWatch
from ppg_bridge.session.repair import Repair
from ppg_bridge.session.settings import Settings
from ppg_sdk import Reading, Status
from ppg_sdk.decisions.thresholds import DOUBTFUL_TIMING_S

_NO_ROW = (math.nan,) * 3
_COUNTS_WITHIN_S = 0.1  # a rougher clock shows only large losses, as the host's does
_MOST_WANDER_S = 0.3  # beyond the link's jitter: it would move a heart rate by 3%
_PLAIN_LOSS_S = 0.6  # beyond the link's jitter
_MOST_AHEAD_S = 3
_GAP_EXPLAINS_S = 8  # a stream takes this long to recover
_REPORT_LOSSES_EVERY_S = 60


class Channel:
    def __init__(self, probed: Probed, settings: Settings, log: SensorLog) -> None:
        """Starts by replaying what the rate probe heard."""
        self.link = link = probed.link
        self.protocol = PROTOCOLS[link.protocol]
        self.stream = settings.stream(link.rate_hz)
        self._takes_red = settings.spo2_curve is not None
        self._takes_acceleration = (settings.acceleration or "").strip().casefold() != "none"
        self._decoder, self._log = link.decoder(), log
        self._repair = None if self.protocol.has_checksum else Repair()
        self._filler = LossFiller(link.cadence, link.rate_hz) if link.cadence else None
        self._is_counted = self.protocol.counts_losses or (
            link.cadence is not None and link.cadence.tolerance < _COUNTS_WITHIN_S * link.rate_hz
        )
        self._watch = RateWatch(probed)
        self.pacer = Pacer(link.rate_hz, probed.deliveries, self._is_counted)
        self.newest = MISSING
        """The last whole sample that reached the stream."""
        self.rate_has_changed = False
        """Whether the rate must be measured from the start."""
        self._missing = 0  # samples, since they were last reported
        self._reported_s = self._checked_s = self._doubted_s = -math.inf
        self._last_gap_s = self._last_loss_s = -math.inf

        self.replayed: list[Reading] = []
        for time_s, data in probed.arrivals:
            self._add(self.decode(data), time_s)
            self.replayed += self._release(time_s)
        self.pacer.forget_wander()
        self.origin_s = self.pacer.start_s
        """The host's time at the stream's time 0, as it was first found."""

    def decode(self, data: bytes) -> list[Sample]:
        samples = self._decoder.feed(data)
        if self._repair:
            samples = self._repair.feed(samples)
        return self._filler.feed(samples) if self._filler else samples

    def advance(self, samples: list[Sample], now_s: float) -> Iterator[Reading]:
        """Take the samples that have just come, if any, and yield the readings that are due."""
        if not samples:
            return
        self._add(samples, now_s)
        if now_s - self._checked_s >= 1:
            self._checked_s = now_s
            self._check_timing(now_s)
        for reading in self._release(now_s):
            if self._is_ahead():
                self.rate_has_changed = True
                return
            if reading.status is Status.GAP:
                self._last_gap_s = now_s
            yield reading

    def problem(self, reading: Reading, now_s: float) -> SensorError | None:
        """What about the link keeps that reading from being whole."""
        if reading.status is Status.OK or reading.status is Status.SENSOR_OFF:
            return None
        if now_s - self._last_gap_s < _GAP_EXPLAINS_S:
            return SensorError("samples were lost or damaged on the way: check the link")
        if now_s - self._doubted_s <= DOUBTFUL_TIMING_S:
            return SensorError(
                "samples come too unevenly to time single beats, and some may be lost: "
                "check the link, or send a time or a counter with them"
            )
        return None

    def _is_ahead(self) -> bool:
        """More samples have come than there was time for."""
        ahead_s = self.origin_s - self.pacer.start_s
        return ahead_s > _MOST_AHEAD_S + self.pacer.deliveries.tolerance_s

    def _add(self, samples: list[Sample], now_s: float) -> None:
        if samples:
            self._watch.note(len(samples), now_s)
            self.pacer.add(samples, now_s)

    def _check_timing(self, now_s: float) -> None:
        pacer = self.pacer
        excess_s = pacer.wander_s - pacer.deliveries.tolerance_s
        if excess_s > 0 and not self._is_counted:
            self._doubt_timing(now_s)
            lately_lost = now_s - self._last_loss_s < DOUBTFUL_TIMING_S
            self.rate_has_changed |= lately_lost or excess_s > _MOST_WANDER_S
        self.rate_has_changed |= self._watch.has_changed(excess_s > 0 or pacer.is_holding)
        if rate_hz := self._watch.better_rate_hz(now_s, pacer.start_s - self.origin_s):
            self.stream.correct_rate(rate_hz)
            pacer.rate_hz, pacer.deliveries = rate_hz, self._watch.deliveries
            self.link = replace(self.link, rate_hz=rate_hz)
        if self._missing and now_s - self._reported_s >= _REPORT_LOSSES_EVERY_S:
            self._log.warning("%d samples were lost or damaged", self._missing)
            self._missing, self._reported_s = 0, now_s

    def _doubt_timing(self, now_s: float) -> None:
        if now_s - self._doubted_s > DOUBTFUL_TIMING_S:
            self._log.warning("samples come unevenly, and some may be lost")
        self._doubted_s = now_s
        self.stream.doubt_timing()

    def _note_loss(self, sample_count: int, now_s: float) -> None:
        """Where a loss was only just large enough to be seen, others may have been missed."""
        self._missing, self._last_loss_s = self._missing + sample_count, now_s
        plain_s = _PLAIN_LOSS_S + self.pacer.deliveries.tolerance_s
        if not self._is_counted and sample_count < plain_s * self.pacer.rate_hz:
            self._doubt_timing(now_s)

    def _release(self, now_s: float) -> Iterator[Reading]:
        for step in self.pacer.release():
            if isinstance(step, Lost):
                self._note_loss(step.sample_count, now_s)
                yield from self.stream.skip(step.sample_count / self.pacer.rate_hz)
                continue
            for sample in step:
                if sample is not MISSING:
                    self.newest = sample
            if not any(sample.sensor_off for sample in step):
                yield from self._push(step)
                continue
            for sensor_off, run in groupby(step, attrgetter("sensor_off")):
                if sensor_off:
                    yield from self.stream.skip(len(list(run)) / self.pacer.rate_hz, "sensor_off")
                else:
                    yield from self._push(list(run))

    def _push(self, samples: list[Sample]) -> list[Reading]:
        self._missing += sum(math.isnan(sample.value) for sample in samples)
        red = acceleration_g = None
        if self._takes_red:
            red = np.array([sample.red for sample in samples], float)
        if self._takes_acceleration and any(each.acceleration_g is not None for each in samples):
            acceleration_g = np.array([each.acceleration_g or _NO_ROW for each in samples], float)
        values = np.array([sample.value for sample in samples], float)
        return self.stream.push(values, red=red, acceleration_g=acceleration_g)
