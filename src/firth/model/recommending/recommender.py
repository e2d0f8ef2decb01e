"""Asking which items go with others."""

from collections.abc import Iterable, Mapping
from typing import Any

from firth._io.messages import some_of
from firth.errors import InputError, UnknownWordError
from firth.model.partners import Followers
from firth.model.queries.arguments import NEIGHBOURS, Ranking, Words, first_collection, list_of_keys
from firth.model.queries.filters import allowed_rows
from firth.model.queries.lookup import VectorLookup
from firth.model.recommending.scoring import known_rows, recommended


class Recommender(VectorLookup):
    """The part of `Model` that recommends items."""

    def recommend(
        self,
        items: Words,
        topn: int | None = NEIGHBOURS,
        *,
        exclude: Words | None = None,
        among: Words | None = None,
    ) -> Ranking:
        """Find the items that go with these, or come next, by a model of baskets or sequences.

        Args:
            items: An item, or a basket of them. For a model that was trained with `order_by`, it is
                a history with the oldest item first. Unknown items are named in a warning.
            topn: How many items to return, or None for all.
            exclude: Items that must not be returned.
            among: The only items that may be returned. Both filters pass over unknown items.

        Returns:
            Pairs of an item and its score, best first. The given items are left out.

        Raises:
            KeyError: The model has none of the items.

        Example:
            >>> shop = firth.train([["tea", "milk"], ["bread", "jam"]] * 20, baskets=True)
            >>> [item for item, score in shop.recommend("tea", topn=1)]
            ['milk']
        """
        items = self._basket(items)
        if not items:
            raise UnknownWordError("give an item.")
        if not any(item in self for item in items):
            named = some_of(list(map(str, items)), 10)
            raise UnknownWordError(f"the model has none of the items {named}.")
        return self.recommend_batch([items], topn, exclude=exclude, among=among)[0]

    def recommend_batch(
        self,
        baskets: Iterable[Words],
        topn: int | None = NEIGHBOURS,
        *,
        exclude: Words | None = None,
        among: Words | None = None,
    ) -> list[Ranking]:
        """Find the items that go with each of many baskets, far faster than a loop would.

        Args:
            baskets: Lists of items.
            topn: How many items to return for each, or None for all.
            exclude: Items that must not be returned for any basket.
            among: The only items that may be returned.

        Returns:
            For each basket, what `recommend` gives; or an empty list if it has no known item.

        Example:
            >>> shop = firth.train([["tea", "milk"], ["bread", "jam"]] * 20, baskets=True)
            >>> rankings = shop.recommend_batch([["tea"], ["jam"]], topn=1)
            >>> [item for ranking in rankings for item, score in ranking]
            ['milk', 'bread']
        """
        if isinstance(baskets, Mapping) or hasattr(baskets, "columns"):
            raise InputError(
                "recommend_batch takes a list of baskets, not a dict or a table. Give "
                "baskets.values(), or table.groupby(BASKET)[ITEM].apply(list)."
            )
        count = self._count_for(topn)
        allowed = allowed_rows(self, exclude, among)
        listed = map(self._basket, list_of_keys(baskets, "baskets"))  # type: ignore[arg-type]
        results = recommended(self, known_rows(self, listed), count, allowed)
        return [self._ranking(rows, scores) for rows, scores in results]

    def _basket(self, items: Words) -> list[Any]:
        """The items as a list. Forms whose weights or order would be lost are refused."""
        if isinstance(items, Mapping):
            raise InputError("recommend takes no weights. Give a list of the items, not a dict.")
        basket = list_of_keys(items, "items")
        is_unordered = isinstance(items, set | frozenset) and len(basket) > 1
        if is_unordered and isinstance(self.partners, Followers):
            raise InputError(
                "this model was trained on sequences, and a set has no order. "
                "Give a list, with the oldest item first."
            )
        nested = first_collection(basket)
        if nested is not None:
            raise InputError(
                f"a basket holds single items with no weights, not {nested!r:.60}. "
                "For several baskets, call recommend_batch."
            )
        return basket
