"""The options that say how files are decoded, and where a result is saved."""

import codecs
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from firth.config.options import Option
from firth.config.paths import parse_path

_UTF_8 = "utf-8"


def _parse_encoding(name: Any) -> str:
    try:
        "".encode(name).decode(name)
    except (LookupError, ValueError, TypeError):
        raise ValueError("a name such as latin-1 or utf-16") from None
    return codecs.lookup(name).name


@dataclass(frozen=True, kw_only=True)
class EncodingOptions:
    """How text files are decoded."""

    HEADING = "Reading files"

    encoding: Annotated[
        str | None,
        Option(
            "The encoding of text files, such as latin-1.", parse=_parse_encoding, implied=_UTF_8
        ),
    ] = None

    @property
    def codec(self) -> str:
        """The encoding of a file that cannot declare its own, as XML can."""
        return self.encoding or _UTF_8


@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    """Where a result is saved."""

    HEADING = "Output"

    output: Annotated[
        str | os.PathLike[str] | None, Option("The folder to save the result in.", parse=parse_path)
    ] = None
    overwrite: Annotated[bool, Option("Replace the output if it exists.")] = False

    @property
    def folder(self) -> Path | None:
        return None if self.output is None else Path(self.output)
