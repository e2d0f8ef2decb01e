"""Merging an earlier model with the vectors that were trained on a new corpus."""

import dataclasses
import hashlib
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth._io.messages import warn
from firth._kernels import dense
from firth._runtime.arrays import Floats, Longs
from firth._runtime.threads import ThreadPool
from firth.corpus.subwords import Subwords
from firth.corpus.vocabulary import Vocabulary
from firth.errors import InputError
from firth.methods.declarations import Adaptation
from firth.methods.initial import InitialVectors
from firth.model.model import Model
from firth.model.partners import Partners
from firth.model.search import read_only, unit
from firth.model.tallies import Tallies
from firth.model.text_weights import TextWeights
from firth.text.options import is_grouped
from firth.text.words.segmenter import segmented
from firth.text.words.tokenizer import Tokenizer
from firth.training.updating.inheritance import Inheritance, was_trained_by_firth
from firth.training.updating.ngrams import blend_with_spelling, with_new_ngrams
from firth.training.updating.sizes import tallies_of, uses_of

_WORDS_TO_BORROW_FROM = 20_000  # The most frequent. The search then grows only as the new words.
_COSINES_AT_ONCE = 1 << 22


class Merger:
    """It knows the row that each earlier word, and each word of the corpus, has after the update.

    Attributes:
        initial: What the trainer starts from.
        earlier_rows: The new row of each word of the earlier model.
        corpus_rows: The new row of each word of the corpus.
    """

    def __init__(self, inheritance: Inheritance, data: Vocabulary, adaptation: Adaptation) -> None:
        self.earlier = earlier = inheritance.model
        self.is_frozen = inheritance.is_frozen
        self._keeps_contexts = inheritance.keeps_contexts
        self._data = data
        if isinstance(earlier.words[0], str) != isinstance(data.words[0], str):
            raise InputError(
                f"the model of --init has keys such as {earlier.words[0]!r:.40}, and {data.name} "
                f"has {data.words[0]!r:.40}. Give both as strings, or both as integers. "
                "firth reads a CSV's ids as strings, and pandas.read_csv as integers."
            )
        self.initial = InitialVectors(earlier, data, adaptation)
        is_known = self.initial.is_known
        if not is_known.any():
            message = (
                f"{data.name} shares no word with the model of --init, so nothing relates the "
                "new vectors to the earlier ones."
            )
            if is_grouped(earlier.settings):
                message += " It was read as baskets of items, as the model's corpus was."
            warn(message)

        # The new words are put after the earlier ones, and then all are sorted by their counts.
        words = earlier.words + [data.words[index] for index in np.flatnonzero(~is_known)]
        unsorted_rows = np.empty(len(data.words), np.int64)
        unsorted_rows[is_known] = self.initial.known_rows
        unsorted_rows[~is_known] = np.arange(len(earlier), len(words))
        counts = np.zeros(len(words), np.int64)
        counts[: len(earlier)] = earlier.counts
        counts[unsorted_rows] += data.counts
        if earlier.counts.all():
            order = np.argsort(-counts, kind="stable")
        else:  # The words of a vector file have no counts, but are in order of frequency already.
            order = np.arange(len(words))
        self._words = [words[index] for index in order]
        self._counts = counts[order]
        final_row_of = np.argsort(order)
        self.earlier_rows = final_row_of[: len(earlier)]
        self.corpus_rows = final_row_of[unsorted_rows]
        self._new_rows = final_row_of[len(earlier) :]

    @property
    def fingerprint(self) -> str:
        """A hash of the earlier words and vectors."""
        digest = hashlib.sha256(json.dumps(self.earlier.words).encode())
        digest.update(self.earlier.matrix.data)
        return digest.hexdigest()[:16]

    @property
    def facts(self) -> dict[str, int]:
        """How many of the corpus's words the earlier model had, and how many it lacked."""
        return {"known_words": len(self.initial.known_rows), "new_words": len(self._new_rows)}

    def merge(self, trained: Floats, pool: ThreadPool) -> Model:
        """A model of the earlier words and the new. `trained` has a row for each of the corpus's.

        It has the earlier model's statistics, to which `join_statistics` adds the corpus's.
        """
        matrix = np.empty((len(self._words), self.earlier.dim), np.float32)
        matrix[self.earlier_rows] = self.earlier.matrix
        trained = self.initial.map_back(trained, pool)
        matrix[self._new_rows], subwords = self._new_vectors_and_ngrams(trained)
        if not self.is_frozen:
            self._move_known_words(matrix, trained)
        return Model(
            self._words,
            read_only(matrix),
            counts=self._counts,
            tokenizer=self._tokenizer(),
            subwords=subwords,
            resamples=self._resamples(),
            contexts=self._contexts(matrix, pool),
            context_moments=self.earlier.context_moments,
            text_weights=self._text_weights(),
            partners=self._partners(),
            tallies=self._tallies(),
        )

    def _new_vectors_and_ngrams(self, trained: Floats) -> tuple[Floats, Subwords | None]:
        """A frozen model gains no n-grams, as those would change the vectors of unseen words."""
        vectors, subwords = trained[~self.initial.is_known], self.earlier.subwords
        if subwords is None or not len(vectors):
            return vectors, subwords
        words = [self._words[row] for row in self._new_rows]
        vectors = blend_with_spelling(subwords, words, vectors, self._counts[self._new_rows])
        return vectors, subwords if self.is_frozen else with_new_ngrams(subwords, words, vectors)

    def _move_known_words(self, matrix: Floats, trained: Floats) -> None:
        """Move each towards its trained vector, by the corpus's share of all the word's uses.

        Training alone forgets: over many epochs, a dozen new uses outweigh thousands before them.
        """
        is_known = self.initial.is_known
        new_uses = self._data.counts[is_known]
        earlier_uses = uses_of(self.earlier)[self.initial.known_rows]
        shares = (new_uses / (earlier_uses + new_uses)).astype(np.float32)
        rows = self.corpus_rows[is_known]
        matrix[rows] += shares[:, None] * (trained[is_known] - matrix[rows])

    def _moved(self, by_earlier_word: NDArray[Any], for_new_words: float = 0) -> NDArray[Any]:
        """An array of the earlier model, with each word's entry in its new row."""
        shape = (len(self._words), *by_earlier_word.shape[1:])
        moved = np.full(shape, for_new_words, by_earlier_word.dtype)
        moved[self.earlier_rows] = by_earlier_word
        return moved

    def _tokenizer(self) -> Tokenizer:
        """Texts are still cut into words as before, even if the corpus came as lists of tokens."""
        earlier, latest = self.earlier.tokenizer, self._data.tokenizer
        is_vector_file = not was_trained_by_firth(self.earlier)
        if is_vector_file and (not self.is_frozen or is_grouped(self._data.made_with)):
            # Its tokenizer was only a guess.
            return dataclasses.replace(latest, phrases=earlier.phrases + latest.phrases)
        new_phrases = tuple(pairs for pairs in latest.phrases if pairs not in earlier.phrases)
        segmenter = earlier.segmenter
        if latest.segmenter and not segmenter and not self._segmenting_breaks_frozen_words():
            segmenter = latest.segmenter
        phrases = earlier.phrases if self.is_frozen else earlier.phrases + new_phrases
        return dataclasses.replace(earlier, phrases=phrases, segmenter=segmenter)

    def _segmenting_breaks_frozen_words(self) -> bool:
        if not self.is_frozen:
            return False
        words = " ".join(self.earlier.words)
        return segmented(words, "the model of --init").split() != words.split()

    def _resamples(self) -> Floats | None:
        """They say nothing of vectors that have moved. A new word is one that they all lack."""
        if self.earlier.resamples is None or not self.is_frozen:
            return None
        return np.stack([self._moved(matrix) for matrix in self.earlier.resamples])

    def _contexts(self, matrix: Floats, pool: ThreadPool) -> Floats | None:
        """The earlier output vectors, which still suit the space.

        A trainer starts its output vectors afresh, so those are in another space. A new word
        borrows the output vector of the nearest earlier word. (One that is fitted by regression
        lacks the noise of a trained one, and would outscore them all in recommendations.)
        """
        if self.earlier.contexts is None or not self._keeps_contexts:
            return None
        contexts = self._moved(self.earlier.contexts)
        lenders = self.earlier_rows[:_WORDS_TO_BORROW_FROM]
        directions = unit(matrix[lenders]).T

        def borrow(rows: Longs) -> None:
            nearest = dense.product(matrix[rows], directions).argmax(axis=1)
            contexts[rows] = contexts[lenders[nearest]]

        size = _COSINES_AT_ONCE // len(lenders)
        starts = range(0, len(self._new_rows), size)
        list(pool.map(borrow, (self._new_rows[start : start + size] for start in starts), 2))
        return read_only(contexts)

    def _text_weights(self) -> TextWeights | None:
        """Until its texts are counted, a new word weighs as much as the rarest earlier one."""
        if self.earlier.text_weights is None:
            return None
        weights, centre, topics = self.earlier.text_weights
        return TextWeights(
            self._moved(weights, for_new_words=weights.max()),
            centre,
            None if topics is None else self._moved(topics),
        )

    def _partners(self) -> Partners | None:
        if self.earlier.partners is None:
            return None
        items = self.earlier_rows.astype(np.int32)[self.earlier.partners.items]
        kind = type(self.earlier.partners)
        return kind(self._moved(items), self._moved(self.earlier.partners.strengths))

    def _tallies(self) -> Tallies:
        texts, item_totals = tallies_of(self.earlier)
        return Tallies(texts, None if item_totals is None else self._moved(item_totals))
