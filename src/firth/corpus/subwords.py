"""Vectors for unseen words, from character n-grams that are hashed as fastText hashes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Floats, Longs

LONGEST_NGRAM = 64
_FNV_START, _FNV_PRIME = 2166136261, np.uint32(16777619)
_WORDS_AT_ONCE = 1 << 15


def raw_bytes(word: str | bytes) -> bytes:
    """A word of a fastText model may hold bytes that are not UTF-8, as surrogate escapes."""
    try:
        return word if isinstance(word, bytes) else word.encode(errors="surrogateescape")
    except UnicodeError:
        return str(word).encode(errors="surrogatepass")


class Hashing(NamedTuple):
    shortest: int
    longest: int
    buckets: int

    def buckets_of(self, words: Sequence[str | bytes]) -> tuple[Longs, Longs]:
        """For every n-gram of every word: the word's place, and the n-gram's bucket."""
        marked = [b"<%b>" % raw_bytes(word) for word in words]
        text = np.frombuffer(b"".join(marked) + b"\0", np.int8)
        sizes = np.fromiter(map(len, marked), np.int64, len(marked))
        owners, word_ends = np.repeat(np.arange(len(words)), sizes), np.cumsum(sizes)
        is_inner = text < -64  # The bytes that go on with a character.
        at = np.flatnonzero(~is_inner[:-1])
        owners, hashes = owners[at], np.full(len(at), _FNV_START, np.uint32)
        found = [(owners[:0], hashes[:0])]
        for length in range(1, self.longest + 1):
            growing = np.arange(len(at))
            while len(growing):  # fastText extends each byte's sign.
                hashes[growing] = (
                    hashes[growing] ^ text[at[growing]].astype(np.uint32)
                ) * _FNV_PRIME
                at[growing] += 1
                growing = growing[is_inner[at[growing]]]
            goes_on = at < word_ends[owners]
            if length >= self.shortest:
                is_mark = (length == 1) & (~goes_on | (at == (word_ends - sizes)[owners] + 1))
                found.append((owners[~is_mark], hashes[~is_mark]))
            at, owners, hashes = at[goes_on], owners[goes_on], hashes[goes_on]
        owners, hashes = map(np.concatenate, zip(*found, strict=True))
        return owners, hashes.astype(np.int64) % self.buckets


@dataclass(frozen=True, eq=False)
class Subwords:
    hashing: Hashing
    buckets: Longs  # Those that have a row, ascending. The others stand for zeros.
    rows: Floats

    def sums(self, words: Sequence[str | bytes]) -> tuple[Floats, Longs]:
        """For each word, the sum of its n-grams' rows, and how many n-grams it has."""
        import scipy.sparse

        sums = np.empty((len(words), self.rows.shape[1]), np.float32)
        sizes = np.empty(len(words), np.int64)
        for start in range(0, len(words), _WORDS_AT_ONCE):
            part = slice(start, start + _WORDS_AT_ONCE)
            owners, buckets = self.hashing.buckets_of(words[part])
            rows = np.minimum(np.searchsorted(self.buckets, buckets), len(self.buckets) - 1)
            present = (self.buckets[rows] == buckets).astype(np.float32)
            shape = len(words[part]), len(self.rows)
            sums[part] = scipy.sparse.csr_array((present, (owners, rows)), shape) @ self.rows
            sizes[part] = np.bincount(owners, minlength=shape[0])
        return sums, sizes

    def vector(self, word: str) -> Floats:
        sums, sizes = self.sums([word])
        return np.asarray(sums[0] / max(sizes[0], 1), np.float32)

    def as_arrays(self) -> dict[str, NDArray[Any]]:
        hashing = np.array(self.hashing, np.int64)
        return {"ngram_hashing": hashing, "ngram_buckets": self.buckets, "ngram_vectors": self.rows}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self | None:
        if "ngram_hashing" not in arrays:
            return None
        hashing = Hashing(*arrays["ngram_hashing"].tolist())
        buckets, rows = arrays["ngram_buckets"], arrays["ngram_vectors"]
        if hashing.longest > LONGEST_NGRAM or hashing.buckets < 1 or len(buckets) != len(rows):
            raise ValueError("its n-grams do not fit together")
        return cls(hashing, buckets, rows)
