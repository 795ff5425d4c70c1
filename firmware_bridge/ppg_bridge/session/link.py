"""What was found out about a sensor."""

from dataclasses import dataclass

from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.decoders.protocol import Decoder


@dataclass(frozen=True)
class Link:
    protocol: str
    rate_hz: float
    """As measured."""
    column: str | None = None
    """The field that is read, where the protocol has several."""
    guessed: bool = False
    """No field showed a pulse, so the choice is to be made again."""

    def __str__(self) -> str:
        field = f", field {self.column!r}," if self.column else ""
        return f"{self.protocol}{field} at {self.rate_hz:.1f} Hz"

    def decoder(self) -> Decoder:
        protocol = PROTOCOLS[self.protocol]
        if protocol.field_decoder:
            return protocol.field_decoder(self.column)
        return protocol.decoder()
