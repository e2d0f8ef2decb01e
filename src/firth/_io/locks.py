"""Locks: between processes that write one result, and between the threads of one process."""

import errno
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from firth._io.files import writing

LOCK_NAME = ".firth-lock"  # The name of every lock file starts so.

_LINUX_ENOTSUPP = 524  # An internal code, which some network file systems let out.
_NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, _LINUX_ENOTSUPP}
_LEASE_SECONDS = 60


@contextmanager
def locked(file: Path, result: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold the lock `file`, so that no other process writes `result` at the same time.

    `on_wait` is called if another holds it. The system frees the lock of a killed process.

    Some network file systems have no locks. There the lock is a lease: a file that only one
    process can create, and that its holder touches regularly. Another process takes it over if
    the holder is known to be dead, or has not touched it for a minute.
    """
    import filelock

    lock: Any = filelock.FileLock(file, fallback_to_soft=False)
    with writing(result):
        try:
            _acquire(lock, on_wait)
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            file.unlink(missing_ok=True)
            lock = filelock.SoftFileLease(f"{file}.lease", lease_duration=_LEASE_SECONDS)
            _acquire(lock, on_wait)
    try:
        yield
    finally:
        with suppress(OSError):  # The library sees that a file is gone, and locks a new one.
            file.unlink()
        lock.release()


def _acquire(lock: Any, on_wait: Callable[[], None]) -> None:
    from filelock import Timeout

    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        lock.acquire()


class ForkSafeLock:
    """A re-entrant lock between threads, for which a forked child never waits in vain.

    Only the thread that forks lives on in the child. A plain lock that another thread held at
    that moment would stay locked there for ever.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        _THREAD_LOCKS.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def free_if_abandoned(self) -> None:
        """In a new child, replace the lock unless it is free or the surviving thread's."""
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:
            self._lock = threading.RLock()


_THREAD_LOCKS: weakref.WeakSet[ForkSafeLock] = weakref.WeakSet()


def _free_abandoned_locks() -> None:
    for lock in _THREAD_LOCKS:
        lock.free_if_abandoned()


if hasattr(os, "register_at_fork"):  # Windows cannot fork.
    os.register_at_fork(after_in_child=_free_abandoned_locks)
