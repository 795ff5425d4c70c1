"""The first seconds from a sensor: its true rate, and which of its fields is the pulse.

A stream needs 8 s before its first value anyway, so measuring for 7 s and replaying costs nothing.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.decoders.sample import Decoder, Sample
from ppg_bridge.decoders.text import TextLines
from ppg_bridge.detection import Arrival
from ppg_bridge.errors import SensorError
from ppg_bridge.settings import Settings
from ppg_sdk import find_pulse, frontend
from ppg_signals.files.channels import named_ppg
from ppg_signals.timing import RATE_TOLERANCE, arrival_rate

_SPAN_S = 7.0
_SPAN_TO_CHOOSE_S = 9.5
_LONGEST_PAUSE_S = 2.5
_MOST_SAMPLES = 30_000  # three times what the fastest sensor sends
_MOST_FIELDS = 12
_TWINS = "contec-legacy", "berrymed"


@dataclass(frozen=True)
class Link:
    """What was found out about a sensor."""

    protocol: str
    rate_hz: float
    column: str | None = None
    guessed: bool = False
    """No field showed a pulse, so the choice is to be made again."""

    def __str__(self) -> str:
        field = f", field {self.column!r}," if self.column else ""
        return f"{self.protocol}{field} at {self.rate_hz:.1f} Hz"

    def decoder(self) -> Decoder:
        return TextLines(self.column) if self.column else PROTOCOLS[self.protocol].decoder()


def _check_rate(rate_hz: float, given_hz: float | None) -> float:
    if rate_hz < 0.99 * frontend.MIN_RATE_HZ:
        raise SensorError(
            f"the sensor sends {rate_hz:.3g} samples a second, "
            f"and {frontend.MIN_RATE_HZ} are needed: "
            "in its sketch, print every raw sample, lower sampleAverage or any delay(), "
            "or raise sampleRate or the baud rate"
        )
    if rate_hz > 1.01 * frontend.MAX_RATE_HZ:
        raise SensorError(
            f"the sensor sends {rate_hz:,.0f} samples a second, and {frontend.MAX_RATE_HZ} is the "
            "limit: slow it down, or give saved data to `ppg analyze`"
        )
    if given_hz and abs(given_hz - rate_hz) > RATE_TOLERANCE * rate_hz:
        raise SensorError(
            f"the rate was given as {given_hz:g} Hz, but the sensor sends {rate_hz:.4g}"
        )
    return min(max(rate_hz, frontend.MIN_RATE_HZ), frontend.MAX_RATE_HZ)


class Survey:
    def __init__(self, protocol: str, settings: Settings, heard: Iterable[Arrival] = ()) -> None:
        self.protocol, self._settings = protocol, settings
        self._decoder = PROTOCOLS[protocol].decoder()
        self._counts: list[tuple[float, int]] = []
        self.arrivals: list[Arrival] = []
        for time_s, data in heard:
            self.feed(data, time_s)

    def feed(self, data: bytes, now_s: float) -> list[Sample]:
        if self.arrivals and now_s - self.arrivals[-1].time_s > _LONGEST_PAUSE_S:
            self.arrivals, self._counts = [], []
        self.arrivals.append(Arrival(now_s, data))
        if samples := self._decoder.feed(data):
            self._counts.append(
                (now_s, len(samples) + (self._counts[-1][1] if self._counts else 0))
            )
        return samples

    def conclude(self) -> Link | None:
        """None until enough has come. Raises SensorError if the sensor cannot be used."""
        if len(self._counts) < 4:
            return None
        fields = self._fields()
        span_s = self._counts[-1][0] - self._counts[0][0]
        if (
            span_s < (_SPAN_TO_CHOOSE_S if len(fields) > 1 else _SPAN_S)
            and self._counts[-1][1] < _MOST_SAMPLES
        ):
            return None
        rate_hz = _check_rate(arrival_rate(*np.array(self._counts).T), self._settings.rate_hz)
        protocol = self.protocol
        if protocol in _TWINS and not self._settings.protocol:
            protocol = min(_TWINS, key=lambda twin: abs((PROTOCOLS[twin].rate_hz or 0) - rate_hz))
        if len(fields) <= 1:
            return Link(protocol, rate_hz, next(iter(fields), None))
        qualities = {field: self._quality(field, rate_hz) for field in fields[::-1]}
        best = max(qualities, key=qualities.__getitem__)
        return Link(protocol, rate_hz, best, guessed=qualities[best] == 0)

    def _fields(self) -> list[str]:
        """Those that may be the pulse."""
        if not isinstance(self._decoder, TextLines):
            return []
        names, column = self._decoder.names, self._settings.column
        if column is None:
            return [names[place] for place in named_ppg(dict(enumerate(names)))][
                :_MOST_FIELDS
            ] or names[:1]
        if column.strip().casefold() not in [*names, *map(str, range(1, len(names) + 1))]:
            raise SensorError(f"its lines have no field '{column}', only: {', '.join(names)}")
        return [column]

    def _quality(self, field: str, rate_hz: float) -> float:
        samples = TextLines(field).feed(b"".join(each.data for each in self.arrivals))
        return find_pulse([each.value for each in samples], rate_hz)[0]
