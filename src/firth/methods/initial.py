"""Starting from earlier vectors."""

import dataclasses
import hashlib
import json
from typing import Any

import numpy as np

from firth._runtime.arrays import Floats, Longs
from firth._runtime.blas import one_thread
from firth._simd.rows import Table
from firth.config.settings import Training
from firth.corpus.vocabulary import Vocabulary
from firth.errors import InputError, SettingsError
from firth.model.loading import as_model
from firth.model.model import Model
from firth.model.search import read_only

_TRAINED_LENGTH = {"skipgram": 3.0, "cbow": 6.0, "glove": 2.0}  # About what training reaches.
_CAUTION = 10  # A known word's steps are smaller by the root of this.
_STIFFNESS = 10  # How many words' worth of evidence says that the space has not moved.


def open_earlier(settings: Training) -> tuple[Model | None, Training]:
    """The model of `--init`, and the settings with what that model decides."""
    if settings.init is None:
        return None, settings
    for name in ("subwords", "resamples"):
        if getattr(settings, name):
            raise SettingsError(f"--{name} cannot be combined with --init.")
    earlier = as_model(settings.init)
    if settings.given.get("dim", earlier.dim) != earlier.dim:
        raise SettingsError(f"--init has {earlier.dim} dimensions, and --dim is {settings.dim}.")
    case = {"keep_case": True} if earlier.tokenizer.keep_case else {}
    return earlier, Training.from_options(case | settings.given | {"dim": earlier.dim})


class InitialVectors:
    """Only the word side starts from the earlier vectors, and it alone is the result.

    So the result stays in the earlier space, where the words that this corpus lacks still are.
    """

    def __init__(self, earlier: Model, vocabulary: Vocabulary, settings: Training) -> None:
        if type(earlier.words[0]) is not type(vocabulary.words[0]):
            raise InputError("of --init and the corpus, one has words and the other integers.")
        self._earlier, self._vocabulary, self._is_frozen = earlier, vocabulary, settings.freeze
        rows = {word: row for row, word in enumerate(earlier.words)}
        self._rows = np.array([rows.get(word, -1) for word in vocabulary.words])
        self._is_known = self._rows >= 0
        self._scale = _TRAINED_LENGTH[settings.method] / float(np.median(earlier.row_lengths))

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps(self._earlier.words).encode())
        digest.update(self._earlier.matrix.data)
        return digest.hexdigest()[:16]

    def put_into(self, table: Table, row_of_word: Longs) -> None:
        rows, known = row_of_word[self._is_known], self._rows[self._is_known]
        table.values[rows, : self._earlier.dim] = self._earlier.matrix[known] * self._scale
        table.accumulators[rows] *= _CAUTION

    def in_own_scale(self, vectors: Floats) -> Floats:
        return vectors / np.float32(self._scale)

    def merged(self, trained: Floats) -> dict[str, Any]:
        """The parts of a model with the earlier words and the new."""
        earlier, vocabulary, known = self._earlier, self._vocabulary, self._is_known
        words = earlier.words + [vocabulary.words[at] for at in np.flatnonzero(~known)]
        trained = self._carried_back(trained)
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

    def _carried_back(self, trained: Floats) -> Floats:
        """The vectors, under the linear map that best returns the known ones to their places.

        It undoes the drift of the whole space, and places new words far better than training
        against rows that cannot move.
        """
        moved = trained[self._is_known].astype(np.float64)
        shifts = self._earlier.matrix[self._rows[self._is_known]] - moved
        ridge = _STIFFNESS * float(np.median(self._earlier.row_lengths)) ** 2 / len(moved.T)
        with one_thread():
            back = np.linalg.solve(moved.T @ moved + ridge * np.eye(len(moved.T)), moved.T @ shifts)
            return np.asarray(trained + trained @ back, np.float32)
