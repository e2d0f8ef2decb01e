"""Threads that share one kernel's work, through a queue of tasks with barriers.

The work is a series of phases, and each phase is cut into tasks. Threads claim tasks by an atomic
counter as they come free, and the next phase starts when all its tasks are done. So a barrier
waits for tasks, not for threads: a busy machine, or more threads than cores, slows a run little.
Results never depend on which thread took which task.

Every thread runs the same kernel, which has this loop:

    phase, task = claim(queue, 0)
    while phase < queue.phases:
        ...  # Do the task.
        phase, task = finish_and_claim(queue, phase)
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from firth._compiler.instructions import atomic_add, atomic_read, pause, yield_core
from firth._compiler.kernel import Kernel, inline
from firth._runtime import machine
from firth._runtime.arrays import aligned_zeros

T = TypeVar("T")

# Each phase has two counters, of its claimed and its done tasks, each in a cache line of its own.
_CLAIMED, _DONE, _PHASE_SIZE = 0, 8, 16
_THREADS = 1  # The counter of the threads that have a number, in one more phase after the last.
_SPINS_BEFORE_YIELDING = 1000


class TaskQueue(NamedTuple):
    """What the threads of one kernel share."""

    counters: NDArray[np.int64]
    phases: int
    tasks: int  # In each phase.


class ThreadPool:
    """A job's threads, for kernels and for Python functions that release the GIL."""

    def __init__(self, size: int | None = None) -> None:
        self.size = size or machine.cores()
        self.executor = ThreadPoolExecutor(self.size, "firth")
        self._dispatcher = ThreadPoolExecutor(1, "firth-dispatcher")
        self._queue: TaskQueue | None = None
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Abandon what is queued or running, so that the process can end at once."""
        self._is_closed = True
        if queue := self._queue:
            # Mark every task as claimed, and then as done, so that a running kernel returns.
            for counter in (_CLAIMED, _DONE):
                queue.counters[counter::_PHASE_SIZE] = queue.tasks
        for threads in (self._dispatcher, self.executor):
            threads.shutdown(wait=False, cancel_futures=True)

    def start(self, job: Callable[..., T], *args: Any) -> Callable[[], T]:
        """Queue a job that will `run` kernels, so that the caller can prepare the next.

        Returns a function that waits for the job, and gives its result.
        """
        return self._dispatcher.submit(job, *args).result

    def map(self, job: Callable[[Any], T], items: Iterable[Any], at_once: int) -> Iterator[T]:
        """Apply `job` to each item, in order, holding no more than `at_once` results."""
        running: deque[Future[T]] = deque()
        for item in items:
            running.append(self.executor.submit(job, item))
            if len(running) >= at_once:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def run(self, kernel: Kernel[..., None], phases: int, tasks: int, *args: Any) -> None:
        """Call `kernel(queue, *args)` once for each thread of the pool."""
        queue = TaskQueue(aligned_zeros(((phases + 1) * _PHASE_SIZE,), np.int64), phases, tasks)
        call = kernel.bound(queue, *args)
        self._queue = queue

        def call_in_helper(_: object) -> None:  # The argument keeps the arrays alive.
            call()

        if not self._is_closed:
            helpers = range(1, min(self.size, tasks))
            others = [self.executor.submit(call_in_helper, (queue, args)) for _ in helpers]
            call()
            for other in others:
                if not other.cancel():  # One that has not started has nothing left to do.
                    other.result()
        if self._is_closed:
            raise CancelledError


def thread_number(queue: TaskQueue) -> Any:
    """A different number for each thread, from 0, to choose its scratch by. Each asks once."""
    return atomic_add(queue.counters, queue.phases * _PHASE_SIZE + _THREADS, 1)


@inline
def claim(queue: TaskQueue, phase: int) -> tuple[int, int]:
    """Take a free task, in this phase or a later one, and return (phase, task).

    When no task is left, the phase is `queue.phases`.
    """
    while phase < queue.phases:
        task = atomic_add(queue.counters, phase * _PHASE_SIZE + _CLAIMED, 1)
        if task < queue.tasks:
            return phase, task
        spins = 0
        while atomic_read(queue.counters, phase * _PHASE_SIZE + _DONE) < queue.tasks:
            spins += 1
            if spins < _SPINS_BEFORE_YIELDING:
                pause()
            else:
                yield_core()
        phase += 1
    return phase, 0


@inline
def finish_and_claim(queue: TaskQueue, phase: int) -> tuple[int, int]:
    """Mark this thread's task as done, and claim the next."""
    atomic_add(queue.counters, phase * _PHASE_SIZE + _DONE, 1)
    return claim(queue, phase)


def share_of(size: int, task: int, tasks: int) -> tuple[int, int]:
    """The start and end of a task's items, when `size` items are divided evenly."""
    return size * task // tasks, size * (task + 1) // tasks


@inline
def falling_share_of(size: int, task: int, tasks: int) -> tuple[int, int]:
    """Like `share_of`, but later tasks are smaller, so that threads end a phase together."""
    if size < 2 * tasks:
        return share_of(size, task, tasks)
    # The items that remain go as the square of the tasks that remain.
    left = tasks - task
    whole = tasks * tasks
    return size - size * left * left // whole, size - size * (left - 1) * (left - 1) // whole
