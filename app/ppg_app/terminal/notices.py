"""What a user is told about a live sensor, beside its readings."""

from collections.abc import Iterable, Iterator

import ppg_command
from ppg_bridge import Update


def _notice(update: Update) -> str | None:
    if update.problem:
        return str(update.problem)
    if update.link:
        return f"Reading {update.link}."
    return None


def with_notices(updates: Iterable[Update]) -> Iterator[Update]:
    """Passes the updates on, and names each new link or problem on standard error."""
    last = None
    for update in updates:
        notice = _notice(update)
        if notice and notice != last:
            ppg_command.note(notice)
            last = notice
        yield update
