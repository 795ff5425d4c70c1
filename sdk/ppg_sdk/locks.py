"""Locks that a forked child can use.

A child has only the thread that forked it, so a lock that another thread held stays shut for good.
"""

from __future__ import annotations

import os
import threading
from weakref import WeakSet

_LOCKS: WeakSet[threading.Lock] = WeakSet()
_held: list[threading.Lock] = []
_REGISTER = threading.Lock()
LOADING = threading.Lock()
"""Held while a bundle is loaded, which makes the other locks. So it is always taken first."""


def new_lock() -> threading.Lock:
    """A fork waits until no thread holds it."""
    lock = threading.Lock()
    with _REGISTER:
        _LOCKS.add(lock)
    return lock


def _take_all() -> None:
    LOADING.acquire()
    _REGISTER.acquire()
    _held[:] = _LOCKS
    for lock in _held:
        lock.acquire()


def _release_all() -> None:
    for lock in [*_held, _REGISTER, LOADING]:
        lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_take_all, after_in_parent=_release_all, after_in_child=_release_all)
