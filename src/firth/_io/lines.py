"""JSON Lines in a spool."""

import json
from collections.abc import Iterator

import numpy as np

from firth._io.spool import Spool

_LETTERS_AT_ONCE = 1 << 18


class LineWriter:
    """Appends values to a spool, as a line of JSON each."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._lines: list[str] = []  # Those that are not yet written.
        self._letters = 0

    def add(self, value: object) -> None:
        line = json.dumps(value) + "\n"
        self._lines.append(line)
        self._letters += len(line)
        if self._letters >= _LETTERS_AT_ONCE:
            self._flush()

    def finished(self) -> Spool:
        """Write the last lines, and return the spool."""
        self._flush()
        return self._spool

    def _flush(self) -> None:
        self._spool.write(np.frombuffer("".join(self._lines).encode(), np.uint8))
        self._lines.clear()
        self._letters = 0


def lines_in(spool: Spool) -> Iterator[bytes]:
    """A spool's lines, without their ends."""
    unfinished = b""
    for chunk in spool.chunks():
        *lines, unfinished = (unfinished + chunk.tobytes()).split(b"\n")
        yield from lines
