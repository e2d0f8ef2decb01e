"""The fields of a corpus's documents, as JSON Lines on disk: there may be millions."""

import itertools
import json
from collections.abc import Iterable, Iterator

import numpy as np

from firth._io.spool import Spool
from firth.text.fields import Fields

FIELDS_SHARE_OF_MEMORY = 0.02
_LINES_AT_ONCE = 1000


class FieldWriter:
    def __init__(self, spool: Spool) -> None:
        self._spool, self._lines = spool, list[str]()

    def add(self, fields: Fields) -> None:
        self._lines.append(json.dumps(fields) + "\n")
        if len(self._lines) == _LINES_AT_ONCE:
            self.finished()

    def finished(self) -> Spool:
        self._spool.write(np.frombuffer("".join(self._lines).encode(), np.uint8))
        self._lines.clear()
        return self._spool


def _lines(spool: Spool) -> Iterator[bytes]:
    rest = b""
    for chunk in spool.chunks():
        *lines, rest = (rest + chunk.tobytes()).split(b"\n")
        yield from lines


def fields_in(spool: Spool) -> Iterator[Fields]:
    return map(json.loads, _lines(spool))


def keep_only(spool: Spool, is_kept: Iterable[bool]) -> None:
    kept, size = itertools.compress(_lines(spool), is_kept), 0
    while lines := list(itertools.islice(kept, _LINES_AT_ONCE)):
        data = np.frombuffer(b"\n".join(lines) + b"\n", np.uint8)
        size = spool.write(data, size) + len(data)
    spool.truncate(size)
