"""Starting from earlier vectors."""

import dataclasses
import hashlib
import json
from typing import Any

import numpy as np

from firth._kernels import dense
from firth._kernels.rows import Table
from firth._runtime.arrays import Floats, Longs
from firth._runtime.threads import ThreadPool
from firth.corpus.vocabulary import Vocabulary
from firth.errors import InputError
from firth.methods.declarations import Adaptation
from firth.model.model import Model
from firth.model.search import read_only


class InitialVectors:
    """Only the word side starts from the earlier vectors, and it alone is the result.

    So the result stays in the earlier space, where the words that this corpus lacks still are.
    """

    def __init__(
        self, earlier: Model, vocabulary: Vocabulary, adaptation: Adaptation, freeze: bool
    ) -> None:
        if type(earlier.words[0]) is not type(vocabulary.words[0]):
            raise InputError("of --init and the corpus, one has words and the other integers.")
        self._earlier, self._vocabulary, self._is_frozen = earlier, vocabulary, freeze
        self.adaptation = adaptation
        rows = {word: row for row, word in enumerate(earlier.words)}
        self._rows = np.array([rows.get(word, -1) for word in vocabulary.words])
        self._is_known = self._rows >= 0
        self._scale = adaptation.trained_length / float(np.median(earlier.row_lengths))

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps(self._earlier.words).encode())
        digest.update(self._earlier.matrix.data)
        return digest.hexdigest()[:16]

    def put_into(self, table: Table, row_of_word: Longs) -> None:
        rows, known = row_of_word[self._is_known], self._rows[self._is_known]
        table.values[rows, : self._earlier.dim] = self._earlier.matrix[known] * self._scale
        table.accumulators[rows] *= self.adaptation.known_damping

    def in_own_scale(self, vectors: Floats) -> Floats:
        return vectors / np.float32(self._scale)

    def merged(self, trained: Floats, pool: ThreadPool) -> dict[str, Any]:
        """The parts of a model with the earlier words and the new."""
        earlier, vocabulary, known = self._earlier, self._vocabulary, self._is_known
        words = earlier.words + [vocabulary.words[at] for at in np.flatnonzero(~known)]
        trained = self._carried_back(trained, pool)
        matrix = np.concatenate([earlier.matrix, trained[~known]])
        if not self._is_frozen:
            matrix[self._rows[known]] = trained[known]
        counts = np.append(earlier.counts, vocabulary.counts[~known])
        counts[self._rows[known]] += vocabulary.counts[known]
        # A file of vectors has no counts, but is already in their order.
        order = (
            np.argsort(-counts, kind="stable") if earlier.counts.any() else np.arange(len(words))
        )
        phrases = earlier.tokenizer.phrases + vocabulary.tokenizer.phrases
        return {
            "words": [words[at] for at in order],
            "matrix": read_only(matrix[order]),
            "counts": counts[order],
            "tokenizer": dataclasses.replace(vocabulary.tokenizer, phrases=phrases),
            "subwords": earlier.subwords,
        }

    def _carried_back(self, trained: Floats, pool: ThreadPool) -> Floats:
        """The vectors, under the linear map that best returns the known ones to their places.

        It undoes the drift of the whole space, and places new words far better than training
        against rows that cannot move.
        """
        known, earlier = trained[self._is_known], self._earlier.matrix[self._rows[self._is_known]]
        length, dim = float(np.median(self._earlier.row_lengths)), trained.shape[1]
        if not len(known):
            return trained
        gram = dense.gram(
            pool, lambda own: np.hstack([known[own], earlier[own] - known[own]]), len(known)
        )
        back = dense.least_squares(gram, dim, self.adaptation.ridge_words * length * length / dim)
        return trained + dense.transform(pool, trained.__getitem__, back, np.empty_like(trained))
