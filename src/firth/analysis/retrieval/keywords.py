"""The keyword half of an index: each term's BM25 score in each document that has it."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import scipy.sparse

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats, Ids, Longs
from firth.analysis.retrieval.terms import (
    AUTO,
    likeliest_language,
    plain_words,
    stems_of,
    stop_words_of,
)
from firth.model.embedding import Tokens
from firth.text.words.tokenizer import Tokenizer

TermWeights = Mapping[int, float]  # A query: a weight for each of some terms, by their ids.

_PARTS_OF_A_MATRIX = ("data", "indices", "indptr")


class Keywords:
    """One sparse matrix of documents by terms, which is held twice: by term and by document."""

    def __init__(
        self,
        language: str,
        stop_words: Iterable[str],
        terms: list[str],
        by_term: Any,
        by_document: Any,
    ) -> None:
        self.language = language
        self.stop_words = frozenset(stop_words)
        self._term_ids = dict(zip(terms, range(len(terms)), strict=True))
        self._by_term = by_term
        self._by_document = by_document

    @classmethod
    def of(cls, tokens: Tokens, tokenizer: Tokenizer, language: str) -> Self:
        """Index a corpus's tokens. Stop words are indexed too, for queries that have no others."""
        tokens = _as_plain_words(tokens, tokenizer)
        if language == AUTO:
            counts = np.bincount(tokens.ids, minlength=len(tokens.words))
            language = likeliest_language(tokens.words, counts)
        term_ids = defaultdict[str, int](itertools.count().__next__)
        term_of_word = np.array([term_ids[stem] for stem in stems_of(tokens.words, language)])
        by_term = _bm25_scores(term_of_word.astype(np.int32)[tokens.ids], tokens.ends, term_ids)
        return cls(language, stop_words_of(language), list(term_ids), by_term, by_term.tocsr())

    def find(self, words: list[str]) -> list[int | None]:
        """The id of each word's term, or None if no document has it."""
        return list(map(self._term_ids.get, stems_of(words, self.language)))

    def rarity(self, term: int | None) -> float:
        """A term's inverse document frequency, as BM25 has it."""
        starts = self._by_term.indptr
        holders = 0 if term is None else starts[term + 1] - starts[term]
        return float(np.log((self._by_term.shape[0] + 1) / (holders + 0.5)))

    def scores(self, query: TermWeights) -> Floats:
        """Each document's BM25 score."""
        weights = np.array(list(query.values()), np.float32)
        return np.asarray(self._by_term[:, list(query)] @ weights, np.float32)

    def chief_terms(self, documents: Longs, shares: Floats, count: int) -> TermWeights:
        """The terms that score highest in some documents, each of which counts by its share."""
        totals = shares @ self._by_document[documents]
        terms = np.flatnonzero(totals)
        chief = terms[np.argsort(-totals[terms], kind="stable")[:count]]
        return dict(zip(chief.tolist(), totals[chief].tolist(), strict=True))

    def stored(self) -> tuple[dict[str, list[Any]], Arrays]:
        """The lists and the arrays that `restored` takes."""
        arrays = {}
        for part in _PARTS_OF_A_MATRIX:
            arrays[f"by_term_{part}"] = getattr(self._by_term, part)
            arrays[f"by_document_{part}"] = getattr(self._by_document, part)
        return {"terms": list(self._term_ids), "stop_words": sorted(self.stop_words)}, arrays

    @classmethod
    def restored(
        cls, language: str, documents: int, lists: Mapping[str, list[Any]], arrays: Arrays
    ) -> Self:
        def matrix(name: str, layout: Any) -> Any:
            parts = tuple(arrays[f"{name}_{part}"] for part in _PARTS_OF_A_MATRIX)
            result = layout(parts, shape=(documents, len(lists["terms"])))
            result.check_format()  # SciPy's loops do not check their indexes.
            return result

        by_term = matrix("by_term", scipy.sparse.csc_array)
        by_document = matrix("by_document", scipy.sparse.csr_array)
        return cls(language, lists["stop_words"], lists["terms"], by_term, by_document)


def _as_plain_words(tokens: Tokens, tokenizer: Tokenizer) -> Tokens:
    """The tokens in lower case, with each phrase taken apart."""
    parts = [plain_words(word, tokenizer) for word in tokens.words]
    words = list(itertools.chain.from_iterable(parts))
    if len(words) == len(parts):
        return tokens._replace(words=words)
    sizes = np.array(list(map(len, parts)))
    token_sizes = sizes[tokens.ids]
    token_ends = np.cumsum(token_sizes)
    # A token's last part has the last id of its word's parts, and the others count up to that.
    offsets = np.repeat(np.cumsum(sizes)[tokens.ids] - token_ends, token_sizes)
    ids = (np.arange(len(offsets)) + offsets).astype(np.int32)
    return Tokens(words, ids, np.append(0, token_ends)[tokens.ends])


def _bm25_scores(ids: Ids, ends: Longs, terms: Mapping[str, int]) -> Any:
    """A matrix of documents by terms, in CSC form."""
    import bm25s

    shape = (len(ends), len(terms))
    if not len(ids):
        return scipy.sparse.csc_array(shape, dtype=np.float32)
    # It goes through each document's ids. Views of one array take far less room than lists.
    documents = [ids.data[start:end] for start, end in itertools.pairwise([0, *ends.tolist()])]
    scorer = bm25s.BM25(method="lucene", csc_backend="scipy")
    scores = scorer.build_index_from_ids(list(terms.values()), documents, show_progress=False)
    return scipy.sparse.csc_array(tuple(map(scores.get, _PARTS_OF_A_MATRIX)), shape=shape)
