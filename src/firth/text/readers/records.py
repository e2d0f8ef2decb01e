"""Python values, and the files that hold such values: JSON and Parquet."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from firth._io.archives import Member
from firth._io.messages import warn
from firth._io.parquet import open_parquet
from firth.config.options import flag
from firth.errors import InputError
from firth.text.documents import Document
from firth.text.fields.cells import fields_of
from firth.text.readers.format import TABLE_OPTIONS, Format
from firth.text.readers.plain import read_string
from firth.text.readers.settings import ReaderSettings
from firth.text.tables.columns import Columns, default_text_column
from firth.text.tables.json_values import DEEPEST_VALUE, json_values
from firth.text.tables.printed_lists import printed_segments
from firth.text.tables.values import is_missing, key_parts, segments_of

_ROWS_AT_ONCE = 512


def flattened(record: Mapping[Any, Any], depth: int = 0) -> Mapping[Any, Any]:
    """With the key a.b for what is under b under a."""
    if dict not in map(type, record.values()) or depth == DEEPEST_VALUE:
        return record
    flat: dict[Any, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": own for inner, own in flattened(value, depth + 1).items()}
        else:
            flat[key] = value
    return flat


def _document(origin: str, item: Any, settings: ReaderSettings) -> Document:
    if is_missing(item):
        return Document(origin, ())
    if settings.reading.group_by:
        return Document(origin, key_parts(origin, item))
    if not isinstance(item, str):
        return Document(origin, segments_of(origin, item))
    if segments := printed_segments(item):
        return Document(origin, segments)
    return read_string(origin, item, settings)


def read_values(
    name: str, items: Iterable[tuple[str, Any]], settings: ReaderSettings
) -> Iterator[Document]:
    """Each item comes after its origin. It is a text, a list of tokens, or a record with one."""
    key: Any = None
    for origin, item in items:
        fields = {}
        if isinstance(item, Mapping):
            record = item if key in item and not settings.keeps_fields else flattened(item)
            names = list(record)
            if key not in record:
                if key is not None and _is_under_null(str(key), record):
                    continue
                key = names[settings.column_choice.choose(origin, names).text]
            if settings.keeps_fields:
                others = settings.column_choice.find_fields(origin, names, names.index(key)).items()
                fields = fields_of((name, record[names[at]]) for name, at in others)
            item = record[key]
        elif key is None and not is_missing(item):
            for option in filter(vars(settings.reading).get, ("column", "group_by")):
                raise InputError(f"{flag(option)} does not apply to {name}, which is no table.")
        if settings.keeps_empty or not is_missing(item):
            yield _document(origin, item, settings)._replace(fields=fields)


def _is_under_null(key: str, record: Mapping[Any, Any]) -> bool:
    return any(key.startswith(f"{name}.") and value is None for name, value in record.items())


def read_json(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    def has_text(record: dict[str, Any]) -> bool:
        flat = flattened(record)
        is_only_text = default_text_column(list(flat)) is not None and isinstance(
            next(iter(flat.values())), str
        )
        return any(map(settings.column_choice.is_text_heading, flat)) or (
            is_only_text and not settings.reading.column
        )

    return read_values(file.origin, json_values(file, settings.reading.codec, has_text), settings)


def _flat_frame(frame: Any) -> Any:
    """With the column a.b for what is under b under a."""
    while nested := [name for name, kind in frame.schema.items() if hasattr(kind, "fields")]:
        frame = frame.unnest(nested, separator=".")
    return frame


def read_parquet(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    with open_parquet(file.stream, file.origin, _ROWS_AT_ONCE) as table:
        empty = _flat_frame(table.empty)
        if empty.columns == ["word", "count", "vector"]:
            warn(f"left out {file.origin}, which holds vectors.")
            return
        text, others = settings.column_choice.choose(file.origin, empty.columns)
        plain = {name: at for name, at in others.items() if not empty.dtypes[at].is_nested()}
        columns, done = Columns(text, plain), 0
        for frame in map(_flat_frame, table.frames):
            values = [frame.to_series(at).to_list() for at in (text, *plain.values())]
            yield from read_columns(file.origin, settings, columns, values, done + 1)
            done += len(frame)


def read_columns(
    origin: str,
    settings: ReaderSettings,
    columns: Columns,
    values: Iterable[Iterable[Any]],
    first: int = 1,
) -> Iterator[Document]:
    """The values are those of `columns.places`."""
    for row, (text, *others) in enumerate(zip(*values, strict=True), first):
        where, fields = f"{origin}, row {row}", fields_of(zip(columns.fields, others, strict=True))
        if settings.keeps_empty or not is_missing(text):
            yield _document(where, text, settings)._replace(fields=fields)


_EXTRACTED_JSON = re.compile(
    rb'\{"(?:id|url)": "[^"\n]*", (?:"\w+": "[^\n]{0,500}?", ){1,4}"text": '
)


def _starts_as_extracted(head: bytes) -> bool:
    return bool(_EXTRACTED_JSON.match(head))


JSON = Format(
    "jsonl",
    read_json,
    suffixes=(".jsonl", ".json", ".ndjson"),
    has_start=_starts_as_extracted,
    options=TABLE_OPTIONS,
)
PARQUET = Format("parquet", read_parquet, suffixes=(".parquet",), options=TABLE_OPTIONS)
