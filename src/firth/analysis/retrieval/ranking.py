"""How relevant each document is to a query. Three kinds of evidence are added:

    relevance = keywords + known * (cosine + feedback)

`keywords` is the BM25 score, as a share of the best document's. `cosine` is between the vectors.
`feedback` is the same share for a second query, made of the chief terms of the documents that lead
so far (pseudo-relevance feedback). `known` is the share of the query that the model knows, with
each word weighted by its rarity. So a search for a code or a rare name follows the exact word.
"""

from typing import NamedTuple

import numpy as np

from firth._runtime.arrays import Floats
from firth.analysis.retrieval.keywords import Keywords, TermWeights
from firth.model.search import best

# These were tuned on half of Cranfield's queries, and on three other collections.
_COSINE_WEIGHT = 1.0
_FEEDBACK_WEIGHT = 1.0
_FEEDBACK_DOCUMENTS = 10
_FEEDBACK_TERMS = 20
_TEMPERATURE = 0.15  # A document that trails the best by this counts 1/e as much in the feedback.


class Query(NamedTuple):
    """What is searched for."""

    vector: Floats  # Of length 1, or zeros if the model knows none of the words.
    terms: TermWeights
    known_share: float
    left_out: tuple[int, ...] = ()  # The document that the query was made from, if any.


def keyword_shares(keywords: Keywords, terms: TermWeights, left_out: tuple[int, ...]) -> Floats:
    """Each document's BM25 score, over the highest one."""
    scores = keywords.scores(terms)
    scores[list(left_out)] = 0
    return scores / (scores.max(initial=0) or np.float32(1))


def joint_relevance(keywords: Keywords, query: Query, cosines: Floats) -> Floats:
    """A document that has neither a keyword of the query nor a cosine gets minus infinity."""
    shares = keyword_shares(keywords, query.terms, query.left_out)
    relevance: Floats = shares + query.known_share * _COSINE_WEIGHT * cosines
    relevance[(shares == 0) & (cosines == 0)] = -np.inf
    relevance[list(query.left_out)] = -np.inf
    count = min(_FEEDBACK_DOCUMENTS, int(np.isfinite(relevance).sum()))
    if not count:
        return relevance
    leaders = best(relevance, count)
    leaders_shares = np.exp((relevance[leaders] - relevance[leaders[0]]) / _TEMPERATURE)
    terms = keywords.chief_terms(leaders, leaders_shares, _FEEDBACK_TERMS)
    feedback = keyword_shares(keywords, terms, query.left_out)
    relevance += query.known_share * _FEEDBACK_WEIGHT * feedback
    return relevance
