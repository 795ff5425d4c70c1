"""What a user may say about a sensor. Whatever is left out is found from its bytes."""

import os
from dataclasses import dataclass

from ppg_bridge.decoders import PROTOCOLS
from ppg_sdk import Stream
from ppg_sdk.arguments import number_between, one_of
from ppg_sdk.stream import Polarity

_ANY_RATE_HZ = 100  # for a stream that gets no samples


@dataclass(frozen=True)
class Settings:
    protocol: str | None = None
    baud: int | None = None
    rate_hz: float | None = None
    """The rate is always measured. This makes it an error if the two differ."""
    column: str | None = None
    """Where the protocol has several fields: a label, or a position from 1."""
    polarity: Polarity = "auto"
    model: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if self.protocol is not None:
            one_of("protocol", self.protocol, *PROTOCOLS)
        if self.baud is not None:
            number_between("baud", self.baud, 300, 4_000_000)
        # Making a stream checks the other settings.
        self.stream(_ANY_RATE_HZ if self.rate_hz is None else self.rate_hz)

    @property
    def rhythm_classes(self) -> tuple[str, ...]:
        return self.stream(_ANY_RATE_HZ).rhythm_classes

    def stream(self, rate_hz: float) -> Stream:
        return Stream(rate_hz, polarity=self.polarity, model=self.model)
