"""JSON Lines in a spool."""

import json
from collections.abc import Iterator

import numpy as np

from firth._io.spool import Spool

_LETTERS_AT_ONCE = 1 << 18


class LineWriter:
    def __init__(self, spool: Spool) -> None:
        self._spool, self._lines, self._size = spool, list[str](), 0

    def add(self, value: object) -> None:
        self._lines.append(json.dumps(value) + "\n")
        self._size += len(self._lines[-1])
        if self._size >= _LETTERS_AT_ONCE:
            self.finished()

    def finished(self) -> Spool:
        self._spool.write(np.frombuffer("".join(self._lines).encode(), np.uint8))
        self._lines, self._size = [], 0
        return self._spool


def lines_in(spool: Spool) -> Iterator[bytes]:
    rest = b""
    for chunk in spool.chunks():
        *lines, rest = (rest + chunk.tobytes()).split(b"\n")
        yield from lines
