"""The serial protocols. Each has a decoder, and an encoder for the simulated sensor."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ppg_bridge.decoders import contec_v7, five_byte, framed, nonin, text
from ppg_bridge.decoders.sample import Decoder, Sample


class LineSettings(NamedTuple):
    baud: int
    parity: str = "N"


@dataclass(frozen=True)
class Protocol:
    decoder: Callable[[], Decoder]
    encode: Callable[[Sample, int, float], bytes]
    """From a sample, its index and the rate."""
    lines: tuple[LineSettings, ...]
    """The usual settings first."""
    span: tuple[int, int]
    """The lowest and highest value of the wave."""
    rate_hz: float | None = None
    """None where the sender chooses."""
    checked: bool = False
    """Whether a damaged value is always caught."""


def _at_any_rate(encode: Callable[[Sample, int], bytes]) -> Callable[[Sample, int, float], bytes]:
    return lambda sample, index, rate_hz: encode(sample, index)


def _encode_framed(sample: Sample, index: int, rate_hz: float) -> bytes:
    return framed.encode([int(sample.value)], index, rate_hz, sample.sensor_off)


_FAST, _SLOW, _ODD = LineSettings(115_200), LineSettings(9600), LineSettings(19_200, "O")
_SKETCH_LINES = (_FAST, _SLOW, *map(LineSettings, (57_600, 250_000, 38_400, 19_200, 230_400)))
_RAW_LIGHT = 130_600, 130_000  # a MAX30102's counts, which fall with each beat

# In the order that detection tries them: those that chance can pass come last.
PROTOCOLS = {
    "framed": Protocol(framed.Framed, _encode_framed, _SKETCH_LINES, _RAW_LIGHT, checked=True),
    "nonin-2": Protocol(
        nonin.NoninFormat2, _at_any_rate(nonin.encode_2), (_SLOW,), (0, 254), 75, True
    ),
    "nonin-7": Protocol(
        nonin.NoninFormat7, _at_any_rate(nonin.encode_7), (_SLOW,), (0, 65_535), 75, True
    ),
    "contec-v7": Protocol(
        contec_v7.ContecV7,
        _at_any_rate(contec_v7.encode),
        (_FAST, LineSettings(19_200)),
        (0, 127),
        60,
    ),
    "contec-legacy": Protocol(
        five_byte.ContecLegacy, _at_any_rate(five_byte.encode), (_ODD,), (0, 127), 60
    ),
    "berrymed": Protocol(
        five_byte.BerryMed, _at_any_rate(five_byte.encode), (_FAST,), (1, 100), 100
    ),
    "text": Protocol(text.TextLines, _at_any_rate(text.encode), _SKETCH_LINES, _RAW_LIGHT),
}
