"""Ctrl-C, and the signals with which Slurm, containers and closed terminals end a process."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# What ends a run from outside, with nothing wrong in it.
STOPS = (KeyboardInterrupt, SystemExit, BrokenPipeError)
_NAMES = "SIGTERM", "SIGHUP", "SIGBREAK"  # The last is Windows's Ctrl-Break.
_TERMINATIONS = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]

Handler = Callable[[int, FrameType | None], object]


@contextmanager
def _handling(numbers: list[int], handler: Handler) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()  # No other gets signals.
    before = {number: signal.signal(number, handler) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, own in before.items():
            signal.signal(number, own)


@contextmanager
def terminating_cleanly() -> Iterator[None]:
    """A signal that would kill the process first unwinds this block, as Ctrl-C does."""
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        if not received:  # Schedulers and wrappers often send it twice.
            received.append(number)
            raise SystemExit(128 + number)

    fatal = [number for number in _TERMINATIONS if signal.getsignal(number) is signal.SIG_DFL]
    try:
        with _handling(fatal, unwind):
            yield
    finally:
        for number in received:
            signal.raise_signal(number)


class Interrupts:
    """Signals that wait, while `are_held`, for a point at which a run can be saved."""

    def __init__(self) -> None:
        self.are_held = False
        self.waiting: list[int] = []
        self._had_ctrl_c = False
        found = {number: signal.getsignal(number) for number in (signal.SIGINT, *_TERMINATIONS)}
        self._handlers: dict[int, Any] = {at: own for at, own in found.items() if callable(own)}

    @contextmanager
    def caught(self) -> Iterator[None]:
        with _handling(list(self._handlers), self._receive):
            yield
        self._deliver()

    @contextmanager
    def released(self) -> Iterator[None]:
        """Signals take effect inside, and are held afterwards."""
        self.are_held = False
        try:
            self._deliver()
            yield
        finally:
            self.are_held = True

    def _receive(self, number: int, frame: FrameType | None) -> None:
        is_second_ctrl_c = number == signal.SIGINT and self._had_ctrl_c
        self._had_ctrl_c |= number == signal.SIGINT
        if self.are_held and not is_second_ctrl_c:
            self.waiting.append(number)
        else:
            self._handlers[number](number, frame)

    def _deliver(self) -> None:
        waiting, self.waiting = self.waiting, []
        for number in waiting:
            self._handlers[number](number, None)
