"""Searching a corpus or an index, by keywords and by vectors."""

import itertools
from collections import Counter
from dataclasses import KW_ONLY, dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from firth._io.files import StrPath
from firth._io.messages import some_of, warn
from firth._runtime.arrays import Floats
from firth.analysis.records import Records
from firth.analysis.retrieval.index import Index, label_of, labels_of
from firth.analysis.retrieval.indexing import index_to_search
from firth.analysis.retrieval.options import IndexOptions, RankingOptions
from firth.analysis.retrieval.ranking import Query, joint_relevance, keyword_shares
from firth.analysis.retrieval.terms import plain_words
from firth.config.options import Given, group_of
from firth.config.signatures import takes_options
from firth.errors import InputError, SettingsError
from firth.model.loading import as_model
from firth.model.model import NEIGHBOURS, Model, check_topn
from firth.model.search import best, unit
from firth.text.documents import Source

_TERMS_OF_A_DOCUMENT = 50  # So many of its terms stand for the document of --like.


@dataclass(frozen=True)
class Match:
    """A document that `firth.search` found.

    Attributes:
        document: Its name, such as that of its file.
        cosine: The cosine between its vector and the query's, or 0 if either has no known word.
        excerpt: The start of its text.
        fields: What else is known of it, such as the other cells of its row.
        relevance: What the matches are ranked by. It compares the documents of one search only.
    """

    document: str
    cosine: float
    excerpt: str
    fields: dict[str, str]
    relevance: float


@dataclass(frozen=True)
class _SearchParameters(IndexOptions, RankingOptions):
    model: Model | StrPath
    corpus: Source | Index
    query: str | None = None
    _: KW_ONLY
    like: str | int | None = None
    topn: int | None = NEIGHBOURS


@takes_options(_SearchParameters)
def search(
    model: Model | StrPath,
    corpus: Source | Index,
    query: str | None,
    *,
    like: str | int | None,
    topn: int | None,
    given: Given,
) -> Records[Match]:
    """Find the documents that best match a query or one document, by keywords and by vectors.

    Args:
        model: A model, or its path.
        corpus: A file, folder or pattern; a list of `Path`s; a table; an iterable of texts; or an
            `Index`, or its path. The strings in a list are texts, unless `column` is given.
        query: The text to search for. Any words of it that cannot count are named in a warning.
        like: Instead of a query: a document's name, the end of it, or the value of a field,
            such as 184 or "id=184".
        topn: How many documents to return, or None for all that have a keyword or a known word.

    Returns:
        The matches, best first.

    Example:
        >>> texts = ["The navy needs more ships.", "Schools need more teachers."]
        >>> firth.search(model, texts, "education")[0].excerpt
        'Schools need more teachers.'
    """
    if (query is None) == (like is None):
        raise SettingsError("give a query or --like, and not both.")
    check_topn(topn)
    model = as_model(model)
    rank_by = group_of(RankingOptions, given).rank_by
    index = index_to_search(model, corpus, given, needs_keywords=rank_by != "vectors")
    if like is None:
        wanted = _query_of_text(model, index, query, rank_by)
    else:
        wanted = _query_of_document(index, str(like), rank_by)
    cosines = index.vectors @ wanted.vector
    relevance = _relevance(index, wanted, cosines, rank_by)
    relevance[list(wanted.left_out)] = -np.inf
    count = min(topn or len(index), int(np.isfinite(relevance).sum()))
    matches = Records[Match]()
    for row in best(relevance, count).tolist() if count else []:
        document, fields, excerpt, _ = label_of(index, row)
        cosine = min(float(cosines[row]), 1)
        matches.append(Match(document, cosine, excerpt, fields, float(relevance[row])))
    return matches


