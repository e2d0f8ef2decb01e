"""Scoring recommendations: hold out one item of each basket, and see whether it is recommended."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from firth._io.files import StrPath
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth.analysis.evaluate.options import HitRateOptions
from firth.config.options import Given, group_of
from firth.config.signatures import takes_options
from firth.corpus.encoding.encode import encode_for_model
from firth.corpus.sentinels import BREAK
from firth.errors import InputError
from firth.model.loading import as_model
from firth.model.model import Model
from firth.model.recommending.scoring import recommended
from firth.model.text_sources import reader_for_model
from firth.text.documents import Source


@dataclass(frozen=True)
class HitRate:
    """The result of `firth.hit_rate`: a model's scores, beside those of a baseline.

    Attributes:
        hit_rate: The share of held-out items that are among the `topn` recommended.
        ndcg: The mean of 1 / log2(1 + rank) for the held-out items, with 0 for a miss.
        popularity_hit_rate: The hit rate of recommending the most frequent items to everyone.
        popularity_ndcg: The NDCG of doing so.
        topn: How many items were recommended for each basket.
        answered: The number of baskets with at least two items that the model has.
        total: The number of baskets.
    """

    hit_rate: float
    ndcg: float
    popularity_hit_rate: float
    popularity_ndcg: float
    topn: int
    answered: int
    total: int


@dataclass(frozen=True)
class _HitRateParameters(HitRateOptions):
    model: Model | StrPath
    sequences: Source


@takes_options(_HitRateParameters)
def hit_rate(model: Model | StrPath, sequences: Source, *, given: Given) -> HitRate:
    """Score a model's recommendations on baskets or sequences that it was not trained on.

    One item of each basket is held out at random, or with `order_by` the last of each sequence.

    Args:
        model: A model, or its path.
        sequences: The baskets, in any form that `train` takes.

    Returns:
        The hit rate and NDCG, and the same for a baseline of popularity.

    Example:
        >>> baskets = [["torch", "battery"], ["tea", "cup"]] * 50
        >>> items = firth.train(baskets, baskets=True, quiet=True)
        >>> firth.hit_rate(items, [["tea", "cup"]], topn=1).hit_rate
        1.0
    """
    model = as_model(model)
    settings = group_of(HitRateOptions, given)
    random = np.random.RandomState(settings.seed)
    queries, targets, total = [], [], 0
    for rows in _known_rows(model, sequences, given):
        total += 1
        distinct = list(dict.fromkeys(reversed(rows)))  # The latest first.
        if len(distinct) < 2:
            continue
        if settings.order_by:
            # The history keeps any earlier copy of the last item, as nobody could know to drop it.
            target, history = rows[-1], list(dict.fromkeys(reversed(rows[:-1])))
        else:
            target, *history = random.permutation(distinct).tolist()
        targets.append(target)
        queries.append(history[: settings.given])
    if not queries:
        raise InputError(
            "no basket has two items that the model has. For a table of events, pass --group-by."
        )
    ranks, popularity_ranks = [], []
    recommendations = recommended(model, queries, settings.topn)
    for query, target, (answer, _) in zip(queries, targets, recommendations, strict=True):
        ranks.append(answer.tolist().index(target) if target in answer else settings.topn)
        # A model's rows are in order of frequency, and the given items are never recommended.
        rank = target - sum(row < target for row in query)
        popularity_ranks.append(settings.topn if target in query else rank)
    scores = *_scores(ranks, settings.topn), *_scores(popularity_ranks, settings.topn)
    return HitRate(*scores, settings.topn, len(queries), total)


def _scores(ranks: list[int], topn: int) -> tuple[float, float]:
    """The hit rate and the NDCG, from ranks that start at 0."""
    is_hit = np.array(ranks) < topn
    return float(is_hit.mean()), float(np.mean(is_hit / np.log2(np.array(ranks) + 2)))


def _known_rows(model: Model, source: Any, given: Given) -> Iterator[list[int]]:
    """For each basket, the model's rows of those of its items that the model has."""
    reader, resources = reader_for_model(model, given), group_of(ResourceOptions, given)
    name, documents = reader.open(source)
    encoder = encode_for_model(
        model.tokenizer, documents, resources.threads, Budget(resources.memory)
    )
    reader.report(name)
    row_of_id = list(map(model.find, encoder.word_ids.words()))
    basket, is_inside_basket = list[int](), False
    for chunk in encoder.ids.chunks(np.int32):
        for item in chunk.tolist():
            if item > BREAK and (row := row_of_id[item]) is not None:
                basket.append(row)
            elif item <= BREAK and is_inside_basket:
                yield basket
                basket = []
            is_inside_basket = item > BREAK
