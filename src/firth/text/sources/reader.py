"""One reading of a corpus: from whatever the user passed to a stream of documents."""

import dataclasses
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from firth._io.archives import Member, members_of
from firth._io.decoding import UnreadableError, reading
from firth._io.messages import counted, note, warn
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth.config.options import flag
from firth.errors import InputError, SettingsError
from firth.text.documents import Document, Part, Source
from firth.text.fields.metadata import Metadata
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.outputs import nlpl_models
from firth.text.readers.registry import TEXT, format_of
from firth.text.readers.settings import ReaderSettings
from firth.text.sources import in_memory
from firth.text.sources.baskets import split_baskets
from firth.text.sources.events import group_events
from firth.text.sources.file_fields import FileFields
from firth.text.sources.files import STDIN, find_files, identity, name_of, warn_of_non_text
from firth.text.sources.metadata_tables import metadata_rows
from firth.text.sources.non_text import is_bookkeeping, refuse_listed_paths, why_not_text
from firth.text.sources.parsing_ahead import Parsed, parsed_ahead
from firth.text.sources.paths import paths_in
from firth.text.sources.selection import Selection

# Only some formats have columns, lemmas or paragraphs. Any format obeys these values.
_HARMLESS_VALUES = {"column": (None,), "token": ("word",), "segment": ("auto", "line")}


