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
    """A number such as 1.2M."""
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.1f}{letter}"
    return f"{number:.0f}"


class TrainingProgress:
    """Shows the epoch, the loss, the speed and the time left while a model trains."""

    def __init__(
        self, steps: int, steps_per_epoch: int, work_per_epoch: int, unit: str, quiet: bool
    ) -> None:
        self._steps = steps
        self._steps_per_epoch = steps_per_epoch
        self._epochs = math.ceil(steps / steps_per_epoch)
        self._work_per_step = work_per_epoch / steps_per_epoch
        self._unit = unit  # Of the work, such as "tokens".
        self._quiet = quiet
        console = Console(stderr=True)
        self._is_live = not quiet and (console.is_interactive or console.is_jupyter)
        self._bar = Progress(
            BarColumn(bar_width=None),
            TextColumn("{task.description}"),
            console=console,
            disable=not self._is_live,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("starting", total=steps)
        self.is_cut_off = False  # Whoever was reading has gone.
        self._first_update: tuple[float, int] | None = None  # Its time, and the steps done.
        self._last_line_time = time.monotonic()

    def __enter__(self) -> Self:
        if self._is_live:
            self._bar.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._is_live:
            self._bar.stop()

    def update(self, done: int, loss: float) -> None:
        """Show that `done` steps are over."""
        if self._quiet:
            return
        now = time.monotonic()
        epoch = math.ceil(done / self._steps_per_epoch)
        text = f"epoch {epoch}/{self._epochs}  loss {loss:.4f}{self._speed(done, now)}"
        self._bar.update(self._task, completed=done, description=text)
        if not self._is_live and self._is_line_due(done, now):
            try:
                note(text, self._quiet)
            except BrokenPipeError:
                self.is_cut_off = True
            self._last_line_time = now

    def _speed(self, done: int, now: float) -> str:
        """The speed and the time left, once they can be told."""
        # The clock starts after the first step, which may have had to compile.
        self._first_update = self._first_update or (now, done)
        start, done_at_start = self._first_update
        if now <= start or done <= done_at_start:
            return ""
        steps_per_second = (done - done_at_start) / (now - start)
        left = datetime.timedelta(seconds=round((self._steps - done) / steps_per_second))
        speed = short_number(steps_per_second * self._work_per_step)
        return f"  {speed} {self._unit}/s  {left} left"

    def _is_line_due(self, done: int, now: float) -> bool:
        steps_between = self._steps_per_epoch * math.ceil(self._epochs / _MOST_LINES_FOR_EPOCHS)
        is_overdue = now - self._last_line_time > _SECONDS_BETWEEN_LINES
        return done % steps_between == 0 or done == self._steps or is_overdue
