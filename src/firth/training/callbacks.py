"""Watching a run from Python."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from firth.model.model import Model


@dataclass
class Epoch:
    """What a callback is told after each epoch."""

    number: int  # From 1.
    loss: float
    _make_model: Callable[[], Model]
    is_last: bool = False

    @cached_property
    def model(self) -> Model:
        """The vectors as they are now. Ask for them before the callback returns."""
        return self._make_model()

    def stop(self) -> None:
        """End the run here, with these vectors as its result."""
        self.is_last = True


Callback = Callable[[Epoch], object]
