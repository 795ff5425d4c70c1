"""What a user may say about a sensor. Whatever is left out is found from its bytes."""

import os
from dataclasses import dataclass

from ppg_bridge.decoders import PROTOCOLS
from ppg_sdk import Stream
from ppg_sdk.arguments import number_between, one_of
from ppg_sdk.stream import Polarity


@dataclass(frozen=True)
class Settings:
    protocol: str | None = None
    baud: int | None = None
    rate_hz: float | None = None
    """The rate is always measured. This makes it an error if the two differ."""
    column: str | None = None
    """In lines of text: a label, or a position from 1."""
    polarity: Polarity = "auto"
    model: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if self.protocol is not None:
            one_of("protocol", self.protocol, *PROTOCOLS)
        if self.baud is not None:
            number_between("baud", self.baud, 300, 4_000_000)
        self.stream(100 if self.rate_hz is None else self.rate_hz)  # which checks the rest

    @property
    def rhythm_classes(self) -> tuple[str, ...]:
        return self.stream(100).rhythm_classes

    def stream(self, rate_hz: float) -> Stream:
        return Stream(rate_hz, polarity=self.polarity, model=self.model)
