"""Scoring recommendations on held-out baskets or sequences."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth.analysis.evaluate.options import HoldoutOptions
from firth.config.options import checked, group_of, options_of
from firth.corpus.encode import encoded_by
from firth.corpus.sentinels import BREAK
from firth.errors import InputError
from firth.model.model import Model
from firth.model.recommending import recommended
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.sources.reader import CorpusReader


@dataclass(frozen=True, kw_only=True)
class HitRateOptions(ResourceOptions, HoldoutOptions, SelectionOptions, ReadingOptions): ...


@dataclass(frozen=True)
class HitRate:
    hit_rate: float  # The share of held-out items that are among the `topn`.
    ndcg: float  # The mean of 1 / log2(1 + rank), with 0 for a miss.
    popularity_hit_rate: float  # These two: for the most frequent items that are not given.
    popularity_ndcg: float
    topn: int
    answered: int  # Those with two items that the model has.
    total: int


def hit_rate(model: Model, sequences: Any, **options: Any) -> HitRate:
    """Hold out an item of each basket at random, or with `order_by` each sequence's last.

    The options are `topn`, `given`, `seed`, and those of reading, such as `column` and `group_by`.
    """
    given = checked(options, options_of(HitRateOptions))
    settings = group_of(HitRateOptions, given)
    random, queries, targets, total = np.random.RandomState(settings.seed), [], [], 0
    for rows in _sequences(model, sequences, settings):
        total, distinct = total + 1, list(dict.fromkeys(rows[::-1]))  # The latest first.
        if len(distinct) > 1:
            target, *rest = distinct if settings.order_by else random.permutation(distinct).tolist()
            queries.append(rest[: settings.given])
            targets.append(target)
    if not queries:
        raise InputError(
            "no basket has two items that the model has. For a table of events, pass --group-by."
        )
    ranks = [
        np.append(np.flatnonzero(rows == target), settings.topn)[0]
        for (rows, _), target in zip(
            recommended(model, queries, settings.topn), targets, strict=True
        )
    ]
    popular = [
        target - sum(row < target for row in rows)
        for rows, target in zip(queries, targets, strict=True)
    ]
    scores = *_scores(ranks, settings.topn), *_scores(popular, settings.topn)
    return HitRate(*scores, settings.topn, len(queries), total)


def _scores(ranks: list[int], topn: int) -> tuple[float, float]:
    is_hit = np.array(ranks) < topn
    return float(is_hit.mean()), float(np.mean(is_hit / np.log2(np.array(ranks) + 2)))


def _sequences(model: Model, source: Any, settings: HitRateOptions) -> Iterator[list[int]]:
    reader = CorpusReader(settings, settings, settings, pretokenized=model.tokenizer.pretokenized)
    name, documents = reader.open(source)
    encoder = encoded_by(model.tokenizer, documents, settings.threads, Budget(settings.memory))
    reader.report(name)
    rows, own, is_open = list(map(model.find, encoder.word_ids.words())), list[int](), False
    for chunk in encoder.ids.chunks(np.int32):
        for word in chunk.tolist():
            if word > BREAK and (row := rows[word]) is not None:
                own.append(row)
            elif word <= BREAK and is_open:
                yield own
                own = []
            is_open = word > BREAK
