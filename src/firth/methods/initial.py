"""Starting a trainer from an earlier model's vectors, and bringing its result into their space."""

import numpy as np

from firth._kernels import dense
from firth._kernels.rows import Table
from firth._runtime.arrays import Floats, Longs
from firth._runtime.threads import ThreadPool
from firth.corpus.vocabulary import Vocabulary
from firth.methods.declarations import Adaptation
from firth.model.model import Model

# Training hardly moves a word with fewer uses, so it would hide the drift of the others.
_FEWEST_USES_OF_AN_ANCHOR = 10


class InitialVectors:
    """The earlier vectors of those words of a corpus that an earlier model knows.

    Only the input vectors start from them, and only the input vectors are the result. So the
    result stays in the earlier space, beside the words that the corpus lacks.
    """

    def __init__(self, earlier: Model, vocabulary: Vocabulary, adaptation: Adaptation) -> None:
        self.adaptation = adaptation
        row_of_word = {word: row for row, word in enumerate(earlier.words)}
        rows = np.array([row_of_word.get(word, -1) for word in vocabulary.words])
        self.is_known = rows >= 0  # For each word of the corpus.
        self.known_rows = rows[self.is_known]  # Their rows in the earlier model.
        self._is_anchor = self.is_known & (vocabulary.counts >= _FEWEST_USES_OF_AN_ANCHOR)
        self._anchor_rows = rows[self._is_anchor]
        self._matrix = earlier.matrix
        self._median_length = float(np.median(earlier.row_lengths))
        self._scale = adaptation.trained_length / self._median_length

    def put_into(self, table: Table, row_of_word: Longs) -> None:
        """Fill the known words' rows, at the length that the method's vectors usually reach."""
        rows = row_of_word[self.is_known]
        table.values[rows, : self._matrix.shape[1]] = self._matrix[self.known_rows] * self._scale
        table.accumulators[rows] *= self.adaptation.known_damping

    def unscale(self, vectors: Floats) -> Floats:
        """Undo the scaling of `put_into`."""
        return vectors / np.float32(self._scale)

    def map_back(self, trained: Floats, pool: ThreadPool) -> Floats:
        """Apply the linear map that best returns the anchors to their earlier places.

        The anchors are the known words that the corpus uses often. The map undoes the drift of the
        whole space, and places new words far better than training against rows that cannot move.
        """
        moved = trained[self._is_anchor]
        if not len(moved):
            return trained
        earlier = self._matrix[self._anchor_rows]
        dim = trained.shape[1]

        def vectors_and_corrections(block: slice) -> Floats:
            return np.hstack([moved[block], earlier[block] - moved[block]])

        gram = dense.gram(pool, vectors_and_corrections, len(moved))
        ridge = self.adaptation.ridge_words * self._median_length * self._median_length / dim
        to_correction = dense.least_squares(gram, dim, ridge)
        corrections = np.empty_like(trained)
        return trained + dense.transform(pool, trained.__getitem__, to_correction, corrections)
