"""Parsing a corpus's XML, PDF and office files in other processes, before their turn comes.

This only saves time. A file that a worker fails on is parsed again in its turn, so errors and
their order do not depend on the number of workers.
"""

import dataclasses
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from firth._io.archives import members_of
from firth._io.messages import warn
from firth._runtime.machine import cores
from firth._runtime.memory import Budget
from firth._runtime.processes import can_start_processes, map_in_processes
from firth.errors import FirthWarning
from firth.text.documents import Annotated, Document, Part
from firth.text.readers.registry import format_of
from firth.text.readers.settings import ReaderSettings

_SLOW_SUFFIXES = frozenset(".xml .tei .html .htm .xhtml .epub .docx .odt .rtf .pdf".split())
# In bytes. A smaller file is parsed sooner than it is sent, and a larger one must be streamed.
_SMALLEST_FILE, _LARGEST_FILE = 4_000, 16_000_000
_SMALLEST_CORPUS = 8_000_000  # A smaller one is read before the workers would have started.
_MOST_CHARACTERS = 16_000_000  # Of one file's text, which a compressed file can far exceed.
_CHARACTERS_IN_TOKEN = 10
_MOST_WORKERS = 8  # The process that takes their text could not keep up with more.
_MEMORY_OF_WORKER = 300_000_000


class Parsed(NamedTuple):
    """All that a reader made of one file."""

    documents: list[Document]
    warnings: list[str]

    def replay(self) -> Iterator[Document]:
        for message in self.warnings:
            warn(message)
        return iter(self.documents)


def parsed_ahead(
    files: list[Any], input_format: str | None, settings: ReaderSettings, budget: Budget
) -> Iterator[tuple[Any, Parsed | None]]:
    """Yield each file with its documents, or with None if the caller must parse it."""
    workers = min(settings.threads or cores(), _MOST_WORKERS, budget.free() // _MEMORY_OF_WORKER)
    chosen = _worth_sending(files) if workers > 1 and can_start_processes() else set()
    if not chosen:
        yield from ((file, None) for file in files)
        return
    in_worker = dataclasses.replace(settings, threads=1)
    tasks = ((file, input_format, in_worker) for file in files if file in chosen)
    with closing(map_in_processes(_parse, tasks, min(workers, len(chosen)))) as results:
        for file in files:
            yield file, next(results) if file in chosen else None


def _worth_sending(files: list[Any]) -> set[Path]:
    """Choose the files for the workers. There are none if those could not repay their start."""
    sizes = {
        file: file.stat().st_size
        for file in files
        if isinstance(file, Path) and file.suffix.lower() in _SLOW_SUFFIXES and file.is_file()
    }
    chosen = {file for file, size in sizes.items() if _SMALLEST_FILE <= size <= _LARGEST_FILE}
    is_worthwhile = len(chosen) > 1 and sum(sizes[file] for file in chosen) >= _SMALLEST_CORPUS
    return chosen if is_worthwhile else set()


def _parse(path: Path, input_format: str | None, settings: ReaderSettings) -> Parsed | None:
    """Parse a file in a worker. Return None if it is broken, or its text is too long to send."""
    with warnings.catch_warnings(record=True) as caught, closing(members_of(path)) as members:
        warnings.simplefilter("always", FirthWarning)
        try:
            file = next(members)
            format_ = format_of(file, input_format)
            documents = _gathered(format_.read(file, settings)) if format_ else None
        except Exception:  # The caller will meet the same fault, and knows how to report it.
            return None
    if documents is None:
        return None
    messages = [str(warning.message) for warning in caught if warning.category is FirthWarning]
    return Parsed(documents, messages)


def _gathered(documents: Iterator[Document]) -> list[Document] | None:
    """Read the documents with all their parts, unless they are too long."""
    gathered = []
    room = _MOST_CHARACTERS
    for document in documents:
        parts = []
        for part in document.parts:
            parts.append(part)
            room -= _characters_in(part)
            if room < 0:
                return None
        is_lazy = isinstance(document.parts, Iterator)
        gathered.append(document._replace(parts=parts) if is_lazy else document)
    return gathered


def _characters_in(part: Part) -> int:
    if isinstance(part, str):
        return len(part)
    return _CHARACTERS_IN_TOKEN * len(part.tokens if isinstance(part, Annotated) else part)
