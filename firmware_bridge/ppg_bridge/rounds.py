"""One thread that visits many sensors in turn.

Waking a sensor's own thread costs several times as much as reading its port. So while a port
streams steadily, and nothing about it can block, that thread hands it over and sleeps.
"""

import random
import threading
from collections.abc import Callable
from concurrent.futures import Future

from ppg_bridge.connection import GATHER_S
from ppg_bridge.ports.clock import Clock

Visit = Callable[[], bool]
"""It must not wait for anything. It returns whether to come again."""


class Rounds:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._visits: dict[Visit, Future[None]] = {}

    def attend(self, visit: Visit) -> None:
        """Returns when a visit has returned False, and raises what a visit raises."""
        ended = Future[None]()
        with self._lock:
            if not self._visits:
                threading.Thread(target=self._go_round, name="rounds", daemon=True).start()
            self._visits[visit] = ended
        ended.result()

    def _go_round(self) -> None:
        pauses = random.Random(0)
        while True:
            self._clock.sleep(pauses.uniform(*GATHER_S))
            with self._lock:
                visits = list(self._visits.items())
            for visit, ended in visits:
                try:
                    if visit():
                        continue
                    ended.set_result(None)
                except Exception as error:
                    ended.set_exception(error)
                with self._lock:
                    del self._visits[visit]
                    if not self._visits:
                        return
