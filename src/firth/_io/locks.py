"""Keeping two processes from writing one result at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from firth._io.files import writing

LOCK_NAME = ".firth-lock"


@contextmanager
def locked(file: Path, result: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Hold the lock `file` for the sake of `result`. The system frees that of a killed process."""
    import filelock

    lock = filelock.FileLock(file)
    with writing(result):
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            on_wait()
            lock.acquire()
    try:
        yield
    finally:
        with suppress(OSError):  # The library sees that a file is gone, and locks a new one.
            file.unlink()
        lock.release()
