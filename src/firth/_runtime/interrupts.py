"""Ctrl-C, and the signals with which Slurm, containers and closed terminals end a process."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# What ends a run from outside, with nothing wrong in it.
STOPS = (KeyboardInterrupt, SystemExit, BrokenPipeError)
_TERMINATION_NAMES = "SIGTERM", "SIGHUP", "SIGBREAK"  # The last is Windows's Ctrl-Break.
_TERMINATIONS = [getattr(signal, name) for name in _TERMINATION_NAMES if hasattr(signal, name)]

Handler = Callable[[int, FrameType | None], object]


@contextmanager
def _handling(numbers: list[int], handler: Handler) -> Iterator[None]:
    """Give these signals to `handler` inside the block."""
    is_main = threading.current_thread() is threading.main_thread()  # No other gets signals.
    earlier_handlers = {number: signal.signal(number, handler) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, earlier in earlier_handlers.items():
            signal.signal(number, earlier)


@contextmanager
def terminating_cleanly() -> Iterator[None]:
    """Make a signal that would kill the process first unwind this block, as Ctrl-C does."""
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
    """Delays signals until a point at which a run can be saved.

    Inside `caught`, and while `are_held`, a signal is only noted in `waiting`. Its usual handler is
    called later. A second Ctrl-C never waits.
    """

    def __init__(self) -> None:
        self.are_held = False
        self.waiting: list[int] = []
        self._had_ctrl_c = False
        self._handlers: dict[int, Any] = {}
        for number in (signal.SIGINT, *_TERMINATIONS):
            handler = signal.getsignal(number)
            if callable(handler):  # The signal is neither ignored nor left to the system.
                self._handlers[number] = handler

    @contextmanager
    def caught(self) -> Iterator[None]:
        """Receive the signals inside the block, and deliver those that still wait at its end."""
        with _handling(list(self._handlers), self._receive):
            yield
        self._deliver()

    @contextmanager
    def released(self) -> Iterator[None]:
        """Let signals take effect inside the block, and hold them afterwards."""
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
