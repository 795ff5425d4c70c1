"""What a session is given."""

from typing import NamedTuple


class Event(NamedTuple):
    """What one wait on a port brought. These and cuff readings are all that a recording holds."""

    time_s: float
    """Since the session began, on a clock that never steps."""
    utc_s: float
    data: bytes | None
    """None while the port is not open."""
    problem: str | None = None
    """What is known to be wrong with the port."""


class Arrival(NamedTuple):
    """Bytes that one stage keeps, so that the next can read them again."""

    time_s: float
    data: bytes
