"""All that the rest of the bridge knows about a protocol."""

import typing
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ppg_bridge.decoders.fields import FieldDecoder, Layout
from ppg_bridge.decoders.sample import Sample


class Decoder(typing.Protocol):
    """Turns bytes into samples.

    It does no I/O, buffers at most one frame, and gives the same samples however its input is cut.
    """

    def feed(self, data: bytes) -> list[Sample]: ...


class LineSettings(NamedTuple):
    baud: int
    parity: str = "N"
    """As pyserial spells it: N for none, O for odd, E for even."""


class Commands(NamedTuple):
    """What the host sends. An empty command is never sent."""

    start: bytes = b""
    """Goes to any silent port, so it must be harmless to every other device."""
    keep_alive: bytes = b""
    keep_alive_every_s: float = 0
    stop: bytes = b""
    """Sent before the port is closed."""


@dataclass(frozen=True, kw_only=True)
class Protocol:
    name: str
    """As `--protocol` takes it."""
    decoder: Callable[[], Decoder]
    encode: Callable[[Sample, int, float], bytes]
    """For the simulated sensor. It takes a sample, the sample's index and the rate in Hz."""
    lines: tuple[LineSettings, ...]
    """The settings that its devices use, the most usual first. None if it needs no wire."""
    value_range: tuple[int, int]
    """What the simulated sensor sends for the foot of the pulse, and for its peak."""
    rate_hz: float | None = None
    """The nominal sample rate, or None where the sender chooses it."""
    has_checksum: bool = False
    """Without one, a lone wild value is taken for a damaged byte."""
    commands: Commands = field(default_factory=Commands)
    sends_for_s: float | None = None
    """How long a device sends after a start or keep-alive command. None if it sends unasked."""
    look_alikes: tuple[str, ...] = ()
    """The protocols with the same frames. The measured rate tells them apart."""
    field_decoder: Callable[[Layout | None], FieldDecoder] | None = None
    """Where any of several fields may be the pulse. With no layout, it takes the likeliest."""
    counts_losses: bool = False
    """Its frames are numbered, and its decoder puts MISSING for each sample that was lost."""
    bytes_to_detect: int = 1000
    """Enough for it to show itself, and quick to decode again."""
    samples_to_detect: int = 12
    """This many whole samples are too many for random bytes to have given."""


SKETCH_LINES = tuple(map(LineSettings, (115_200, 9600, 57_600, 250_000, 38_400, 19_200, 230_400)))
"""The baud rates that Arduino sketches use."""

RAW_LIGHT_RANGE = 130_600, 130_000
"""A MAX30102's counts, which fall with each beat."""
