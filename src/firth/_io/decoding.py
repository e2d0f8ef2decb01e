"""Opening a user's text file, with errors that name it."""

import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from firth.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["as_text", "reading", "refuse_nul", "zstd"]

_UNREADABLE = (
    OSError,
    EOFError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstd.ZstdError,
)


class _TextView(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the stream open, for whoever opened it to close."""


def as_text(stream: IO[bytes], encoding: str, newline: str | None = None) -> io.TextIOWrapper:
    """Decode a stream, without any BOM of UTF-8, and without ever closing it."""
    return _TextView(stream, "utf-8-sig" if encoding == "utf-8" else encoding, newline=newline)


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
    except _UNREADABLE as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {name}: {reason}.") from None


def refuse_nul(text: str, name: str | Path) -> None:
    if "\0" in text:
        raise InputError(
            f"{name} holds NUL bytes, so it is not plain text. "
            "If it is text in UTF-16 or UTF-32, name that with --encoding."
        )
