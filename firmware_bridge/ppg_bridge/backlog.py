"""Updates that wait for their caller, who may be a thread or an event loop."""

import asyncio
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ppg_bridge.session import Update

_MOST_CARRIED = 100  # ended alarms, and as many episodes


def with_endings_of(dropped: Update, kept: Update) -> Update:
    """An alarm or an episode is reported as ended only once, so that must outlive its update."""
    alarms = [each for each in dropped.alarms if each.end_s is not None]
    episodes = [each for each in dropped.reading.episodes if each.end_s is not None]
    if not alarms and not episodes:
        return kept
    reading = replace(kept.reading, episodes=(*episodes[-_MOST_CARRIED:], *kept.reading.episodes))
    return replace(kept, reading=reading, alarms=(*alarms[-_MOST_CARRIED:], *kept.alarms))


def _wake(waiter: asyncio.Future[None]) -> None:
    if not waiter.done():
        waiter.set_result(None)


class Backlog:
    """Each sensor has a bound of its own, so none can crowd out another."""

    def __init__(self, most_each: int) -> None:
        self._most_each = most_each
        self._changed = threading.Condition()
        self._waiting: dict[str, deque[Update]] = {}
        self._order: deque[str] = deque()  # a sensor's id for each update that waits
        self._waiters: list[asyncio.Future[None]] = []
        self._failures: deque[Exception] = deque(maxlen=most_each)
        self.is_closed = False
        self.dropped = 0

    def __len__(self) -> int:
        return len(self._order)

    def put(self, sensor_id: str, updates: Sequence[Update]) -> int:
        """Returns how many older ones were dropped."""
        with self._changed:
            waiting, before = self._waiting.setdefault(sensor_id, deque()), self.dropped
            for update in updates:
                waiting.append(update)
                if len(waiting) <= self._most_each:
                    self._order.append(sensor_id)
                    continue
                oldest = waiting.popleft()
                waiting[0] = with_endings_of(oldest, waiting[0])
                self.dropped += 1
            self._notify()
            return self.dropped - before

    def fail(self, error: Exception) -> None:
        """The caller gets it in place of an update."""
        with self._changed:
            self._failures.append(error)
            self._notify()

    def withdraw(self, sensor_id: str) -> list[Update]:
        with self._changed:
            self._order = deque(each for each in self._order if each != sensor_id)
            return list(self._waiting.pop(sensor_id, ()))

    def close(self) -> None:
        with self._changed:
            self.is_closed = True
            self._notify()

    def _notify(self) -> None:
        self._changed.notify_all()
        for waiter in self._waiters:
            with suppress(RuntimeError):  # its loop has closed
                waiter.get_loop().call_soon_threadsafe(_wake, waiter)
        self._waiters.clear()

    def _is_ready(self) -> bool:
        return bool(self._order or self._failures or self.is_closed)

    def _take(self) -> Update | None:
        if self.is_closed:
            return None
        if self._failures:
            raise self._failures.popleft()
        return self._waiting[self._order.popleft()].popleft()

    def get(self) -> Update | None:
        """None once it is closed."""
        with self._changed:
            self._changed.wait_for(self._is_ready)
            return self._take()

    async def get_async(self) -> Update | None:
        """The same. If it is cancelled, no update is lost."""
        await asyncio.sleep(0)  # a long backlog must not keep the loop's other tasks waiting
        while True:
            with self._changed:
                if self._is_ready():
                    return self._take()
                waiter = asyncio.get_running_loop().create_future()
                self._waiters = [each for each in self._waiters if not each.done()] + [waiter]
            await waiter
