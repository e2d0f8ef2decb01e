"""Running other libraries' arithmetic on one thread, as the order of their sums depends on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from firth._io.locks import ForkSafeLock

# The limit is the whole process's. If two threads overlapped, the second would restore the first's.
THREAD_LIMIT_LOCK = ForkSafeLock()


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS and OpenMP to one thread inside the block."""
    from threadpoolctl import threadpool_limits

    with THREAD_LIMIT_LOCK, threadpool_limits(1):
        yield
