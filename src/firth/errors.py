"""The errors that firth raises on purpose. Each message says what, where, and what to do."""


class FirthError(Exception):
    """The base of all of them. The command prints these without a traceback."""


class SettingsError(FirthError, ValueError):
    """An option has a senseless value, or does not apply."""


class InputError(FirthError, ValueError):
    """A corpus, a model or another input cannot be used."""


class OutputError(FirthError, OSError):
    """A result cannot be written."""


class ResourceError(FirthError, RuntimeError):
    """The memory, disk, device, cluster or extra package that a job needs is not there."""


class DivergenceError(FirthError, ArithmeticError):
    """Training blew up."""


class UnknownWordError(FirthError, KeyError):
    """A word is not in the model."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the message in quotes.


class FirthWarning(UserWarning):
    """Something was left out or changed, and the work went on."""
