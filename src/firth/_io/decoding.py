"""Opening a user's text file, with errors that name it."""

import codecs
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from firth.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["UnreadableError", "as_text", "marked_encoding", "peek", "reading", "refuse_nul", "zstd"]

_UNREADABLE = (
    OSError,
    EOFError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstd.ZstdError,
)
# Each of these codecs drops its mark. UTF-32's comes first, as it starts as UTF-16's does.
_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}


class UnreadableError(InputError):
    """A file is scanned, locked or broken. A folder's other files can still be read."""


class _TextView(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the stream open, for whoever opened it to close."""


def peek(stream: Any, size: int) -> bytes:
    """About so many of a buffered stream's first bytes, which stay in it to be read."""
    return stream.getvalue()[:size] if isinstance(stream, io.BytesIO) else bytes(stream.peek(size))


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a file's byte order mark names, if it starts with one."""
    for encoding, marks in _BYTE_ORDER_MARKS.items():
        if start.startswith(marks):
            return encoding
    return None


def as_text(stream: IO[bytes], encoding: str, newline: str | None = None) -> io.TextIOWrapper:
    """Decode a stream, and never close it. A byte order mark outranks `encoding`."""
    return _TextView(stream, marked_encoding(peek(stream, 4)) or encoding, newline=newline)


@contextmanager
def reading(name: str | Path, encoding: str = "utf-8") -> Iterator[None]:
    """Report a failure inside as one to read `name`."""
    try:
        yield
    except UnicodeError as error:
        if getattr(error, "encoding", "").startswith("utf-16") and encoding == "utf-8":
            raise InputError(f"{name} starts as UTF-16 text does, but is damaged.") from None
        if codecs.lookup(encoding).name in ("utf-16", "utf-32"):
            raise InputError(
                f"{name} is not {encoding.upper()} text with a byte order mark. If it only lacks "
                f"the mark, pass --encoding {encoding}-le or {encoding}-be."
            ) from None
        raise InputError(
            f"{name} is not {encoding.upper()} text. If it is text, name its encoding with "
            "--encoding, such as cp1252, latin-1 or utf-16-le."
        ) from None
    except _UNREADABLE as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {name}: {reason}.") from None


def refuse_nul(text: str, name: str | Path) -> None:
    if "\0" in text:
        raise InputError(
            f"{name} holds NUL bytes, so it is not plain text. "
            "If it is text in UTF-16 or UTF-32, name that with --encoding, such as utf-16-le."
        )
