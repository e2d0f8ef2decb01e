"""What the new words of an update take from a model's character n-grams, and add to them."""

import numpy as np

from firth._runtime.arrays import Floats, Longs
from firth.corpus.subwords import Subwords

_USES_WORTH_A_SPELLING = 2  # The vector from a word's n-grams counts as this many earlier uses.
# If few of a word's n-grams are new, they would have to be very long to carry all of its meaning.
_MOST_MAGNIFICATION = 4


def blend_with_spelling(
    subwords: Subwords, words: list[str], vectors: Floats, uses: Longs
) -> Floats:
    """Draw each new word towards the vector that it had while it was unseen."""
    sums, ngram_counts = subwords.sums(words)
    spelled = sums / np.maximum(ngram_counts, 1)[:, None]
    shares = _USES_WORTH_A_SPELLING / (_USES_WORTH_A_SPELLING + uses)
    return np.asarray(vectors + shares[:, None] * (spelled - vectors), np.float32)


def with_new_ngrams(subwords: Subwords, words: list[str], vectors: Floats) -> Subwords:
    """Add the n-grams that only the new words have, so that their unseen forms lie near them.

    A word's new n-grams make up what the mean of its n-grams lacks of its vector. One that several
    words share takes the mean of what they lack. The earlier n-grams keep their vectors.
    """
    word_indexes, buckets = subwords.hashing.buckets_of(words)
    is_new = ~np.isin(buckets, subwords.buckets)
    if not is_new.any():
        return subwords
    word_indexes = word_indexes[is_new]
    new_buckets, row_indexes = np.unique(buckets[is_new], return_inverse=True)

    sums, ngram_counts = subwords.sums(words)
    lacking = vectors * ngram_counts[:, None] - sums
    new_counts = np.bincount(word_indexes, minlength=len(words))
    divisors = np.maximum(new_counts, np.maximum(ngram_counts / _MOST_MAGNIFICATION, 1))
    corrections = (lacking / divisors[:, None]).astype(np.float32)
    new_rows = np.zeros((len(new_buckets), vectors.shape[1]), np.float32)
    np.add.at(new_rows, row_indexes, corrections[word_indexes])
    new_rows /= np.bincount(row_indexes)[:, None]

    places = np.searchsorted(subwords.buckets, new_buckets)
    return Subwords(
        subwords.hashing,
        np.insert(subwords.buckets, places, new_buckets),
        np.insert(subwords.rows, places, new_rows, axis=0),
    )
