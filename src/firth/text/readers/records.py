"""Python values, and the files that hold such values: JSON and Parquet."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from firth._io.archives import Member
from firth._io.messages import warn
from firth._io.parquet import open_parquet
from firth.text.documents import Document, Part
from firth.text.fields.cells import fields_of
from firth.text.readers.format import Format
from firth.text.readers.plain import text_parts
from firth.text.request import Columns, Request
from firth.text.tables.json_values import DEEPEST_VALUE, json_values
from firth.text.tables.printed_lists import printed_segments
from firth.text.tables.values import is_missing, key_parts, segments_of, text_column

EXPECTED = "Give paths, or an iterable of texts or of token lists."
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


def _parts(origin: str, item: Any, request: Request) -> Iterable[Part]:
    if is_missing(item):
        return ()
    if request.reading.group_by:
        return key_parts(origin, item)
    if isinstance(item, str):
        return printed_segments(item) or text_parts(item, request)
    return segments_of(origin, item)


def documents_of(items: Iterable[tuple[str, Any]], request: Request) -> Iterator[Document]:
    """Each item comes after its origin. It is a text, a list of tokens, or a record with one."""
    request.used.add("segment")
    key: Any = None
    for origin, item in items:
        fields = {}
        if isinstance(item, Mapping):
            record = item if key in item and not request.keeps_fields else flattened(item)
            names = list(record)
            if key not in record:
                if key is not None and _is_under_null(str(key), record):
                    continue
                key = names[request.columns(origin, names).text]
            if request.keeps_fields:
                others = request.other_columns(names, names.index(key)).items()
                fields = fields_of((name, record[names[at]]) for name, at in others)
            item = record[key]
        if request.keeps_empty or not is_missing(item):
            yield Document(origin, _parts(origin, item, request), fields)


def _is_under_null(key: str, record: Mapping[Any, Any]) -> bool:
    return any(key.startswith(f"{name}.") and value is None for name, value in record.items())


def read_json(file: Member, request: Request) -> Iterator[Document]:
    def has_text(record: dict[str, Any]) -> bool:
        flat = flattened(record)
        is_only_text = text_column(list(flat)) is not None and isinstance(
            next(iter(flat.values())), str
        )
        return any(map(request.is_wanted, flat)) or (is_only_text and not request.reading.column)

    return documents_of(json_values(file, request.reading.codec, has_text), request)


def _flat_frame(frame: Any) -> Any:
    """With the column a.b for what is under b under a."""
    while nested := [name for name, kind in frame.schema.items() if hasattr(kind, "fields")]:
        frame = frame.unnest(nested, separator=".")
    return frame


def read_parquet(file: Member, request: Request) -> Iterator[Document]:
    with open_parquet(file.stream, file.origin, _ROWS_AT_ONCE) as table:
        empty = _flat_frame(table.empty)
        if empty.columns == ["word", "count", "vector"]:
            warn(f"left out {file.origin}, which holds vectors.")
            return
        text, others = request.columns(file.origin, empty.columns)
        plain = {name: at for name, at in others.items() if not empty.dtypes[at].is_nested()}
        columns, done = Columns(text, plain), 0
        for frame in map(_flat_frame, table.frames):
            values = [frame.to_series(at).to_list() for at in columns.places]
            yield from column_documents(file.origin, request, columns, values, done + 1)
            done += len(frame)


def column_documents(
    origin: str, request: Request, columns: Columns, values: Iterable[Iterable[Any]], first: int = 1
) -> Iterator[Document]:
    """The values are those of `columns.places`."""
    request.used.add("segment")
    for row, (text, *others) in enumerate(zip(*values, strict=True), first):
        where, fields = f"{origin}, row {row}", fields_of(zip(columns.others, others, strict=True))
        if request.keeps_empty or not is_missing(text):
            yield Document(where, _parts(where, text, request), fields)


_EXTRACTED_JSON = re.compile(
    rb'\{"(?:id|url)": "[^"\n]*", (?:"\w+": "[^\n]{0,500}?", ){1,4}"text": '
)


def _starts_as_extracted(head: bytes) -> bool:
    return bool(_EXTRACTED_JSON.match(head))


JSON = Format(
    "jsonl", read_json, suffixes=(".jsonl", ".json", ".ndjson"), has_start=_starts_as_extracted
)
PARQUET = Format("parquet", read_parquet, suffixes=(".parquet",))