def _relevance(index: Index, query: Query, cosines: Floats, rank_by: str) -> Floats:
    """A document that the ranking can say nothing about gets minus infinity."""
    if rank_by == "vectors":
        return np.where(index.vectors.any(axis=1), np.minimum(cosines, 1), -np.inf)
    assert index.keywords
    if rank_by == "keywords":
        shares = keyword_shares(index.keywords, query.terms, query.left_out)
        return np.where(shares > 0, shares, -np.inf)
    return joint_relevance(index.keywords, query, cosines)


def _query_of_text(model: Model, index: Index, text: Any, rank_by: str) -> Query:
    tokens = model.tokenizer.tokenize(text) if isinstance(text, str) else list(text)
    if not tokens:
        raise InputError(f"the query {text!r:.60} has no words.")
    vector = unit(model.embed([text], weights=index.made_with["weights"], quiet=True)[0])
    if rank_by == "vectors":
        unknown = [str(token) for token in tokens if model.find(token) is None]
        _check_words(text, unknown, bool(vector.any()), "the model")
        return Query(vector, {}, known_share=1)

    keywords = index.keywords
    assert keywords
    words = [(word, token) for token in tokens for word in plain_words(token, model.tokenizer)]
    words = [(word, token) for word, token in words if word not in keywords.stop_words] or words
    terms = keywords.find([word for word, _ in words])
    skipped = []
    known_rarity = 0.0
    unknown_rarity = 0.0
    for (word, token), term in zip(words, terms, strict=True):
        if rank_by == "both" and model.find(token) is not None:
            known_rarity += keywords.rarity(term)
        elif term is None:
            skipped.append(word)
        else:
            unknown_rarity += keywords.rarity(term)
    searched = "the corpus" if rank_by == "keywords" else "the corpus, like the model,"
    _check_words(text, skipped, len(skipped) < len(words), searched)
    known_share = known_rarity / (known_rarity + unknown_rarity)
    if rank_by == "both" and not known_share:  # A vector of stop words alone would mislead.
        vector = np.zeros_like(vector)
    return Query(vector, Counter(term for term in terms if term is not None), known_share)


def _check_words(text: Any, skipped: list[str], has_others: bool, searched: str) -> None:
    if not has_others:
        raise InputError(f"{searched} has no word of {text!r:.60}.")
    if skipped:
        names = some_of(dict.fromkeys(skipped))
        warn(f"{searched} lacks these words of the query, which are skipped: {names}")


def _query_of_document(index: Index, like: str, rank_by: str) -> Query:
    row = _find_document(like, index)
    vector = index.vectors[row]
    terms = {}
    if index.keywords and rank_by != "vectors":
        shares = np.ones(1, np.float32)
        terms = dict(index.keywords.chief_terms(np.array([row]), shares, _TERMS_OF_A_DOCUMENT))
    if not vector.any() and not terms:
        raise InputError(f"the model has no word of {like}.")
    return Query(vector, terms, known_share=float(vector.any()), left_out=(row,))


def _find_document(like: str, index: Index) -> int:
    """By the document's name, or the end of that; or else by a field's value, such as an id."""
    field, equals_sign, value = like.partition("=")
    by_name: dict[int, str] = {}
    by_field: dict[int, str] = {}
    for row, label in enumerate(labels_of(index)):
        path = PurePath(label.document)
        short_names = label.document, path.name, path.stem, path.name.rpartition(", ")[2]
        if like in short_names or path.as_posix().endswith(f"/{like}"):
            by_name[row] = label.document
        elif like in label.fields.values() or (equals_sign and label.fields.get(field) == value):
            by_field[row] = label.document
    found = by_name or by_field
    if len(found) == 1:
        return next(iter(found))
    if found:
        raise InputError(
            f"--like {like} fits several documents: {some_of(found.values(), 3)}. Give one of "
            "those names, or a field with its value, as in --like id=184."
        )
    examples = (PurePath(label.document).name for label in itertools.islice(labels_of(index), 2))
    raise InputError(
        f"no document is called {like}. Their names are such as: {'; '.join(examples)}."
    )
