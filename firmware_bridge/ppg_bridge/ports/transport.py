"""All that a connection knows about where its bytes come from."""

from typing import NamedTuple, Protocol

from ppg_bridge.decoders.protocol import LineSettings


class Received(NamedTuple):
    data: bytes
    time_s: float
    """When the last of them came, as nearly as is known."""
    was_waiting: bool = False
    """They were there when asked for, and this link can be asked with a `gather_s` of 0."""


class Transport(Protocol):
    def open(self, line: LineSettings) -> None:
        """Raises SensorError. After the first time, it must find the very same device."""

    def exchange(self, line: LineSettings, outgoing: bytes, gather_s: float) -> Received:
        """Send, let bytes gather, and take them. If there are none, wait a little for the first.

        With a `gather_s` of 0, it does not wait at all. Raises SensorError when the link is lost.
        """

    def trouble(self) -> str | None:
        """What may be spoiling a link that is open. It can be slow to find out."""

    def close(self, farewell: bytes = b"") -> None:
        """It may be opened again."""


LONGEST_WAIT_S = 0.3
"""For the first bytes, so that a silent sensor still gets its updates on time."""
