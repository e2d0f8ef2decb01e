"""The fields that a document gets from its file: the name, `--names` and `--metadata`."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any

import parse

from firth._io.messages import some_of, warn
from firth.errors import InputError, SettingsError
from firth.text.documents import Document
from firth.text.fields.cells import Fields, fields_of
from firth.text.fields.metadata import Metadata, spellings
from firth.text.options import SelectionOptions


class FileFields:
    """Gives each file's documents their fields, and remembers which files it had none for."""

    def __init__(self, options: SelectionOptions) -> None:
        self._options = options
        self.metadata: Metadata | None = None  # It is read once the files are known.
        self._is_matched: dict[str, bool] = {}  # For each file: whether --names fits it.
        self._rows: dict[str, int | None] = {}  # For each file: its row in the metadata.
        if options.names:
            _compile_names(options.names)  # A faulty pattern is refused before any reading.

    def add_to(self, documents: Iterable[Document], path: str) -> Iterator[Document]:
        """What the user says of a file overrides what the file says of itself."""
        *_, folder, name = ["", *path.replace("\\", "/").split("/")]
        place = fields_of([("file", name), ("folder", folder)])
        given = {**self._from_name(path), **self._from_metadata(path)}
        for document in documents:
            yield document._replace(fields={**place, **document.fields, **given})

    def _from_name(self, path: str) -> Fields:
        if not (names := self._options.names):
            return {}
        folders = names.replace("\\", "/").count("/")
        for spelling in spellings(path):
            if spelling.count("/") == folders and (match := _compile_names(names).parse(spelling)):
                self._is_matched[path] = True
                return fields_of(match.named.items())
        self._is_matched[path] = False
        return {}

    def _from_metadata(self, path: str) -> Fields:
        if not self.metadata:
            return {}
        row = self._rows[path] = self.metadata.row_of(path)
        return {} if row is None else self.metadata.rows[row]

    def merge(self, other: "FileFields") -> None:
        """Take in what another process has seen of other files."""
        self._is_matched |= other._is_matched
        self._rows |= other._rows

    def report(self, corpus: str, is_whole: bool) -> None:
        """Name what did not fit. `is_whole` is false if the reading stopped before the end."""
        if self._options.names:
            self._report_names(corpus)
        if self._options.metadata:
            self._report_metadata(corpus, is_whole)

    def _report_names(self, corpus: str) -> None:
        if not self._is_matched:
            raise SettingsError(f"--names applies to files, and not to {corpus}.")
        unmatched = [path for path, is_matched in self._is_matched.items() if not is_matched]
        if len(unmatched) == len(self._is_matched):
            raise InputError(
                f"--names {self._options.names} matches no name. They are: {some_of(unmatched, 3)}."
            )
        if unmatched:
            warn(f"--names does not match these, so they lack its fields: {some_of(unmatched)}")

    def _report_metadata(self, corpus: str, is_whole: bool) -> None:
        if not self._rows or not self.metadata:
            raise SettingsError(f"--metadata applies to files, and not to {corpus}.")
        table = self.metadata.name
        unlisted = [path for path, row in self._rows.items() if row is None]
        if len(unlisted) == len(self._rows):
            raise InputError(
                f"no column of {table} holds the files' names, which are: {some_of(unlisted, 3)}."
            )
        if unlisted:
            warn(f"{table} has no row for these, so they lack its fields: {some_of(unlisted)}")
        if is_whole and (unused := self.metadata.rows_without_file(self._rows)):
            warn(f"{table} has rows for files that are not in the corpus: {some_of(unused)}")


@functools.cache
def _compile_names(typed: str) -> Any:
    try:
        pattern = parse.compile(typed.replace("\\", "/"))
        pattern.parse("")  # The library compiles it on first use.
    except (ValueError, KeyError, NotImplementedError) as error:
        raise SettingsError(f"--names {typed} is not a pattern: {error}.") from None
    if not pattern.named_fields:
        raise SettingsError(f'--names {typed} names no field, as "{{year:d}}_{{author}}.txt" does.')
    return pattern