class CorpusReader:
    """Reads documents, and keeps track of what the user must be told afterwards.

    Call `open`, use up its documents, and then call `report`.
    """

    def __init__(
        self,
        options: ReadingOptions,
        selection: SelectionOptions,
        resources: ResourceOptions,
        *,
        pretokenized: bool = False,
        keeps_fields: bool = False,
        keeps_empty: bool = False,
        keeps_rows: bool = False,
        slice_fields: Iterable[str] = (),
    ) -> None:
        """`slice_fields` are those that the job will slice the corpus by."""
        if options.order_by and not options.group_by:
            raise SettingsError("--order-by applies only with --group-by.")
        self.options = options
        self.file_fields = FileFields(selection)
        named_fields = [*slice_fields, *filter(None, (options.group_by, options.order_by))]
        self.selection = Selection(selection.where or (), named_fields, resources.memory)
        named_fields += [condition.typed_name for condition in self.selection.conditions]
        self._splits_baskets = bool(options.baskets) and not options.group_by
        self._prefers_spaces = pretokenized
        self.settings = ReaderSettings(
            options,
            threads=resources.threads,
            pretokenized=pretokenized or self._splits_baskets,
            keeps_fields=keeps_fields
            or bool(named_fields or selection.names or selection.metadata),
            named_fields=tuple(named_fields),
            keeps_empty=keeps_empty or bool(options.group_by),
            keeps_rows=keeps_rows,
            asked_values=frozenset(
                (condition.name, value)
                for condition in self.selection.conditions
                for value in condition.literals
            ),
        )
        self._metadata_path = selection.metadata
        self._memory, self._quiet = resources.memory, resources.quiet
        self._named_files: set[str] = set()  # As against those that were found in a folder.
        self._obeyed_options: set[str] = set()
        self._unwrapped = Counter[str]()

    def open(self, source: Source) -> tuple[str, Iterator[Document]]:
        """A name for messages, and the documents. A missing file is refused at once."""
        source = in_memory.with_paths_listed(source)
        if paths := paths_in(source):
            name, files = name_of(paths), self.find_files(paths)
            selected = self.selection.apply(self._read_files(files))
        else:
            self._obeyed_options.update(in_memory.OPTIONS)
            name, in_order = in_memory.read(source, self.settings)
            selected = self.selection.apply(self._count_unwrapped(in_order, "texts"))
        if self.options.group_by:
            return name, group_events(
                name, selected, self.options, Budget(self._memory), self.selection.field_types
            )
        if self._splits_baskets:
            return name, split_baskets(name, selected, self._prefers_spaces)
        return name, selected

    def find_files(self, paths: list[str]) -> list[Any]:
        """The corpus's files. Their metadata is read too."""
        files, named_files = find_files(paths, bool(self.options.input_format), self._quiet)
        self._named_files |= named_files
        if table := self._metadata_path:
            files = [file for file in files if identity(file) != identity(table)]
            with closing(members_of(Path(table))) as members:
                codec, asked = self.options.codec, self.settings.asked_values
                rows = [row for member in members for row in metadata_rows(member, codec, asked)]
            self.file_fields.metadata = Metadata(str(table), rows, map(str, files))
        return files

    def _read_files(self, files: list[Any]) -> Iterator[Document]:
        budget = Budget(self._memory)
        for file, parsed in parsed_ahead(files, self.options.input_format, self.settings, budget):
            yield from self.read_file(file, parsed)

    def read_file(self, path: Any, parsed: Parsed | None = None) -> Iterator[Document]:
        """The documents of a file, which may be `parsed` already, or of all in an archive."""
        if path == STDIN:
            with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
                yield from self._read_member(Member("stdin", "", stream))
            return
        if not self.options.input_format and nlpl_models(path):
            warn(f"left out {path}, which holds vectors.")
            return
        with closing(members_of(path)) as members:
            for member in members:
                if member.origin not in self._named_files and is_bookkeeping(member):
                    continue
                try:
                    if reason := self.why_left_out(member):
                        warn(f"left out {member.origin}, which holds {reason}.")
                    else:
                        yield from self._read_member(member, parsed)
                except UnreadableError as error:
                    if member.origin in self._named_files:
                        raise
                    warn(f"left out: {error}")

    def why_left_out(self, file: Member) -> str | None:
        """A file whose format the user has named is always read."""
        if self.options.input_format:
            return None
        is_prose = format_of(file, None) is TEXT and not self.settings.pretokenized
        return why_not_text(file, is_prose)

    def read_lines(self, file: Member) -> Iterator[Document]:
        """A stretch of a plain text file that is known not to be wrapped."""
        by_line = dataclasses.replace(self.options, segment="line")
        self._obeyed_options.update(TEXT.options)
        documents = TEXT.read(file, dataclasses.replace(self.settings, reading=by_line))
        return _blaming(file, self.options.codec, documents)

    def _read_member(self, file: Member, parsed: Parsed | None = None) -> Iterator[Document]:
        format_ = format_of(file, self.options.input_format)
        if format_ is None:
            warn_of_non_text([file.origin])
            return
        if self.options.group_by and "group_by" not in format_.options:
            raise InputError(
                f"--group-by applies to tables, and {file.origin} is none. If it is one, name its "
                "format, as with --input-format tsv."
            )
        self._obeyed_options.update(format_.options)
        with reading(file.origin, self.options.codec):
            documents = parsed.replay() if parsed else format_.read(file, self.settings)
        if not self.settings.pretokenized:
            documents = refuse_listed_paths(documents)
        if self.settings.keeps_fields:
            documents = self.file_fields.add_to(documents, file.origin)
        documents = self._count_unwrapped(documents, "files" if format_ is TEXT else "texts")
        yield from _blaming(file, self.options.codec, documents)

    def _count_unwrapped(self, documents: Iterable[Document], unit: str) -> Iterator[Document]:
        for document in documents:
            if document.is_unwrapped:
                self._unwrapped[unit] += 1
            yield document

    def merge(self, other: "CorpusReader") -> None:
        """Take in what a copy of this reader has met in another process."""
        self._obeyed_options |= other._obeyed_options
        self._unwrapped += other._unwrapped
        self.file_fields.merge(other.file_fields)
        self.selection.merge(other.selection)

    def report(self, corpus: str, is_whole: bool = True) -> None:
        """Tell what the reading met. `is_whole` is false if it stopped before the corpus's end."""
        if counts := [counted(number, unit) for unit, number in self._unwrapped.items()]:
            note(f"unwrapped {' and '.join(counts)}; --segment line keeps the lines", self._quiet)
        self.file_fields.report(corpus, is_whole)
        self.selection.report(corpus, self._quiet)

    def refuse_unused_options(self, corpus: str) -> None:
        """An option that no file's format obeyed shows that a file was not read as was meant."""
        for name, harmless in _HARMLESS_VALUES.items():
            if getattr(self.options, name) not in harmless and name not in self._obeyed_options:
                raise SettingsError(
                    f"{flag(name)} does not apply to {corpus}. If its name hides its format, "
                    "pass --input-format."
                )


def _blaming(file: Member, codec: str, documents: Iterable[Document]) -> Iterator[Document]:
    """The documents, with any failure to read or decode them reported as the file's."""

    def read_parts(parts: Iterable[Part]) -> Iterator[Part]:
        with reading(file.origin, codec):
            yield from parts

    with reading(file.origin, codec):
        for document in documents:
            is_lazy = isinstance(document.parts, Iterator)
            yield document._replace(parts=read_parts(document.parts)) if is_lazy else document
