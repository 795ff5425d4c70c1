"""What a user may say about a sensor. Whatever is left out is found from its bytes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from ppg_bridge.decoders import PROTOCOLS
from ppg_sdk import Alarms, SettingError, Stream
from ppg_sdk.arguments import as_curve, number_between, one_of
from ppg_sdk.stream import Polarity
from ppg_signals.accelerometer import split_choice

_ANY_RATE_HZ = 100  # for a stream that gets no samples


@dataclass(frozen=True)
class Settings:
    protocol: str | None = None
    baud: int | None = None
    rate_hz: float | None = None
    """The rate is always measured. This is used until that is as exact, and must agree with it."""
    column: str | None = None
    """Where the protocol has several fields: a label, or a position from 1."""
    polarity: Polarity = "auto"
    model: str | os.PathLike[str] | None = None
    red: str | None = None
    acceleration: str | None = None
    """Three fields, as "X,Y,Z" or "X,Y,Z,UNIT", or "none"."""
    spo2_curve: Sequence[float] | None = None
    low_bpm: float = 50
    high_bpm: float = 120
    pause_s: float = 3
    low_spo2_percent: float = 90

    def __post_init__(self) -> None:
        if self.protocol is not None:
            one_of("protocol", self.protocol, *PROTOCOLS)
        if self.baud is not None:
            number_between("baud", self.baud, 300, 4_000_000)
        for name in "column", "red", "acceleration":
            if not isinstance(value := getattr(self, name), str | None):
                raise SettingError(f"{name} must be text, not {value!r}")
        try:
            split_choice(self.acceleration or "none")
        except ValueError as error:
            raise SettingError(str(error)) from error
        if self.spo2_curve is not None:
            object.__setattr__(self, "spo2_curve", as_curve(self.spo2_curve))
        # Making these checks the other settings.
        self.stream(_ANY_RATE_HZ if self.rate_hz is None else self.rate_hz)
        self.alarms()

    @property
    def rhythm_classes(self) -> tuple[str, ...]:
        return self.stream().rhythm_classes

    def stream(self, rate_hz: float = _ANY_RATE_HZ) -> Stream:
        return Stream(rate_hz, polarity=self.polarity, model=self.model, spo2_curve=self.spo2_curve)

    def alarms(self) -> Alarms:
        return Alarms(
            low_bpm=self.low_bpm,
            high_bpm=self.high_bpm,
            pause_s=self.pause_s,
            low_spo2_percent=self.low_spo2_percent,
        )
