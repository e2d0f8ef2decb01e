"""Python values, and the files that hold such values: JSON, Parquet and Arrow."""

import copy
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from firth._io.archives import Member
from firth._io.messages import counted, warn
from firth._io.parquet import ArrowTable, open_arrow_table, open_parquet_table
from firth.text.documents import Document
from firth.text.fields.cells import fields_of
from firth.text.readers.plain import read_string
from firth.text.readers.settings import ReaderSettings
from firth.text.tables.columns import NoSuchColumnError, unique_headings
from firth.text.tables.json_values import json_values
from firth.text.tables.layout import folded
from firth.text.tables.printed_lists import printed_segments
from firth.text.tables.values import (
    as_written,
    flatten,
    is_missing,
    is_tagged,
    item_segments,
    token_segments,
)

_ROWS_AT_ONCE = 512
_MOST_RECORDS_TO_CHOOSE_BY = 10_000

Items = Iterator[tuple[str, Any]]  # Each comes after its origin.


def read_json(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    values = json_values(file, settings.reading.codec, settings.column_choice.is_text_heading)
    return read_values(file.origin, values, settings)


def read_parquet(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    with open_parquet_table(file.stream, file.origin, _ROWS_AT_ONCE) as table:
        yield from _read_rows(file.origin, table, settings)


def read_arrow(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    with open_arrow_table(file.stream, file.origin, _ROWS_AT_ONCE) as table:
        yield from _read_rows(file.origin, table, settings)


def _read_rows(origin: str, table: ArrowTable, settings: ReaderSettings) -> Iterator[Document]:
    if table.names == ["word", "count", "vector"]:
        warn(f"left out {origin}, which holds vectors.")
        return
    reader = RowReader(origin, table.names, settings)
    rows = (row for batch in table.batches(reader.positions) for row in zip(*batch, strict=True))
    yield from reader.read_all(rows)


class RowReader:
    """Makes documents of a table's rows, given as the values of the columns at `positions`."""

    def __init__(self, name: str, headings: Sequence[Any], settings: ReaderSettings) -> None:
        self._name, self._settings = name, settings
        text, fields = settings.column_choice.choose(name, headings)
        copied = unique_headings(headings, text) if settings.keeps_rows else {}
        self.positions = list(dict.fromkeys([text, *fields.values(), *copied.values()]))
        self._fields = {name: self.positions.index(column) for name, column in fields.items()}
        self._copied = {name: self.positions.index(column) for name, column in copied.items()}

    def read_all(self, rows: Iterable[Sequence[Any]]) -> Iterator[Document]:
        for number, row in enumerate(rows, 1):
            if self._settings.keeps_empty or not is_missing(row[0]):
                yield _read_value(f"{self._name}, row {number}", row[0], self._settings)._replace(
                    fields=fields_of((name, row[index]) for name, index in self._fields.items()),
                    row={name: as_written(row[index]) for name, index in self._copied.items()},
                )


def read_values(name: str, items: Items, settings: ReaderSettings) -> Iterator[Document]:
    """Each item is a text, a list of tokens, or a record that holds one."""
    for origin, item in items:
        if isinstance(item, Mapping):
            start = _records_to_choose_by(itertools.chain([(origin, item)], items), settings)
            records = _RecordReader(name, [item for _, item in start], settings)
            yield from records.read_all(itertools.chain(start, items))
            return
        if not is_missing(item) and (settings.reading.column or settings.reading.group_by):
            option = "--group-by" if settings.reading.group_by else "--column"
            raise NoSuchColumnError(
                f"{option} does not apply to {name}, as {origin} has no columns."
            )
        if settings.keeps_empty or not is_missing(item):
            yield _read_value(origin, item, settings)


def _records_to_choose_by(items: Items, settings: ReaderSettings) -> list[tuple[str, Any]]:
    """The first records, up to one by which the options' columns have all been seen."""
    choice, start = settings.column_choice, []
    unseen = {folded(name) for name in choice.event_columns if not name.isdecimal()}
    has_text = choice.column is not None and choice.column.isdecimal()
    for origin, item in itertools.islice(items, _MOST_RECORDS_TO_CHOOSE_BY):
        record = flatten(item) if isinstance(item, Mapping) else {}
        # A generator may hand out one record again and again, refilled.
        copied = {key: copy.copy(value) for key, value in record.items()}
        start.append((origin, copied if isinstance(item, Mapping) else item))
        has_text = has_text or any(map(choice.is_text_heading, record))
        unseen -= set(map(folded, record))
        if has_text and not unseen:
            break
    return start


class _RecordReader:
    """The key of the text is chosen once, so a record that lacks it changes nothing for others."""

    def __init__(self, name: str, start: list[Any], settings: ReaderSettings) -> None:
        self._name, self._settings = name, settings
        keys = list({key: None for item in start if isinstance(item, Mapping) for key in item})
        self._key = keys[settings.column_choice.find_text(name, keys)]
        self._field_keys: dict[tuple[Any, ...], dict[str, Any]] = {}

    def read_all(self, items: Items) -> Iterator[Document]:
        lacking = 0
        for origin, item in items:
            record = item if isinstance(item, Mapping) else {self._key: item}
            if self._settings.keeps_fields or self._key not in record:
                record = flatten(record)
            key = self._text_key(record)
            lacking += key is None and not self._is_under_null(record)
            text = record.get(key)
            if self._settings.keeps_empty or not is_missing(text):
                document = _read_value(origin, text, self._settings)
                yield self._with_fields(document, record, key)
        if lacking and not self._settings.reading.group_by:
            warn(f'{self._name} has {counted(lacking, "records")} with no "{self._key}".')

    def _text_key(self, record: Mapping[Any, Any]) -> Any:
        if self._key in record:
            return self._key
        return next((key for key in record if folded(key) == folded(self._key)), None)

    def _is_under_null(self, record: Mapping[Any, Any]) -> bool:
        """Whether the text's key is a.b, and a is null. That is a missing text like any other."""
        nulls = (key for key, value in record.items() if value is None)
        return any(str(self._key).startswith(f"{key}.") for key in nulls)

    def _with_fields(self, document: Document, record: Mapping[Any, Any], key: Any) -> Document:
        if not self._settings.keeps_fields:
            return document
        keys = tuple(record)
        if keys not in self._field_keys:
            text = -1 if key is None else keys.index(key)
            positions = self._settings.column_choice.find_fields(document.origin, keys, text)
            # Most records have the keys of the one before them.
            self._field_keys = {keys: {name: keys[index] for name, index in positions.items()}}
        fields = fields_of((name, record[key]) for name, key in self._field_keys[keys].items())
        if not self._settings.keeps_rows:
            return document._replace(fields=fields)
        row = {str(other): as_written(value) for other, value in record.items() if other != key}
        return document._replace(fields=fields, row=row)


def _read_value(origin: str, value: Any, settings: ReaderSettings) -> Document:
    if is_tagged(value):
        tags = value.tags if isinstance(value.tags, list | tuple) else [value.tags]
        name = ", ".join(map(str, tags))
        document = _read_value(name or origin, value.words, settings)
        return document._replace(fields=fields_of([("tags", name)]))
    if not isinstance(value, str):
        if is_missing(value):
            return Document(origin, ())
        read_segments = item_segments if settings.reading.group_by else token_segments
        return Document(origin, read_segments(origin, value))
    if settings.reading.group_by:
        return Document(origin, item_segments(origin, value))
    if not settings.reading.baskets and (segments := printed_segments(value)):
        return Document(origin, segments)
    return read_string(origin, value, settings)
