"""The errors that firth raises on purpose. Each message says what, where, and what to do."""

from collections.abc import Callable
from typing import Any


class FirthError(Exception):
    """The base class of firth's errors. The command prints these without a traceback."""


class SettingsError(FirthError, ValueError):
    """An option has a senseless value, or does not apply."""


class InputError(FirthError, ValueError):
    """A corpus, a model or another input cannot be used."""


class OutputError(FirthError, OSError):
    """A result cannot be written."""


class ResourceError(FirthError, RuntimeError):
    """The memory, disk, device, cluster or extra package that a job needs is not there."""


class DivergenceError(FirthError, ArithmeticError):
    """The loss or the vectors grew without bound during training."""


class UnknownWordError(FirthError, KeyError):
    """A word is not in the model.

    `suggest` finds words that are spelled alike. That is slow, so it is called only when the
    message is read, which a program that catches the error seldom does.
    """

    def __init__(self, message: object, suggest: Callable[[], list[str]] = list) -> None:
        super().__init__(message)
        self._suggest = suggest

    def __str__(self) -> str:
        message = str(self.args[0])  # KeyError would put it in quotes.
        if spellings := self._suggest():
            return f"{message} Did you mean: {', '.join(spellings)}?"
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        """Send the finished message to another process, and not the vocabulary behind it."""
        return type(self), (str(self),)


class FirthWarning(UserWarning):
    """Something was left out or changed, and the work went on."""
