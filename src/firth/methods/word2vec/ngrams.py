"""Character n-grams, as in fastText (Bojanowski et al. 2017).

A word's input vector is the mean of its *parts*: one row for the word itself, and one row for each
of its n-grams. fastText takes that mean for every token. Here the kernels train the means as if
they were ordinary rows. After each step of training, every word's change is added to its parts, and
the means are taken again. So n-grams cost one pass over the vocabulary for each step.

Floating-point sums depend on their order. The sparse matrices here spell that order out, and
firth's own kernel follows it, so that no library's version can change a model's bytes.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from firth._kernels import dense, sparse
from firth._kernels.rows import Table
from firth._kernels.sparse import Links
from firth._runtime.arrays import Floats, Longs
from firth._runtime.threads import ThreadPool
from firth.corpus.subwords import Hashing, Subwords
from firth.corpus.vocabulary import Vocabulary
from firth.errors import SettingsError
from firth.methods.word2vec.spec import Word2VecConstants
from firth.model.search import lengths

# A device's sparse product. It takes links, sources, targets, and whether to add to the targets.
SumRows = Callable[[Any, Any, Any, bool], None]


def _links(targets: Longs, sources: Longs, weights: dense.Doubles, target_count: int) -> Links:
    """Return a sparse matrix in which each target adds up its sources in the order given."""
    order = np.argsort(targets, kind="stable")
    ends = np.append(0, np.cumsum(np.bincount(targets, minlength=target_count)))
    return Links(ends, sources[order].astype(np.int32), weights[order].astype(np.float32))


class Ngrams:
    """The rows of the words' parts, and the sparse matrices between words and parts."""

    def __init__(self, vocabulary: Vocabulary, constants: Word2VecConstants, inputs: Table) -> None:
        if not isinstance(vocabulary.words[0], str):
            raise SettingsError("--subwords applies to words, not to integers.")
        self._word_count = word_count = len(vocabulary.words)
        self._constants = constants
        bucket_count = min(constants.most_buckets, constants.buckets_for_a_word * word_count)
        self._hashing = Hashing(constants.shortest_ngram, constants.longest_ngram, bucket_count)
        # Each n-gram of each word has an entry in these. Only buckets in use get a row.
        self._word_of_ngram, buckets = self._hashing.buckets_of(list(map(str, vocabulary.words)))
        self._used_buckets, self._row_of_ngram = np.unique(buckets, return_inverse=True)

        # Each part of each word has an entry in these. The words' rows come before the n-grams'.
        words = np.append(np.arange(word_count), self._word_of_ngram)
        parts = np.append(np.arange(word_count), word_count + self._row_of_ngram)
        part_count = word_count + len(self._used_buckets)
        parts_in_word = np.bincount(words)
        # A part that many words move takes the mean of their changes, as their sum would overshoot.
        # A rare word counts for less than one of them, since it moves little in a step.
        activity = np.minimum(vocabulary.counts / vocabulary.tokens / constants.settling_share, 1)
        active_words_in_part = np.maximum(np.bincount(parts, activity[words]), 1)

        # An n-gram that a word repeats becomes one heavier link. Sums run from the last row down.
        pairs, repeats = np.unique(words * part_count + parts, return_counts=True)
        words, parts = np.divmod(pairs[::-1], part_count)
        repeats = repeats[::-1]
        # A GPU's trainer replaces these five with their copies on the device.
        self.to_parts: Any = _links(
            parts, words, repeats * (1 / active_words_in_part)[parts], part_count
        )
        self.to_words: Any = _links(words, parts, repeats * (1 / parts_in_word)[words], word_count)
        self.inputs: Any = inputs
        self.changes: Any = Table(word_count, inputs.dim)
        self.table: Any = Table(part_count, inputs.dim)
        # The n-grams start at zero, so this makes each mean equal the word's starting vector.
        self.table.values[:word_count] = inputs.values * parts_in_word[:, None]

    @contextmanager
    def passing_changes_to_parts(self, sum_rows: SumRows) -> Iterator[None]:
        """Wrap a step of training: add its changes to the parts, and take the means again."""
        self.changes.values[...] = self.inputs.values
        yield
        self.changes.values[...] -= self.inputs.values
        self.changes.values[...] *= -1
        sum_rows(self.to_parts, self.changes, self.table, True)
        sum_rows(self.to_words, self.table, self.inputs, False)

    def smooth(self, vectors: Floats, pool: ThreadPool) -> Floats:
        """Return the vectors, each drawn a little towards the words that share its n-grams."""
        by_word = np.argsort(self._word_of_ngram, kind="stable")
        words, ngrams = self._word_of_ngram[by_word], self._row_of_ngram[by_word]
        ones = np.ones(len(words))
        word_rows = Table(self._word_count, vectors.shape[1])
        ngram_rows = Table(len(self._used_buckets), vectors.shape[1])

        word_rows.values[:] = vectors
        to_ngrams = _links(ngrams, words, ones, len(ngram_rows))
        sparse.sum_rows(pool, to_ngrams, word_rows, ngram_rows, False)
        words_in_ngram = np.diff(to_ngrams.ends)[:, None]
        is_shared = words_in_ngram > 1
        divisors = dense.power(words_in_ngram, self._constants.smoothing_power)
        ngram_rows.values *= np.where(is_shared, 1 / divisors, 0)

        to_words = _links(words, ngrams, ones, len(word_rows))
        sparse.sum_rows(pool, to_words, ngram_rows, word_rows, False)
        ngrams_in_word = np.maximum(np.diff(to_words.ends), 1).astype(np.float32)
        spelled_alike = word_rows.values / ngrams_in_word[:, None]
        pull = self._constants.smoothing_weight * np.median(lengths(vectors))
        smoothed: Floats = vectors + spelled_alike * (pull / np.median(lengths(spelled_alike)))
        return smoothed

    def subwords(self, mean: Floats | None) -> Subwords:
        """Return the n-grams' rows, from which a model builds the vectors of unseen words.

        Given the mean input vector, they are centred and scaled as the model's own vectors are.
        """
        ngram_rows = self.table.values[self._word_count :]
        if mean is None:
            return Subwords(self._hashing, self._used_buckets, ngram_rows.copy())
        centred = ngram_rows - mean
        centred /= np.median(lengths(self.inputs.values - mean))
        return Subwords(self._hashing, self._used_buckets, centred)
