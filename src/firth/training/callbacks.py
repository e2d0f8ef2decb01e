"""Watching a run from Python."""

from collections.abc import Callable
from dataclasses import dataclass, field

from firth.model.model import Model


@dataclass
class Epoch:
    """What a callback is told after each epoch."""

    number: int  # From 1.
    loss: float
    _make_model: Callable[[], Model]
    is_last: bool = False
    _model: Model | None = field(default=None, repr=False)

    @property
    def model(self) -> Model:
        """The vectors as they are now. Ask for them before the callback returns."""
        # Python 3.11's `cached_property` takes a lock, which a forked child may inherit held.
        if self._model is None:
            self._model = self._make_model()
        return self._model

    def stop(self) -> None:
        """End the run here, with these vectors as its result."""
        self.is_last = True


Callback = Callable[[Epoch], object]
