"""What a user passes as a corpus, as a stream of documents."""

import itertools
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import closing
from pathlib import Path
from typing import Any

from firth._io.archives import members_of
from firth.errors import InputError, SettingsError
from firth.text.documents import Document, Source
from firth.text.fields.metadata import Metadata
from firth.text.readers.records import EXPECTED, column_documents, documents_of
from firth.text.request import Request
from firth.text.sources.events import grouped
from firth.text.sources.files import find_files, identity, read_file
from firth.text.sources.metadata_tables import metadata_rows
from firth.text.sources.paths import SAMPLE, checked_for_paths, name_files
from firth.text.sources.selection import name_pattern, selected
from firth.text.tables.values import headings_of, values_of


class Texts:
    """Texts and token lists that are never taken for the names of files."""

    def __init__(self, texts: Iterable[str | list[Any]]) -> None:
        self._texts = texts

    def __iter__(self) -> Iterator[str | list[Any]]:
        return iter(self._texts)

    def as_they_are(self) -> Iterator[Document]:
        for at, own in enumerate(self._texts):
            yield Document(f"item {at}", [own.replace("\0", " ") if isinstance(own, str) else own])


def paths_in(source: Source) -> list[str] | None:
    """The paths, if the source is plainly one or several. It reads nothing from an iterator."""
    if isinstance(source, str | os.PathLike):
        return [str(source)] if source else None
    if isinstance(source, list | tuple) and name_files(source[:SAMPLE]):
        return [_path(item) for item in source]
    return None


def name_of(paths: list[str]) -> str:
    return paths[0] if len(paths) == 1 else f"{paths[0]} and {len(paths) - 1:,} more"


def open_source(source: Source, request: Request) -> tuple[str, Iterator[Document]]:
    """A name for messages, and the documents. Missing files are refused at once."""
    if request.reading.order_by and not request.reading.group_by:
        raise SettingsError("--order-by applies only with --group-by.")
    if request.reading.group_by:
        request.keeps_fields = request.keeps_empty = True
    name, documents = _opened(source, request)
    documents = selected(documents, request)
    return name, grouped(name, documents, request) if request.reading.group_by else documents


def files_of(paths: list[str], request: Request) -> list[Any]:
    """The corpus's files. The request learns their metadata."""
    files = find_files(paths, request)
    if request.selecting.names:
        name_pattern(request.selecting.names)
    if table := request.selecting.metadata:
        files = [file for file in files if identity(file) != identity(table)]
        with closing(members_of(Path(table))) as members:
            rows = [row for own in members for row in metadata_rows(own, request.reading.codec)]
        request.metadata = Metadata(str(table), rows, map(str, files))
    return files


def _opened(source: Source, request: Request) -> tuple[str, Iterator[Document]]:
    if isinstance(source, Texts):
        return "the texts", documents_of(
            ((f"item {at}", own) for at, own in enumerate(source)), request
        )
    if paths := paths_in(source):
        files = files_of(paths, request)
        return name_of(paths), (doc for file in files for doc in read_file(file, request))
    if (headings := headings_of(source)) is not None:
        return "the table", checked_for_paths(_table(source, headings, request), request)
    if isinstance(source, bytes | Mapping | Set) or not isinstance(source, Iterable):
        raise InputError(f"a corpus cannot be a {type(source).__name__}. {EXPECTED}")
    sample, items = _sampled(values_of(source))
    if name_files(sample):
        return _opened(list(items), request)
    if sample and isinstance(sample[0], numbers.Integral):
        items = iter([items])  # One long sequence of ids.
    numbered = ((f"item {at} of the corpus", item) for at, item in enumerate(items))
    return "the corpus", checked_for_paths(documents_of(numbered, request), request)


def _table(table: Any, headings: list[Any], request: Request) -> Iterator[Document]:
    columns = request.columns("the table", headings)
    values = [values_of(table[headings[at]]) for at in columns.places]
    return column_documents("the table", request, columns, values)


def _sampled(items: Iterator[Any]) -> tuple[list[Any], Iterator[Any]]:
    sample = []
    for item in items:
        sample.append(item)
        # A generator may hand out one list again and again, refilled.
        if not isinstance(item, str) or len(sample) == SAMPLE:
            break
    return sample, itertools.chain(sample, items)


def _path(item: Any) -> str:
    if not isinstance(item, str | os.PathLike):
        raise InputError(f"the corpus mixes paths with a {type(item).__name__}. {EXPECTED}")
    return str(item)
