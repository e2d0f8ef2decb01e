"""Opening a user's text file, with errors that name it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from firth.errors import InputError

BOM = "\ufeff"


@contextmanager
def reading(name: str | Path, encoding: str = "utf-8") -> Iterator[None]:
    """Report a failure inside as one to read `name`."""
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding.upper()} text. If it is text, name its encoding with "
            "--encoding, such as cp1252, latin-1 or utf-16."
        ) from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}.") from None


def refuse_nul(text: str, name: str | Path) -> None:
    if "\0" in text:
        raise InputError(
            f"{name} holds NUL bytes, so it is not plain text. "
            "If it is text in UTF-16 or UTF-32, name that with --encoding."
        )
