"""An encoded corpus: one long stream of word ids.

A *segment* is what a context window never crosses, such as a line or a basket. A *break* is the
negative id between two segments. A *document* is one or more segments. A *piece* is a part of a
document that has been cut to a greatest length. Positions count ids, breaks included.
"""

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
    """The result of `firth.encode`: a vocabulary, and the corpus as the ids of its words.

    The ids are held in memory or in a temporary file. A word's id is its index in `words`, and -1
    marks a break between segments.

    Attributes:
        words: The vocabulary, most frequent first.
        counts: How often each word occurred.
        tokens: How many tokens the corpus has, without those of words that were left out.

    Example:
        >>> corpus = firth.encode([["a", "b", "a"], ["b", "a"]], min_count=1)
        >>> corpus.words, corpus.read().tolist()
        (['a', 'b'], [-1, 0, 1, 0, -1, 1, 0, -1])
    """

    ids: Spool  # A break comes first, last and between segments; never two in a row.
    document_ends: Longs  # The position after each document's last break.
    field_lines: Spool | None = None  # JSON for each document, if the fields were kept.
    # The types of some fields, as all the documents showed them before --where left any out.
    types_before_selection: Mapping[str, FieldType] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Corpus: {self.tokens:,} tokens, {len(self.words):,} words>"

    @property
    def size(self) -> int:
        """The number of ids: tokens and breaks."""
        return self.ids.size // ID_BYTES

    @property
    def documents(self) -> Longs:
        """A row for each document, with its start and its end."""
        return np.stack([np.append(1, self.document_ends[:-1]), self.document_ends], axis=1)

    def fields(self) -> Iterator[Fields]:
        """What is known of each document, such as its file's name."""
        return fields_in(self.field_lines) if self.field_lines else ({} for _ in self.document_ends)

    def read(self, start: int = 0, stop: int | None = None) -> Ids:
        """The ids in a range, with breaks where it runs past either end of the corpus."""
        length = (self.size if stop is None else stop) - start
        ids: Ids = self.stretches(np.array([start]), length)[0]
        return ids

    def stretches(self, starts: Longs, length: int) -> Ids:
        """For each start, the `length` ids from there on."""
        return stretches_of(self.ids, starts, length)

    def pieces(self, longest: int) -> Longs:
        """The edges of pieces of at most `longest` ids."""
        return piece_edges(self.document_ends, longest)

    def batches(self, edges: Longs) -> Iterator[tuple[int, Ids, Longs]]:
        """The pieces between these edges, as `batches_of` gives them."""
        return batches_of(self.ids, edges)

    def reach(self, window: int | str) -> int:
        """How many tokens a window reaches to each side. `all` must span the longest segment."""
        if window != WHOLE_SEGMENT:
            return int(window)
        longest = 2
        last_break = 0
        position = 0
        for chunk in self.ids.chunks(np.int32):
            breaks = np.append(last_break, position + np.flatnonzero(chunk == BREAK))
            longest = max(longest, int(np.diff(breaks).max(initial=0)) - 1)
            last_break = breaks[-1]
            position += len(chunk)
        if longest > WIDEST_WINDOW + 1:
            raise InputError(
                f"--window all reaches {WIDEST_WINDOW:,} tokens at most, and {self.name} has a "
                f"sequence of {longest:,}. Give a number, or shorter sequences."
            )
        return longest - 1

    def check(self) -> None:
        """Refuse ids that do not match the counts, as kernels index by them unchecked."""
        counts = np.zeros_like(self.counts)
        for chunk in self.ids.chunks(np.int32):
            if chunk.min() < BREAK or chunk.max() >= len(counts):
                raise ValueError("its ids belong to another vocabulary")
            tally(chunk, counts, len(chunk))
        if (counts != self.counts).any():
            raise ValueError("its ids belong to another vocabulary")

    def excerpt(self, ranges: Iterable[tuple[int, int]], ids: Spool) -> "Corpus":
        """These ranges as the documents of a new corpus. Every word keeps its id."""
        counts = np.zeros_like(self.counts)
        ends = []
        ids.write(np.array([BREAK], np.int32))
        for start, stop in ranges:
            for chunk in self._closed_chunks(start, stop):
                tally(chunk, counts, len(chunk))
                ids.write(chunk)
            ends.append(ids.size // ID_BYTES)
        facts = self.facts | {"segments": ids.size // ID_BYTES - int(counts.sum()) - 1}
        known: dict[str, Any] = self.as_keywords() | {"counts": counts, "facts": facts}
        return Corpus(**known, ids=ids, document_ends=np.array(ends, np.int64))

    def with_document_ends(self, ids: Spool) -> Spool:
        """Copy the ids into `ids`, with each document's end marked as the encoder marks it."""
        position = 0
        for chunk in self.ids.chunks(np.int32):
            first, last = np.searchsorted(
                self.document_ends, [position, position + len(chunk)], side="right"
            )
            chunk[self.document_ends[first:last] - position - 1] = DOCUMENT_END
            ids.write(chunk)
            position += len(chunk)
        ids.write(np.array([DOCUMENT_END], np.int32))
        return ids

    def _closed_chunks(self, start: int, stop: int) -> Iterator[Ids]:
        """The ids in a range, without a break at its start and with one at its end."""
        for first in range(start, stop, IDS_AT_ONCE):
            chunk = self.read(first, min(first + IDS_AT_ONCE, stop))
            if first + len(chunk) == stop and chunk[-1] != BREAK:
                chunk = np.append(chunk, np.int32(BREAK))
            yield chunk[1:] if first == start and chunk[0] == BREAK else chunk


def piece_edges(ends: Longs, longest: int) -> Longs:
    """Cut the documents that end here into pieces, and return their starts and the last end.

    Each document is cut from its start, every `longest` ids. An empty one is one piece too.
    """
    starts = np.append(1, ends[:-1])
    piece_counts = np.maximum((ends - starts + longest - 1) // longest, 1)
    first_pieces = np.cumsum(piece_counts) - piece_counts
    number_in_document = np.arange(piece_counts.sum()) - np.repeat(first_pieces, piece_counts)
    return np.append(np.repeat(starts, piece_counts) + longest * number_in_document, ends[-1])


def batches_of(ids: Spool, edges: Longs) -> Iterator[tuple[int, Ids, Longs]]:
    """Several pieces at a time: the number of the first, their ids, and their edges in those."""
    first = 0
    while first < len(edges) - 1:
        last = int(np.searchsorted(edges, edges[first] + IDS_AT_ONCE, side="right")) - 1
        last = min(max(last, first + 1), first + _PIECES_AT_ONCE, len(edges) - 1)
        start, stop = edges[first], edges[last]
        batch = ids.read(start * ID_BYTES, stop - start, np.int32)
        yield first, batch, edges[first : last + 1] - start
        first = last


def stretches_of(spool: Spool, starts: Longs, length: int) -> Ids:
    """For each start, the `length` ids from there on. Past either end they are breaks."""
    size = spool.size // ID_BYTES
    flat = starts.ravel()
    is_inside = (flat >= 0) & (flat + length <= size)
    if is_inside.all():
        return spool.gather(flat, length, np.int32).reshape(*starts.shape, length)
    ids = np.full((len(flat), length), BREAK, np.int32)
    for row, start in zip(ids, flat.tolist(), strict=True):
        spool.read_into(max(start, 0) * ID_BYTES, row[max(-start, 0) : max(size - start, 0)])
    return ids.reshape(*starts.shape, length)


def sum_of_ids(chunks: Iterable[Ids], position: int = 0) -> int:
    """A checksum of the ids from `position` on. Those of a corpus's parts add up to its own."""
    total = 0
    for chunk in chunks:
        total += int(checksum(chunk, position))
        position += len(chunk)
    return total
