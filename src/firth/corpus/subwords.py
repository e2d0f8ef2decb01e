"""Vectors for unseen words, from their character n-grams.

As in fastText, a word is wrapped in < and >, and each of its n-grams is hashed to one of a fixed
number of *buckets*. A bucket has a vector, and an unseen word gets the mean vector of its n-grams.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats, Longs

LONGEST_NGRAM = 64
_FNV_START, _FNV_PRIME = 2166136261, np.uint32(16777619)  # Of the 32-bit FNV-1a hash.
_WORDS_AT_ONCE = 1 << 15


def raw_bytes(word: str | bytes) -> bytes:
    """Return a word's bytes. One from a fastText model may hold invalid UTF-8, as surrogates."""
    if isinstance(word, bytes):
        return word
    try:
        return word.encode(errors="surrogateescape")
    except UnicodeError:
        return word.encode(errors="surrogatepass")


class Hashing(NamedTuple):
    """Which n-grams a word has, by their lengths in characters, and how many buckets there are."""

    shortest: int
    longest: int
    buckets: int

    def buckets_of(self, words: Sequence[str | bytes]) -> tuple[Longs, Longs]:
        """Return, for every n-gram of every word, the word's index and the n-gram's bucket.

        An n-gram starts at each character. All of them grow together, by one character at a time,
        and each is dropped when it reaches the end of its word.
        """
        wrapped = [b"<%b>" % raw_bytes(word) for word in words]
        # The bytes are signed, as fastText extends each byte's sign before it hashes it.
        text = np.frombuffer(b"".join(wrapped) + b"\0", np.int8)
        continues_character = text < -64  # In UTF-8, those bytes are 10xxxxxx.
        sizes = np.fromiter(map(len, wrapped), np.int64, len(wrapped))
        word_ends = np.cumsum(sizes)

        # These three have an entry for each n-gram that is still growing.
        next_bytes = np.flatnonzero(~continues_character[:-1])
        word_indexes = np.repeat(np.arange(len(words)), sizes)[next_bytes]
        hashes = np.full(len(next_bytes), _FNV_START, np.uint32)
        found_words, found_hashes = [word_indexes[:0]], [hashes[:0]]
        for length in range(1, self.longest + 1):
            unfinished = np.arange(len(next_bytes))  # Those with more bytes in this character.
            while len(unfinished):
                byte_values = text[next_bytes[unfinished]].astype(np.uint32)
                hashes[unfinished] = (hashes[unfinished] ^ byte_values) * _FNV_PRIME
                next_bytes[unfinished] += 1
                unfinished = unfinished[continues_character[next_bytes[unfinished]]]
            can_grow = next_bytes < word_ends[word_indexes]
            if length >= self.shortest:
                is_ngram = np.ones(len(hashes), bool)
                if length == 1:  # A lone < or > is not an n-gram.
                    is_opening = next_bytes == (word_ends - sizes)[word_indexes] + 1
                    is_ngram = can_grow & ~is_opening
                found_words.append(word_indexes[is_ngram])
                found_hashes.append(hashes[is_ngram])
            next_bytes = next_bytes[can_grow]
            word_indexes = word_indexes[can_grow]
            hashes = hashes[can_grow]
        buckets = np.concatenate(found_hashes).astype(np.int64) % self.buckets
        return np.concatenate(found_words), buckets


@dataclass(frozen=True, eq=False)
class Subwords:
    """The vectors of a model's character n-grams."""

    hashing: Hashing
    buckets: Longs  # The buckets that have a row, in ascending order. The others count as zeros.
    rows: Floats

    def sums(self, words: Sequence[str | bytes]) -> tuple[Floats, Longs]:
        """Return, for each word, the sum of its n-grams' vectors and its number of n-grams."""
        import scipy.sparse

        sums = np.empty((len(words), self.rows.shape[1]), np.float32)
        ngram_counts = np.empty(len(words), np.int64)
        for start in range(0, len(words), _WORDS_AT_ONCE):
            batch = slice(start, start + _WORDS_AT_ONCE)
            word_count = len(words[batch])
            word_indexes, buckets = self.hashing.buckets_of(words[batch])
            rows = np.minimum(np.searchsorted(self.buckets, buckets), len(self.buckets) - 1)
            has_row = (self.buckets[rows] == buckets).astype(np.float32)
            shape = word_count, len(self.rows)
            ngrams_of_words = scipy.sparse.csr_array((has_row, (word_indexes, rows)), shape)
            ngrams_of_words.sum_duplicates()  # It sorts each row, which fixes the order of the sum.
            sums[batch] = ngrams_of_words @ self.rows
            ngram_counts[batch] = np.bincount(word_indexes, minlength=word_count)
        return sums, ngram_counts

    def vector(self, word: str) -> Floats:
        """Return the mean of a word's n-gram vectors."""
        sums, ngram_counts = self.sums([word])
        return np.asarray(sums[0] / max(ngram_counts[0], 1), np.float32)

    def as_arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays that a model's folder stores."""
        hashing = np.array(self.hashing, np.int64)
        return {"ngram_hashing": hashing, "ngram_buckets": self.buckets, "ngram_vectors": self.rows}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self | None:
        """Rebuild the n-grams from a model's arrays, or return None if it has none."""
        if "ngram_hashing" not in arrays:
            return None
        hashing = Hashing(*arrays["ngram_hashing"].tolist())
        buckets, rows = arrays["ngram_buckets"], arrays["ngram_vectors"]
        if hashing.longest > LONGEST_NGRAM or hashing.buckets < 1 or len(buckets) != len(rows):
            raise ValueError("its n-grams do not fit together")
        return cls(hashing, buckets, rows)
