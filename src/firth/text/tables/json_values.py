"""The records of a JSON file, one at a time: its lines, or the items of its array."""

import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from firth._io.archives import Member
from firth._io.decoding import as_text, marked_encoding
from firth.errors import InputError
from firth.text.tables.layout import LONGEST_LINE, bounded_lines
from firth.text.tables.values import DEEPEST_VALUE, flatten

_CHARACTERS_AT_ONCE = 1 << 18
_LONGEST_LITERAL = 40  # A value or a fault this near the buffer's end may only be cut short.
_SPACE = re.compile(r"[ \t\r\n]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")

Record = dict[str, Any]
Values = Iterator[tuple[str, Any]]  # Each comes after its origin.


def json_values(file: Member, codec: str, is_text_key: Callable[[str], bool]) -> Values:
    """`is_text_key` tells a record from an object that only wraps the records."""
    is_by_line = _is_by_line(file, codec)
    text = as_text(file.stream, codec)
    if is_by_line:
        yield from _line_values(file.origin, bounded_lines(file.origin, text))
        return
    values = _Stream(file.origin, text).values()
    start = list(itertools.islice(values, 2))
    if len(start) == 1 and isinstance(start[0], dict):
        start = _records_in(start[0], is_text_key)
    for number, value in enumerate(itertools.chain(start, values), 1):
        yield f"{file.origin}, item {number}", value


def _is_by_line(file: Member, codec: str) -> bool:
    codec = marked_encoding(file.head()) or codec
    head = file.head().decode(codec, errors="ignore").lstrip("\ufeff \t\r\n")
    first, _, rest = head.replace("\r", "\n").partition("\n")
    if file.suffix != ".json" and first.strip() not in ("[", "{"):
        return not (first.startswith("[") and first[1:].lstrip().startswith("{"))
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        return not head
    return bool(rest.strip())


def _line_values(origin: str, lines: Iterable[str]) -> Values:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        where = f"{origin}, line {number}"
        try:
            value = json.loads(line)
            if _SURROGATE_ESCAPE.search(line):
                value = _without_half_characters(value)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too deep or too long")
            raise InputError(f"{where} is not one JSON value ({reason}).") from None
        yield where, value


def _without_half_characters(value: Any) -> Any:
    """JavaScript shortens a text by UTF-16 units, which can leave half of an emoji."""
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return list(map(_without_half_characters, value))
    if isinstance(value, dict):
        return {key: _without_half_characters(inner) for key, inner in value.items()}
    return value


class _Stream:
    """Hands a large file to the standard parser one value at a time."""

    def __init__(self, origin: str, text: IO[str]) -> None:
        self._origin, self._text = origin, text
        self._decoder = json.JSONDecoder()
        self._buffer, self._position = "", 0

    def values(self) -> Iterator[Any]:
        """The values at the top of the file, where an array stands for its items."""
        while self._next_character():
            if not self._skip("["):
                yield self._value()
            elif not self._skip("]"):
                yield self._value()
                while self._skip(","):
                    yield self._value()
                if not self._skip("]"):
                    raise self._broken("Expecting ',' or ']'")

    def _value(self) -> Any:
        self._next_character()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._position)
                if self._is_near_end(end) and self._read_more():
                    continue
                if _SURROGATE_ESCAPE.search(self._buffer, self._position, end):
                    value = _without_half_characters(value)
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                if may_go_on and self._read_more():
                    continue
                raise self._broken(error.msg) from None
            except RecursionError:
                raise InputError(f"{self._origin} is nested over {DEEPEST_VALUE} deep.") from None
            except UnicodeError:
                raise
            except ValueError:
                raise self._broken("A number is too long") from None
            self._position = end
            return value

    def _next_character(self) -> str:
        """It moves past white space. The result is empty at the end of the file."""
        while True:
            space = _SPACE.match(self._buffer, self._position)
            self._position = space.end() if space else self._position
            if self._position < len(self._buffer) or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def _skip(self, character: str) -> bool:
        is_next = self._next_character() == character
        self._position += is_next
        return is_next

    def _is_near_end(self, position: int) -> bool:
        return position + _LONGEST_LITERAL > len(self._buffer)

    def _read_more(self) -> bool:
        unread = self._buffer[self._position :]
        if len(unread) > LONGEST_LINE:
            raise InputError(f"{self._origin} has a record of over {LONGEST_LINE:,} characters.")
        # An unfinished value is parsed anew, so the reads grow with it to keep the time linear.
        more = self._text.read(max(_CHARACTERS_AT_ONCE, len(unread)))
        if more:
            self._buffer, self._position = unread + more, 0
        return bool(more)

    def _broken(self, reason: str) -> InputError:
        near = self._buffer[self._position : self._position + 30]
        place = f"at or after {near!r}" if near else "at its end"
        return InputError(f"{self._origin} is broken JSON ({reason}), {place}.")


def _records_in(top: Record, is_text_key: Callable[[str], bool]) -> list[Any]:
    """A file's only object is a table as pandas writes one, a wrapper of records, or a record."""

    def has_text(record: Record) -> bool:
        return any(map(is_text_key, flatten(record)))

    if _is_list_of(top.get("columns"), str) and _is_list_of(top.get("data"), list):
        return [dict(zip(top["columns"], row, strict=False)) for row in top["data"]]
    inner = list(top.values())
    if _is_list_of(inner, dict) and all(part.keys() == inner[0].keys() for part in inner):
        if any(map(is_text_key, top)) or _are_row_numbers(inner[0]):
            return [{name: cells[row] for name, cells in top.items()} for row in inner[0]]
        if has_text(inner[0]) or _are_row_numbers(top):
            return inner
    lists = {key: value for key, value in top.items() if _is_list_of(value, dict)}
    if has_text(top) or len(lists) != 1:
        return [top]
    [(key, records)] = lists.items()
    is_key_named = has_text({key: records[0]}) and not has_text(records[0])  # As in data.text.
    return [{key: record} for record in records] if is_key_named else list(records)


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(part, kind) for part in value)


def _are_row_numbers(keys: Iterable[str]) -> bool:
    return all(key.isdecimal() for key in keys)
