"""Scoring recommendations: hold out one item of each basket, and see whether it is recommended."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from firth._io.files import StrPath
from firth._io.messages import warn
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth.analysis.evaluate.baselines import baselines
from firth.analysis.evaluate.options import HitRateOptions
from firth.config.options import Given, group_of
from firth.config.signatures import takes_options
from firth.corpus.encoding.encode import encode_for_model
from firth.corpus.sentinels import BREAK
from firth.errors import InputError
from firth.model.loading import as_model
from firth.model.model import Model
from firth.model.partners import Followers
from firth.model.recommending.scoring import recommended
from firth.model.search import Indices
from firth.model.text_sources import reader_for_model
from firth.text.documents import Source


@dataclass(frozen=True)
class HitRate:
    """The result of `firth.hit_rate`: a model's scores, beside those of simple baselines.

    Attributes:
        hit_rate: The share of held-out items that are among the `topn` recommended.
        ndcg: The mean of 1 / log2(1 + rank) for the held-out items, with 0 for a miss.
        popularity_hit_rate: The hit rate of recommending the most frequent items to everyone.
        popularity_ndcg: The NDCG of doing so.
        topn: How many items were recommended for each basket.
        answered: The number of baskets with at least two items that the model has; or of sequences
            with such an item before their last.
        total: The number of baskets.
        counts_hit_rate: The hit rate of recommending what was most often seen with the given items.
            This and the next three are None for a model that was not trained on baskets.
        counts_ndcg: The NDCG of doing so.
        knn_hit_rate: The hit rate of item-kNN, which turns those counts into cosines.
        knn_ndcg: The NDCG of item-kNN.
    """

    hit_rate: float
    ndcg: float
    popularity_hit_rate: float
    popularity_ndcg: float
    topn: int
    answered: int
    total: int
    counts_hit_rate: float | None = None
    counts_ndcg: float | None = None
    knn_hit_rate: float | None = None
    knn_ndcg: float | None = None


@dataclass(frozen=True)
class _HitRateParameters(HitRateOptions):
    model: Model | StrPath
    sequences: Source


@takes_options(_HitRateParameters)
def hit_rate(model: Model | StrPath, sequences: Source, *, given: Given) -> HitRate:
    """Score a model's recommendations on baskets or sequences that it was not trained on.

    One item of each basket is held out at random, or with `order_by` the last of each sequence. For
    a model that was trained with `order_by`, each list or line is a sequence too.

    Args:
        model: A model, or its path.
        sequences: The baskets, in any form that `train` takes.

    Returns:
        The hit rate and NDCG, and the same for popularity, plain counts and item-kNN.

    Example:
        >>> baskets = [["torch", "battery"], ["tea", "cup"]] * 50
        >>> items = firth.train(baskets, baskets=True, quiet=True)
        >>> firth.hit_rate(items, [["tea", "cup"]], topn=1).hit_rate
        1.0
    """
    model = as_model(model)
    settings = group_of(HitRateOptions, given)
    is_ordered = _is_ordered(model, settings)
    random = np.random.RandomState(settings.seed)
    queries, targets, total = [], [], 0
    for rows in _rows_of_baskets(model, sequences, given):
        total += 1
        if is_ordered:
            # The history keeps any earlier copy of the last item, as nobody could know to drop it.
            # An unknown last item is a miss: the one before it may have been trained on.
            target, history = rows[-1], _known_latest_first(rows[:-1])
        else:
            shuffled = random.permutation(_known_latest_first(rows)).tolist()
            target, *history = shuffled or [None]
        if history:
            targets.append(target)
            queries.append(history[: settings.given][::-1])
    if not queries:
        raise InputError(_why_nothing_is_scored(model, settings, is_ordered))
    rankings = (rows for rows, _ in recommended(model, queries, settings.topn))
    scores: dict[str, float] = {}
    scores["hit_rate"], scores["ndcg"] = _scores(rankings, targets)
    for name, recommend in baselines(model, settings.topn, is_ordered):
        scores[f"{name}_hit_rate"], scores[f"{name}_ndcg"] = _scores(
            map(recommend, queries), targets
        )
    return HitRate(**scores, topn=settings.topn, answered=len(queries), total=total)


def _is_ordered(model: Model, settings: HitRateOptions) -> bool:
    """Whether the test's items come in order. The rows of a table have none without --order-by."""
    if settings.order_by:
        return True
    if not isinstance(model.partners, Followers):
        return False
    if settings.group_by:
        warn(
            "the model was trained on sequences, but without --order-by these groups are scored as "
            "baskets. To hold out the last item of each, give --order-by."
        )
    return not settings.group_by


def _why_nothing_is_scored(model: Model, settings: HitRateOptions, is_ordered: bool) -> str:
    if is_ordered:
        cause = "no sequence has an item of the model before its last."
    else:
        cause = "no basket has two items that the model has."
    if settings.group_by:
        return f"{cause} Check --column: the model has items such as {model.words[0]!r:.40}."
    return f"{cause} For a table of events, pass --group-by."


def _known_latest_first(rows: list[int | None]) -> list[int]:
    return [row for row in dict.fromkeys(reversed(rows)) if row is not None]


def _scores(rankings: Iterable[Indices], targets: list[int | None]) -> tuple[float, float]:
    """The hit rate and the NDCG."""
    gains = np.zeros(len(targets))
    for index, (ranking, target) in enumerate(zip(rankings, targets, strict=True)):
        rows = ranking.tolist()
        if target in rows:
            gains[index] = 1 / np.log2(rows.index(target) + 2)
    return float(np.mean(gains > 0)), float(gains.mean())


def _rows_of_baskets(model: Model, source: Any, given: Given) -> Iterator[list[int | None]]:
    """For each basket, the model's row of each of its items, or None where it lacks the item."""
    reader, resources = reader_for_model(model, given), group_of(ResourceOptions, given)
    name, documents = reader.open(source)
    encoder = encode_for_model(
        model.tokenizer, documents, resources.threads, Budget(resources.memory)
    )
    reader.report(name)
    row_of_id = list(map(model.find, encoder.word_ids.words()))
    basket: list[int | None] = []
    for chunk in encoder.ids.chunks(np.int32):
        for item in chunk.tolist():
            if item > BREAK:
                basket.append(row_of_id[item])
            elif basket:
                yield basket
                basket = []
