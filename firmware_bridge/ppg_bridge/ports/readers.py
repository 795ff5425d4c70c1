"""Which other programs are reading a serial port. Linux lets any number share its bytes."""

import os
import stat
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

_FRESH_S = 5  # one look at every process serves all ports for this long
_LOOKING = threading.Lock()


def _devices_read_by(process: Path) -> list[str]:
    """One that holds a pty's master end is the sensor, and keeps the other end open unread."""
    devices: list[str] = []
    own_ptys: set[str] = set()
    for link in (process / "fd").iterdir():
        with suppress(OSError):
            target = str(link.readlink())
            if target.endswith("/ptmx"):
                index = (process / "fdinfo" / link.name).read_text().partition("tty-index:")[2]
                own_ptys.update(f"/dev/pts/{number}" for number in index.split()[:1])
            elif target.startswith("/dev/") and link.lstat().st_mode & stat.S_IRUSR:
                devices.append(target)
    return [device for device in devices if device not in own_ptys]


@lru_cache(maxsize=1)
def _readers(_when: int) -> dict[str, list[str]]:
    readers = defaultdict(list)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended, or is another user's
            if int(process.name) != os.getpid():
                for device in _devices_read_by(process):
                    name = (process / "comm").read_text().strip()
                    readers[device].append(f"{name} (process {process.name})")
    return dict(readers)


def other_readers(port: str) -> list[str]:
    with _LOOKING:
        return _readers(int(time.monotonic() / _FRESH_S)).get(os.path.realpath(port), [])
