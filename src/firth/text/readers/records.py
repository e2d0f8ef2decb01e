"""Python values, and the files that hold such values: JSON Lines and Parquet."""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from firth._io.archives import Member, rewindable
from firth._io.decoding import as_text
from firth.errors import FirthWarning, InputError
from firth.text.documents import Document
from firth.text.readers.plain import unwrapped
from firth.text.request import Request
from firth.text.table_layout import bounded_lines
from firth.text.values import is_missing, segments_of

EXPECTED = "Give paths, or an iterable of texts or of token lists."
_ROWS_AT_ONCE = 512


def documents_of(items: Iterable[tuple[str, Any]], request: Request) -> Iterator[Document]:
    """Each item comes after its origin. It is a text, a list of tokens, or a record with one."""
    request.used.add("segment")
    is_wrapped = request.reading.segment == "paragraph"
    keys: list[Any] = []
    for origin, item in items:
        label = None
        if isinstance(item, Mapping):
            if not keys or not all(key in item for key in keys):
                names = list(item)
                keys = [names[at] for at in request.columns(origin, names) if at is not None]
            label = label_of(item[keys[1]]) if len(keys) > 1 else None
            item = item[keys[0]]
        if isinstance(item, str):
            yield Document(origin, (unwrapped(item) if is_wrapped else item,), label)
        elif not is_missing(item):
            yield Document(origin, segments_of(origin, item), label)


def label_of(value: Any) -> str | None:
    if is_missing(value):
        return None
    is_whole = isinstance(value, float) and value.is_integer()
    return str(int(value) if is_whole else value).strip() or None


def read_jsonl(file: Member, request: Request) -> Iterator[Document]:
    lines = bounded_lines(file.origin, as_text(file.stream, request.reading.codec))
    return documents_of(_json_values(file.origin, lines), request)


def _json_values(origin: str, lines: Iterable[str]) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            where = f"{origin}, line {number}"
            try:
                yield where, json.loads(line)
            except (ValueError, RecursionError) as error:
                reason = getattr(error, "msg", "too deep or too long")
                raise InputError(f"{where} is not one JSON value ({reason}).") from None


def read_parquet(file: Member, request: Request) -> Iterator[Document]:
    import pyarrow
    import pyarrow.parquet

    try:
        with rewindable(file.stream) as whole:
            table = pyarrow.parquet.ParquetFile(whole, buffer_size=1 << 20, pre_buffer=False)
            names = table.schema_arrow.names
            if names == ["word", "count", "vector"]:
                message = f"left out {file.origin}, which holds vectors."
                warnings.warn(message, FirthWarning, stacklevel=1)
                return
            text, label = request.columns(file.origin, names)
            wanted = [names[at] for at in (text, label) if at is not None]
            done = 0
            for batch in table.iter_batches(_ROWS_AT_ONCE, columns=wanted, use_threads=False):
                columns = [batch[name].to_pylist() for name in wanted]
                yield from column_documents(file.origin, request, columns, done + 1)
                done += len(batch)
    except pyarrow.ArrowException as error:
        raise InputError(f"cannot read {file.origin} as Parquet: {error}") from None


def column_documents(
    origin: str, request: Request, columns: Iterable[Iterable[Any]], first: int = 1
) -> Iterator[Document]:
    """The columns are the texts, and perhaps their labels."""
    for row, (text, *labels) in enumerate(zip(*columns, strict=True), first):
        label = label_of(labels[0]) if labels else None
        for document in documents_of([(f"{origin}, row {row}", text)], request):
            yield document._replace(label=label)
