"""Worker processes, for parsers that hold Python's lock and so gain nothing from threads."""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any, TypeVar

from firth.errors import ResourceError

T = TypeVar("T")

_LEAVE_CTRL_C_TO_PARENT = signal.SIGINT, signal.SIG_IGN
_TASKS_AHEAD = 2  # For each worker.


def can_start_processes() -> bool:
    """A worker of the user's own `multiprocessing.Pool` may have no children."""
    return not multiprocessing.current_process().daemon


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Delay Ctrl-C. A worker that starts meanwhile is deaf to it even during its imports."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Its start would lift the block.
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def map_in_processes(
    job: Callable[..., T], tasks: Iterable[tuple[Any, ...]], workers: int
) -> Generator[T, None, None]:
    """Yield `job(*task)` for each task, in order. Only a few results wait at a time.

    The workers start with the first task, and stop when the generator is closed.
    """
    import loky

    waiting: deque[Future[T]] = deque()
    pool = None
    try:
        for task in tasks:
            pool = pool or loky.ProcessPoolExecutor(
                workers, initializer=signal.signal, initargs=_LEAVE_CTRL_C_TO_PARENT
            )
            with _ctrl_c_held():
                waiting.append(pool.submit(job, *task))
            if len(waiting) > _TASKS_AHEAD * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenExecutor:
        raise ResourceError(
            "a process that was reading the corpus stopped, perhaps for lack of memory. "
            "Pass --threads 1 to read without such processes."
        ) from None
    finally:
        if pool:
            pool.shutdown(kill_workers=True)
