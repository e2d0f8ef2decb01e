"""Progress on stderr: a live bar in a terminal or notebook, and plain lines in a log."""

import datetime
import math
import time
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from firth._io.messages import note

_MOST_LINES_FOR_EPOCHS = 10
_SECONDS_BETWEEN_LINES = 30


def short_number(number: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.1f}{letter}"
    return f"{number:.0f}"


class TrainingProgress:
    def __init__(
        self, steps: int, steps_per_epoch: int, work_per_epoch: int, unit: str, quiet: bool
    ) -> None:
        self._steps, self._steps_per_epoch = steps, steps_per_epoch
        self._epochs = math.ceil(steps / steps_per_epoch)
        self._work, self._unit, self._quiet = work_per_epoch / steps_per_epoch, unit, quiet
        console = Console(stderr=True)
        self._live = not quiet and (console.is_interactive or console.is_jupyter)
        self._bar = Progress(
            BarColumn(bar_width=None),
            TextColumn("{task.description}"),
            console=console,
            disable=not self._live,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("starting", total=steps)
        self.is_cut_off = False  # Whoever was reading has gone.
        self._first: tuple[float, float] | None = None
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._live:
            self._bar.stop()

    def update(self, done: int, loss: float) -> None:
        if self._quiet:
            return
        now = time.monotonic()
        text = f"epoch {math.ceil(done / self._steps_per_epoch)}/{self._epochs}  loss {loss:.4f}"
        # The clock starts after the first step, which may have had to compile.
        self._first = since, done_before = self._first or (now, done)
        if now > since and done > done_before:
            pace = (done - done_before) / (now - since)
            left = datetime.timedelta(seconds=round((self._steps - done) / pace))
            text += f"  {short_number(pace * self._work)} {self._unit}/s  {left} left"
        self._bar.update(self._task, completed=done, description=text)
        between_lines = self._steps_per_epoch * math.ceil(self._epochs / _MOST_LINES_FOR_EPOCHS)
        is_overdue = now - self._last_line > _SECONDS_BETWEEN_LINES
        if not self._live and (done % between_lines == 0 or is_overdue or done == self._steps):
            try:
                note(text, self._quiet)
            except BrokenPipeError:
                self.is_cut_off = True
            self._last_line = now
