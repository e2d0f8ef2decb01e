"""The fields of a corpus's documents, as JSON Lines on disk: there may be millions."""

import itertools
import json
from collections.abc import Iterable, Iterator

import numpy as np

from firth._io.lines import lines_in
from firth._io.spool import Spool
from firth.text.fields.cells import Fields

FIELDS_SHARE_OF_MEMORY = 0.02
_LINES_AT_ONCE = 1000


def fields_in(spool: Spool) -> Iterator[Fields]:
    """The fields of each document, in order."""
    return map(json.loads, lines_in(spool))


def keep_only(spool: Spool, is_kept: Iterable[bool]) -> None:
    """Remove the lines of the other documents, in place."""
    kept = itertools.compress(lines_in(spool), is_kept)
    size = 0
    while lines := list(itertools.islice(kept, _LINES_AT_ONCE)):
        data = np.frombuffer(b"\n".join(lines) + b"\n", np.uint8)
        size = spool.write(data, size) + len(data)
    spool.truncate(size)
