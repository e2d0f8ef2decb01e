"""An encoded corpus."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from firth._io.spool import Spool
from firth._runtime.arrays import Ids, Longs
from firth.corpus.field_store import fields_in
from firth.corpus.id_kernels import checksum, tally
from firth.corpus.options import WHOLE_SEGMENT, WIDEST_WINDOW
from firth.corpus.sentinels import BREAK, DOCUMENT_END
from firth.corpus.vocabulary import Vocabulary
from firth.errors import InputError
from firth.text.fields.cells import Fields
from firth.text.fields.field_types import FieldType

ID_BYTES = 4
IDS_AT_ONCE = 1 << 20
_PIECES_AT_ONCE = 1 << 13


@dataclass(frozen=True, eq=False)
class Corpus(Vocabulary):
    ids: Spool  # A break comes first, last and between segments; never two in a row.
    document_ends: Longs  # The position after each document's last break.
    field_lines: Spool | None = None  # JSON for each document, if the fields were kept.
    # The types of some fields, as all the documents showed them before --where left any out.
    types_before_selection: Mapping[str, FieldType] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Corpus: {self.tokens:,} tokens, {len(self.words):,} words>"

    @property
    def size(self) -> int:
        return self.ids.size // ID_BYTES

    @property
    def documents(self) -> Longs:
        """The start and the end of each."""
        return np.stack([np.append(1, self.document_ends[:-1]), self.document_ends], axis=1)

    def fields(self) -> Iterator[Fields]:
        """What is known of each document, such as its file's name."""
        return fields_in(self.field_lines) if self.field_lines else ({} for _ in self.document_ends)

    def read(self, start: int = 0, stop: int | None = None) -> Ids:
        """Ids, with breaks where the range runs past either end."""
        length = (self.size if stop is None else stop) - start
        ids: Ids = self.stretches(np.array([start]), length)[0]
        return ids

    def stretches(self, starts: Longs, length: int) -> Ids:
        return stretches_of(self.ids, starts, length)

    def pieces(self, longest: int) -> Longs:
        return piece_edges(self.document_ends, longest)

    def batches(self, edges: Longs) -> Iterator[tuple[int, Ids, Longs]]:
        return batches_of(self.ids, edges)

    def reach(self, window: int | str) -> int:
        """A window in tokens."""
        if window != WHOLE_SEGMENT:
            return int(window)
        longest, last_break, done = 2, 0, 0
        for chunk in self.ids.chunks(np.int32):
            breaks = np.append(last_break, done + np.flatnonzero(chunk == BREAK))
            longest = max(longest, int(np.diff(breaks).max(initial=0)) - 1)
            last_break, done = breaks[-1], done + len(chunk)
        if longest > WIDEST_WINDOW + 1:
            raise InputError(
                f"--window all reaches {WIDEST_WINDOW:,} tokens at most, and {self.name} has a "
                f"sequence of {longest:,}. Give a number, or shorter sequences."
            )
        return longest - 1

    def check(self) -> None:
        """Kernels index by these ids without looking, so a stored corpus must prove itself."""
        counts = np.zeros_like(self.counts)
        for chunk in self.ids.chunks(np.int32):
            if chunk.min() < BREAK or chunk.max() >= len(counts):
                raise ValueError("its ids belong to another vocabulary")
            tally(chunk, counts, len(chunk))
        if (counts != self.counts).any():
            raise ValueError("its ids belong to another vocabulary")

    def excerpt(self, ranges: Iterable[tuple[int, int]], ids: Spool) -> "Corpus":
        """These ranges as the documents of a new corpus. Every word keeps its id."""
        counts, ends = np.zeros_like(self.counts), []
        ids.write(np.array([BREAK], np.int32))
        for start, stop in ranges:
            for chunk in self._closed_chunks(start, stop):
                tally(chunk, counts, len(chunk))
                ids.write(chunk)
            ends.append(ids.size // ID_BYTES)
        facts = self.facts | {"segments": ids.size // ID_BYTES - int(counts.sum()) - 1}
        known: dict[str, Any] = self.known() | {"counts": counts, "facts": facts}
        return Corpus(**known, ids=ids, document_ends=np.array(ends, np.int64))

    def with_document_ends(self, ids: Spool) -> Spool:
        """A copy of the ids as the encoder leaves them."""
        done = 0
        for chunk in self.ids.chunks(np.int32):
            first, last = np.searchsorted(
                self.document_ends, [done, done + len(chunk)], side="right"
            )
            chunk[self.document_ends[first:last] - done - 1] = DOCUMENT_END
            ids.write(chunk)
            done += len(chunk)
        ids.write(np.array([DOCUMENT_END], np.int32))
        return ids

    def _closed_chunks(self, start: int, stop: int) -> Iterator[Ids]:
        for first in range(start, stop, IDS_AT_ONCE):
            chunk = self.read(first, min(first + IDS_AT_ONCE, stop))
            if first + len(chunk) == stop and chunk[-1] != BREAK:
                chunk = np.append(chunk, np.int32(BREAK))
            yield chunk[1:] if first == start and chunk[0] == BREAK else chunk


def piece_edges(ends: Longs, longest: int) -> Longs:
    """Cut documents into pieces, each from its own start. An empty one is one piece too."""
    starts = np.append(1, ends[:-1])
    counts = np.maximum(-((starts - ends) // longest), 1)
    numbers = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.append(np.repeat(starts, counts) + longest * numbers, ends[-1])


def batches_of(ids: Spool, edges: Longs) -> Iterator[tuple[int, Ids, Longs]]:
    """Several pieces at a time: the number of the first, their ids, and their edges in those."""
    first = 0
    while first < len(edges) - 1:
        last = int(np.searchsorted(edges, edges[first] + IDS_AT_ONCE, side="right")) - 1
        own = edges[first : min(max(last, first + 1), first + _PIECES_AT_ONCE) + 1]
        yield first, ids.read(own[0] * ID_BYTES, own[-1] - own[0], np.int32), own - own[0]
        first += len(own) - 1


def stretches_of(spool: Spool, starts: Longs, length: int) -> Ids:
    size, flat = spool.size // ID_BYTES, starts.ravel()
    is_inside = (flat >= 0) & (flat + length <= size)
    if is_inside.all():
        return spool.gather(flat, length, np.int32).reshape(*starts.shape, length)
    ids = np.full((len(flat), length), BREAK, np.int32)
    for row, start in zip(ids, flat.tolist(), strict=True):
        spool.read_into(max(start, 0) * ID_BYTES, row[max(-start, 0) : max(size - start, 0)])
    return ids.reshape(*starts.shape, length)


def sum_of_ids(chunks: Iterable[Ids], position: int = 0) -> int:
    """A hash to which parts of a corpus can each add their share."""
    total = 0
    for chunk in chunks:
        total += int(checksum(chunk, position))
        position += len(chunk)
    return total
