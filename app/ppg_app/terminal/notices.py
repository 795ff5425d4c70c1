"""What a user is told about a live sensor, beside its readings."""

import ppg_command
from ppg_bridge import Update
from ppg_bridge.session.link import Link

_SAME_RATE_WITHIN = 0.02  # it is corrected all the time, which is no news


def _is_news(link: Link, told: Link | None) -> bool:
    if told is None or (link.protocol, link.layout) != (told.protocol, told.layout):
        return True
    return abs(link.rate_hz / told.rate_hz - 1) > _SAME_RATE_WITHIN


class Notices:
    def __init__(self) -> None:
        self._link: Link | None = None
        self._problem: str | None = None

    def tell(self, update: Update) -> None:
        """Names each new link or problem on standard error."""
        if update.link and _is_news(update.link, self._link):
            ppg_command.note(f"Reading {update.link}.")
            self._link = update.link
        problem = None if update.problem is None else str(update.problem)
        if problem and problem != self._problem:
            ppg_command.note(problem)
            self._link = self._link if update.link else None
        self._problem = problem
