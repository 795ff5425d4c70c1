"""What was found out about a sensor."""

from dataclasses import dataclass

from ppg_bridge.decoders import PROTOCOLS
from ppg_bridge.decoders.fields import Layout
from ppg_bridge.decoders.protocol import Decoder
from ppg_signals.ticks import Cadence


@dataclass(frozen=True)
class Link:
    protocol: str
    rate_hz: float
    """As measured."""
    layout: Layout | None = None
    """The fields that are read, where the protocol has several."""
    guessed: bool = False
    """No field showed a pulse, so the choice is to be made again."""
    cadence: Cadence | None = None
    """Of the device's own time or counter, if its samples have one."""

    @property
    def column(self) -> str | None:
        return self.layout.ppg if self.layout else None

    def __str__(self) -> str:
        fields = ""
        if layout := self.layout:
            fields = f", field {layout.ppg!r},"
            if layout.red:
                fields += f" red {layout.red!r},"
            if layout.axes:
                fields += f" acceleration {', '.join(map(repr, layout.axes))},"
        return f"{self.protocol}{fields} at {self.rate_hz:.1f} Hz"

    def decoder(self) -> Decoder:
        protocol = PROTOCOLS[self.protocol]
        if protocol.field_decoder:
            return protocol.field_decoder(self.layout)
        return protocol.decoder()
