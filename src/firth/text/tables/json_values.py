"""The records of a JSON file, one at a time: its lines, or the items of its array."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

import ijson

from firth._io.archives import Member
from firth._io.decoding import as_text
from firth.errors import InputError
from firth.text.tables.layout import LONGEST_LINE, bounded_lines

DEEPEST_VALUE = 256
_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}

Values = Iterator[tuple[str, Any]]  # Each comes after its origin.


def json_values(file: Member, codec: str, has_text: Callable[[dict[str, Any]], bool]) -> Values:
    """An object with no text of its own, and one list of records, only wraps them."""
    is_by_line = _is_by_line(file, codec)
    text = as_text(file.stream, codec)
    if is_by_line:
        yield from _lines(file.origin, bounded_lines(file.origin, text))
        return
    try:
        values = _items(file.origin, _Encoded(file.origin, text))
        start = list(itertools.islice(values, 2))
        if len(start) == 1 and isinstance(start[0], dict) and not has_text(start[0]):
            lists = {key: own for key, own in start[0].items() if _is_list_of_records(own)}
            if len(lists) == 1:
                [(key, records)] = lists.items()
                is_named = any(has_text({key: own}) and not has_text(own) for own in records[:1])
                start = [{key: own} for own in records] if is_named else records
        for number, value in enumerate(itertools.chain(start, values), 1):
            yield f"{file.origin}, item {number}", value
    except ijson.JSONError as error:
        reason = (
            error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        )
        raise InputError(f"{file.origin} is broken JSON ({str(reason).splitlines()[0]}).") from None


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(own, dict) for own in value)


def _is_by_line(file: Member, codec: str) -> bool:
    head = file.head().decode(codec, errors="ignore").lstrip("\ufeff \t\r\n")
    first, _, rest = head.replace("\r", "\n").partition("\n")
    if file.suffix != ".json" and first.strip() not in ("[", "{"):
        return not (first.startswith("[") and first[1:].lstrip().startswith("{"))
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        return not head
    return bool(rest.strip())


def _lines(origin: str, lines: Iterable[str]) -> Values:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            where = f"{origin}, line {number}"
            try:
                yield where, json.loads(line)
            except (ValueError, RecursionError) as error:
                reason = getattr(error, "msg", "too deep or too long")
                raise InputError(f"{where} is not one JSON value ({reason}).") from None


class _Encoded:
    """The parser wants UTF-8. This also bounds what one record may hold."""

    def __init__(self, origin: str, text: IO[str]) -> None:
        self._origin, self._text, self.pending = origin, text, 0

    def read(self, size: int) -> bytes:
        # The parser scans an unfinished string anew each time, so the reads grow with it.
        chunk = self._text.read(size and max(size, self.pending))
        self.pending += len(chunk)
        if self.pending > LONGEST_LINE:
            raise InputError(f"{self._origin} has a record of over {LONGEST_LINE:,} characters.")
        return chunk.encode()


def _items(origin: str, source: _Encoded) -> Iterator[Any]:
    """The values at the top, where an array stands for its items."""
    depth, top, builder = 0, 0, ijson.ObjectBuilder()
    for event, value in ijson.basic_parse(source, use_float=True, multiple_values=True):
        step = _STEPS.get(event, 0)
        depth += step
        if depth > DEEPEST_VALUE:
            raise InputError(f"{origin} is nested over {DEEPEST_VALUE} deep.")
        if (event, depth) in (("start_array", 1), ("end_array", 0)):
            top = depth
            continue
        builder.event(event, value)
        if depth == top:
            yield builder.value
            builder, source.pending = ijson.ObjectBuilder(), 0
