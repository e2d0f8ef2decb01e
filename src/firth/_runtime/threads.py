"""Threads that share one kernel's work, in phases.

A phase is cut into tasks, which threads claim as they come free; the next phase starts when all
are done. No thread waits for another that holds no task, so a busy machine, or more threads
than cores, slows a run little. Results never depend on which thread took which task.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from firth._runtime import machine
from firth._runtime.arrays import aligned_zeros
from firth._runtime.jit import Kernel, inline
from firth._runtime.llvm import atomic_add, atomic_read, pause, yield_core

T = TypeVar("T")

_CLAIMED, _DONE, _PHASE_SIZE = 0, 8, 16  # Each counter has its own cache line.
_SPINS_BEFORE_YIELDING = 1000


class Board(NamedTuple):
    counters: NDArray[np.int64]
    phases: int
    tasks: int  # In each phase.


class Team:
    def __init__(self, size: int | None = None) -> None:
        self.size = size or machine.cores()
        self.pool = ThreadPoolExecutor(self.size, "firth")
        self._leader = ThreadPoolExecutor(1, "firth-leader")
        self._board: Board | None = None
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Abandon what is queued or running, so that the process can end at once."""
        self._is_closed = True
        if board := self._board:
            # No task is free, and then every phase is over.
            for counter in (_CLAIMED, _DONE):
                board.counters[counter::_PHASE_SIZE] = board.tasks
        for threads in (self._leader, self.pool):
            threads.shutdown(wait=False, cancel_futures=True)

    def start(self, job: Callable[..., T], *args: Any) -> Callable[[], T]:
        """Queue a job that will `run` kernels, so that the caller can prepare the next."""
        return self._leader.submit(job, *args).result

    def map(self, job: Callable[[Any], T], items: Iterable[Any], at_once: int) -> Iterator[T]:
        """In order, holding no more than `at_once` results."""
        running: deque[Future[T]] = deque()
        for item in items:
            running.append(self.pool.submit(job, item))
            if len(running) >= at_once:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def run(self, kernel: Kernel[..., None], phases: int, tasks: int, *args: Any) -> None:
        """Call `kernel(board, member, *args)` once for each member of the team."""
        board = Board(aligned_zeros((phases * _PHASE_SIZE,), np.int64), phases, tasks)
        function = kernel.compiled_for(board, 0, *args)
        self._board = board
        if not self._is_closed:
            members = range(1, min(self.size, tasks))
            others = [self.pool.submit(function, board, member, *args) for member in members]
            function(board, 0, *args)
            for other in others:
                if not other.cancel():  # One that has not started has nothing left to do.
                    other.result()
        if self._is_closed:
            raise CancelledError


@inline
def claim(board: Board, phase: int) -> tuple[int, int]:
    """A free task as (phase, task), in this phase or later. At the end, phase is `board.phases`."""
    while phase < board.phases:
        task = atomic_add(board.counters, phase * _PHASE_SIZE + _CLAIMED, 1)
        if task < board.tasks:
            return phase, task
        spins = 0
        while atomic_read(board.counters, phase * _PHASE_SIZE + _DONE) < board.tasks:
            spins += 1
            if spins < _SPINS_BEFORE_YIELDING:
                pause()
            else:
                yield_core()
        phase += 1
    return phase, 0


@inline
def finish_and_claim(board: Board, phase: int) -> tuple[int, int]:
    atomic_add(board.counters, phase * _PHASE_SIZE + _DONE, 1)
    return claim(board, phase)


@inline
def share_of(size: int, task: int, tasks: int) -> tuple[int, int]:
    return size * task // tasks, size * (task + 1) // tasks
