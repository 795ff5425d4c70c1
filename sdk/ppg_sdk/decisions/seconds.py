"""A yes or no for each of the last 30 seconds."""

from ppg_sdk.network import FULL_WINDOW


class RecentSeconds:
    """The newest second has age 0. Seconds that were never added count as no."""

    __slots__ = ("bits",)

    def __init__(self) -> None:
        self.bits = 0
        """As the core and the network take them: the bit for each age is set for a yes."""

    def add(self, yes: bool) -> None:
        self.bits = (self.bits << 1 | yes) & FULL_WINDOW

    def discard(self, age_s: int) -> None:
        self.bits &= ~(1 << age_s)

    def clear(self) -> None:
        self.bits = 0

    @property
    def newest(self) -> bool:
        return self.bits & 1 == 1

    def count(self, last_s: int) -> int:
        return (self.bits % (1 << last_s)).bit_count()
