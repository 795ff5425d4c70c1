"""Measures a sensor's true rate from its first seconds, and finds which field is the pulse.

A stream needs 8 s before its first value anyway. The probe's bytes are replayed into the stream,
so measuring for 7 s delays nothing. Rare or uneven deliveries take longer to measure.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.decoders.fields import Layout
from ppg_bridge.decoders.framed import Framed
from ppg_bridge.decoders.protocol import Protocol
from ppg_bridge.decoders.sample import Sample
from ppg_bridge.errors import SensorError
from ppg_bridge.session.counting import LossFiller
from ppg_bridge.session.events import Arrival
from ppg_bridge.session.layouts import possible_layouts
from ppg_bridge.session.link import Link
from ppg_bridge.session.rate import (
    Rate,
    believed_rate,
    check_rate,
    clock_rate_hz,
    within_limits,
)
from ppg_bridge.session.settings import Settings
from ppg_sdk import find_pulse
from ppg_signals.deliveries import Deliveries, measure_deliveries
from ppg_signals.ticks import measure_cadence

_MEASURE_S = 7.0
_MEASURE_AND_CHOOSE_S = 9.5  # choosing among fields takes long enough for one to show a pulse
_SLOW_AFTER_S = 12  # then the user is told what is being waited for
_RETRY_SHARE = 0.1  # of the time so far; each try decodes everything again
_KEPT_S = 90
_MOST_SAMPLES = 100_000  # more than the fastest sensor sends meanwhile
_MOST_BYTES = 1 << 23
_SAME_PULSE_BPM = 5

Decoded = list[tuple[float, list[Sample]]]
"""The samples of each arrival, after its time."""


class Probed(NamedTuple):
    link: Link
    rate: Rate
    deliveries: Deliveries
    stated_hz: Sequence[float]
    arrivals: Sequence[Arrival]


def _nearest_in_rate(protocol: Protocol, rate_hz: float) -> Protocol:
    """Of this protocol and its look-alikes."""
    names = protocol.name, *protocol.look_alikes
    alike = [each for each in PROTOCOLS.values() if each.name in names]
    return min(alike, key=lambda each: abs((each.rate_hz or 0) - rate_hz))


def _measured(decoded: Decoded) -> Deliveries | None:
    times_s = np.array([time_s for time_s, samples in decoded if samples])
    counts = np.cumsum([len(samples) for _, samples in decoded if samples], dtype=float)
    return measure_deliveries(times_s, counts)


class RateProbe:
    def __init__(
        self, protocol: Protocol, settings: Settings, heard: Iterable[Arrival] = ()
    ) -> None:
        """`heard` is what came while the protocol was being detected."""
        self.protocol, self._settings = protocol, settings
        self._decoder = protocol.decoder()
        self._arrivals: deque[Arrival] = deque()
        self._first_s: float | None = None  # when the first samples came
        self._next_try_s = _MEASURE_S  # counted from then
        self._heard_s = 0.0
        self._samples = self._bytes = 0
        for time_s, data in heard:
            self.feed(data, time_s)

    @property
    def problem(self) -> SensorError | None:
        if self._heard_s < _SLOW_AFTER_S:
            return None
        return SensorError(
            "the sample rate is still being measured, since samples come rarely or unevenly, or "
            "are being lost: a time or a counter with each packet, or --rate, would settle it"
        )

    def feed(self, data: bytes, now_s: float) -> list[Sample]:
        self._arrivals.append(Arrival(now_s, data))
        self._bytes += len(data)
        while self._arrivals[0].time_s < now_s - _KEPT_S or self._bytes > _MOST_BYTES + len(data):
            self._bytes -= len(self._arrivals.popleft().data)
        if samples := self._decoder.feed(data):
            if self._first_s is None:
                self._first_s = now_s
            self._heard_s = now_s - self._first_s
            self._samples += len(samples)
        return samples

    def result(self) -> Probed | None:
        """None until enough has come. Raises SensorError if the sensor cannot be used."""
        heard_s = self._heard_s
        if self._samples > _MOST_SAMPLES * max(heard_s / _KEPT_S, 1):
            check_rate(Rate(self._samples / max(heard_s, 1), 0), None)
        if heard_s < self._next_try_s:
            return None
        self._next_try_s = heard_s + _RETRY_SHARE * min(heard_s, _KEPT_S)
        layouts: Sequence[Layout | None] = [None]
        if self.protocol.field_decoder:
            data = b"".join(each.data for each in self._arrivals)
            layouts = possible_layouts(self.protocol.field_decoder(None), data, self._settings)
        if len(layouts) > 1 and heard_s < _MEASURE_AND_CHOOSE_S:
            self._next_try_s = _MEASURE_AND_CHOOSE_S
            return None
        probed = self._measure(Link(self.protocol.name, 0, layouts[0]))
        if probed is None or len(layouts) == 1:
            return probed
        links = [replace(probed.link, layout=layout) for layout in layouts]
        return probed._replace(link=self._with_the_pulse(links))

    def _measure(self, link: Link) -> Probed | None:
        decoder = link.decoder()
        decoded = [(time_s, decoder.feed(data)) for time_s, data in self._arrivals]
        if (deliveries := _measured(decoded)) is None:
            return None
        stated_hz = [self._settings.rate_hz]
        ticks = np.array([each.tick for _, samples in decoded for each in samples])
        if cadence := measure_cadence(ticks):
            filler = LossFiller(cadence, within_limits(deliveries.rate_hz))
            filled = [(time_s, filler.feed(samples)) for time_s, samples in decoded]
            deliveries = _measured(filled) or deliveries
            if not cadence.packet_samples:
                stated_hz.append(clock_rate_hz(cadence.per_sample, deliveries.rate_hz))
        protocol = self.protocol
        if self._settings.protocol is None:
            protocol = _nearest_in_rate(protocol, deliveries.rate_hz)
        stated_hz.append(decoder.rate_hz if isinstance(decoder, Framed) else protocol.rate_hz)

        stated = [each for each in stated_hz if each]
        if (rate := believed_rate(deliveries, stated, cadence is not None)) is None:
            return None
        check_rate(rate, self._settings.rate_hz)
        link = Link(protocol.name, within_limits(rate.hz), link.layout, cadence=cadence)
        return Probed(link, rate, deliveries, stated, self._arrivals)

    def _with_the_pulse(self, links: Sequence[Link]) -> Link:
        """A tie goes to the last field, since sketches tend to print the wave last."""
        data = b"".join(each.data for each in self._arrivals)
        pulses = {
            link: find_pulse([each.value for each in link.decoder().feed(data)], link.rate_hz)
            for link in links[::-1]
        }
        rates_bpm = {str(link.column): bpm for link, (share, bpm) in pulses.items() if share}
        if rates_bpm and np.ptp(list(rates_bpm.values())) > _SAME_PULSE_BPM:
            raise SensorError(
                f"the fields {' and '.join(sorted(rates_bpm))} hold different rhythms: "
                "say which is the PPG with --column"
            )
        return replace(max(pulses, key=pulses.__getitem__), guessed=not rates_bpm)
