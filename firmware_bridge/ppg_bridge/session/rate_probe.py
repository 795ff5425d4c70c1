"""Measures a sensor's true rate from its first seconds, and finds which field is the pulse.

A stream needs 8 s before its first value anyway. The probe's bytes are replayed into the stream,
so measuring for 7 s delays nothing.
"""

from collections.abc import Iterable

import numpy as np

from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.decoders.protocol import Protocol
from ppg_bridge.decoders.sample import Sample
from ppg_bridge.errors import SensorError
from ppg_bridge.session.events import Arrival
from ppg_bridge.session.link import Link
from ppg_bridge.session.settings import Settings
from ppg_sdk import find_pulse, frontend
from ppg_signals.files.channels import named_ppg
from ppg_signals.timing import RATE_TOLERANCE, arrival_rate

_MEASURE_S = 7.0
_MEASURE_AND_CHOOSE_S = 9.5  # choosing among fields takes long enough for one to show a pulse
_LONGEST_PAUSE_S = 2.5  # after a longer one, the measurement starts again
_FEWEST_ARRIVALS = 4
_MOST_SAMPLES = 30_000  # three times what the fastest sensor sends meanwhile
_MOST_FIELDS = 12  # each one that is tried costs a stream
_CLOCK_ERROR = 0.01  # a sensor at the very limit of the rates may be measured just beyond it


def _usable_rate_hz(rate_hz: float, given_hz: float | None) -> float:
    if rate_hz < (1 - _CLOCK_ERROR) * frontend.MIN_RATE_HZ:
        raise SensorError(
            f"the sensor sends {rate_hz:.3g} samples a second, "
            f"and {frontend.MIN_RATE_HZ} are needed: "
            "in its sketch, print every raw sample, lower sampleAverage or any delay(), "
            "or raise sampleRate or the baud rate"
        )
    if rate_hz > (1 + _CLOCK_ERROR) * frontend.MAX_RATE_HZ:
        raise SensorError(
            f"the sensor sends {rate_hz:,.0f} samples a second, and {frontend.MAX_RATE_HZ} is the "
            "limit: slow it down, or give saved data to `ppg analyze`"
        )
    if given_hz and abs(given_hz - rate_hz) > RATE_TOLERANCE * rate_hz:
        raise SensorError(
            f"the rate was given as {given_hz:g} Hz, but the sensor sends {rate_hz:.4g}"
        )
    return min(max(rate_hz, frontend.MIN_RATE_HZ), frontend.MAX_RATE_HZ)


def _nearest_in_rate(protocol: Protocol, rate_hz: float) -> Protocol:
    """Of this protocol and its look-alikes."""
    names = protocol.name, *protocol.look_alikes
    alike = [each for each in PROTOCOLS.values() if each.name in names]
    return min(alike, key=lambda each: abs((each.rate_hz or 0) - rate_hz))


class RateProbe:
    def __init__(
        self, protocol: Protocol, settings: Settings, heard: Iterable[Arrival] = ()
    ) -> None:
        """`heard` is what came while the protocol was being detected."""
        self.protocol, self._settings = protocol, settings
        self._field_decoder = protocol.field_decoder(None) if protocol.field_decoder else None
        self._decoder = self._field_decoder or protocol.decoder()
        self.arrivals: list[Arrival] = []
        self._totals: list[tuple[float, int]] = []  # when samples came, and how many had by then
        for time_s, data in heard:
            self.feed(data, time_s)

    def feed(self, data: bytes, now_s: float) -> list[Sample]:
        if self.arrivals and now_s - self.arrivals[-1].time_s > _LONGEST_PAUSE_S:
            self.arrivals, self._totals = [], []
        self.arrivals.append(Arrival(now_s, data))
        if samples := self._decoder.feed(data):
            before = self._totals[-1][1] if self._totals else 0
            self._totals.append((now_s, before + len(samples)))
        return samples

    def result(self) -> Link | None:
        """None until enough has come. Raises SensorError if the sensor cannot be used."""
        if len(self._totals) < _FEWEST_ARRIVALS:
            return None
        fields = self._candidate_fields()
        (first_s, _), (last_s, count) = self._totals[0], self._totals[-1]
        needed_s = _MEASURE_AND_CHOOSE_S if len(fields) > 1 else _MEASURE_S
        if last_s - first_s < needed_s and count < _MOST_SAMPLES:
            return None

        measured_hz = arrival_rate(*np.array(self._totals).T)
        rate_hz = _usable_rate_hz(measured_hz, self._settings.rate_hz)
        name = self._settings.protocol or _nearest_in_rate(self.protocol, rate_hz).name
        if len(fields) <= 1:
            return Link(name, rate_hz, fields[0] if fields else None)
        # A tie goes to the last field, since sketches tend to print the wave last.
        shares = {field: self._pulse_share(Link(name, rate_hz, field)) for field in fields[::-1]}
        best = max(shares, key=shares.__getitem__)
        return Link(name, rate_hz, best, guessed=shares[best] == 0)

    def _candidate_fields(self) -> list[str]:
        """Those that may be the pulse. There are none if the protocol has no named fields."""
        if self._field_decoder is None:
            return []
        names, column = self._field_decoder.names, self._settings.column
        if column is None:
            likely = [names[place] for place in named_ppg(dict(enumerate(names)))]
            return likely[:_MOST_FIELDS] or names[:1]
        positions = [str(place + 1) for place in range(len(names))]
        if column.strip().casefold() not in names + positions:
            raise SensorError(f"its lines have no field '{column}', only: {', '.join(names)}")
        return [column]

    def _pulse_share(self, link: Link) -> float:
        """The share of the time so far in which that field shows a pulse."""
        samples = link.decoder().feed(b"".join(each.data for each in self.arrivals))
        return find_pulse([each.value for each in samples], link.rate_hz)[0]
