"""Time and waiting, behind one object so that tests can run faster than real time."""

import select
import time


class Clock:
    def now_s(self) -> float:
        """Unlike `utc_s`, this does not jump when the system's clock is set."""
        return time.monotonic()

    def utc_s(self) -> float:
        return time.time()

    def sleep(self, duration_s: float) -> None:
        time.sleep(duration_s)

    def wait_for(self, descriptor: int, timeout_s: float) -> bool:
        """Whether the file became readable, or broke, in time."""
        # select() cannot watch the high descriptors that a gateway with many ports has.
        watch = select.poll()
        watch.register(descriptor, select.POLLIN)
        return bool(watch.poll(1000 * timeout_s))
