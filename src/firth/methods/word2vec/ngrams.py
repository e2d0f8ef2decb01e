"""Learning character n-grams.

A word's input vector is the mean of a row of its own and its n-grams' rows. The kernels train
those means as if they were plain rows. After each step, a word's change is handed to its parts,
and the means are taken again. So n-grams cost a pass over the vocabulary, not work for each token.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from firth._kernels import dense
from firth._kernels.rows import Table
from firth._kernels.sparse import links_of
from firth._runtime.arrays import Floats
from firth.corpus.subwords import Hashing, Subwords
from firth.corpus.vocabulary import Vocabulary
from firth.errors import SettingsError
from firth.methods.word2vec.spec import Word2VecConstants
from firth.model.search import lengths

SumRows = Callable[[Any, Any, Any, bool], None]  # Links, sources, targets, and whether to add.


class Ngrams:
    def __init__(self, vocabulary: Vocabulary, constants: Word2VecConstants, inputs: Table) -> None:
        import scipy.sparse

        if not isinstance(vocabulary.words[0], str):
            raise SettingsError("--subwords applies to words, not to integers.")
        self._words = words = len(vocabulary.words)
        self._constants = constants
        size = min(constants.most_buckets, constants.buckets_for_a_word * words)
        self._hashing = Hashing(constants.shortest_ngram, constants.longest_ngram, size)
        owners, buckets = self._hashing.buckets_of(list(map(str, vocabulary.words)))
        self._buckets, rows = np.unique(buckets, return_inverse=True)
        pairs = np.append(np.arange(words), owners), np.append(np.arange(words), words + rows)
        parts = scipy.sparse.csr_matrix((np.ones(len(pairs[0]), np.float32), pairs))
        sizes = np.bincount(pairs[0])
        # Its entries are all 1, and a repeated n-gram has several. Others would be multiplied, in
        # a way that rounds otherwise on ARM.
        by_word, ends = rows[np.argsort(owners, kind="stable")], np.append(0, np.cumsum(sizes - 1))
        ones, shape = np.ones(len(rows), np.float32), (words, len(self._buckets))
        self._spellings = scipy.sparse.csr_matrix((ones, by_word, ends), shape)
        # A part that many words move takes the mean of their changes, or it would overshoot.
        settled = np.minimum(vocabulary.counts / vocabulary.tokens / constants.settling_share, 1)
        load = np.bincount(pairs[1], settled[pairs[0]])
        self.to_parts: Any = links_of(
            (scipy.sparse.diags(1 / np.maximum(load, 1)) @ parts.T).tocsr()
        )
        self.to_words: Any = links_of((scipy.sparse.diags(1 / sizes) @ parts).tocsr())

        self.inputs: Any = inputs
        self.changes: Any = Table(words, inputs.dim)
        self.table: Any = Table(parts.shape[1], inputs.dim)
        self.table.values[:words] = inputs.values * sizes[:, None]

    @contextmanager
    def learning(self, sum_rows: SumRows) -> Iterator[None]:
        """Round a step. The tables may be on any device."""
        self.changes.values[...] = self.inputs.values
        yield
        self.changes.values[...] -= self.inputs.values
        self.changes.values[...] *= -1
        sum_rows(self.to_parts, self.changes, self.table, True)
        sum_rows(self.to_words, self.table, self.inputs, False)

    def smoothed(self, vectors: Floats) -> Floats:
        """Draw each vector towards those of the words that share its n-grams."""
        spellings = self._spellings
        sizes = np.bincount(spellings.indices, minlength=spellings.shape[1])[:, None]
        sums = spellings.T @ vectors
        sums *= (sizes > 1) / dense.power(sizes, self._constants.smoothing_power)
        alike: Floats = (
            spellings @ sums / np.maximum(np.diff(spellings.indptr), 1).astype(np.float32)[:, None]
        )
        return vectors + alike * (
            self._constants.smoothing_weight
            * np.median(lengths(vectors))
            / np.median(lengths(alike))
        )

    def subwords(self, mean: Floats | None) -> Subwords:
        """With a mean, centred and scaled as the input vectors are in the result."""
        if mean is None:
            return Subwords(self._hashing, self._buckets, self.table.values[self._words :].copy())
        rows = self.table.values[self._words :] - mean
        rows /= np.median(lengths(self.inputs.values - mean))
        return Subwords(self._hashing, self._buckets, rows)
