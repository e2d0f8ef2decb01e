"""Regressing the vectors of one word's uses on one term, for `regress`."""

from typing import NamedTuple

import numpy as np

from firth._runtime.arrays import Doubles
from firth.analysis.change.terms import Design, Residuals, Term
from firth.analysis.retrieval.uses import Uses
from firth.analysis.shared_space import copies_last, word_scale
from firth.analysis.statistics.clustered import ClusteredFit
from firth.analysis.word_tests import FEWEST_USES, too_few_uses
from firth.training.resampling import generator

_LOW_AND_HIGH = [0.1, 0.9]  # The quantiles that stand for the two groups of a numeric term.


class InfluentialUse(NamedTuple):
    """A use that adds much to an effect, and so is worth quoting."""

    number: int  # Among all the uses of its word, in the corpus's order.
    group: str


class Fit(NamedTuple):
    """What the regression says of one word and one term."""

    word: str
    term: Term
    effect: float
    margin: float  # Half the width of its interval.
    p_value: float
    uses: int
    documents: int
    units: int
    carried_by: str | None
    group_means: Doubles  # A vector for each of the two groups, with all else at its average.
    influential_uses: list[InfluentialUse]


class WordUses:
    """A word's uses, and their mean vector in each document.

    All the uses in a document have the same fields. So regressing the documents' means, each
    weighted by the root of its number of uses, is the same as regressing the uses.
    """

    def __init__(self, word: str, uses: Uses) -> None:
        self.word = word
        self.uses = uses
        self.documents, starts, self.counts = np.unique(
            uses.documents, return_index=True, return_counts=True
        )
        sums = np.add.reduceat(uses.vectors, starts, dtype=np.float64)
        self.scale = word_scale(uses.vectors)
        self.means = sums / (self.scale * self.counts[:, None])
        self.weights = np.sqrt(self.counts)


class TermRegression:
    """The regression of one word on one term."""

    def __init__(
        self, uses: WordUses, term: Term, residuals: Residuals, design: Design, seed: int
    ) -> None:
        self._uses, self._term, self._groups = uses, term, design.groups
        self._random = generator(seed, "regress", uses.word, term.name)
        # Regressing the other terms out of both x and y leaves this term's coefficient as it is in
        # the full regression (the Frisch-Waugh-Lovell theorem).
        self._x, others = residuals
        weighted_means = uses.means * uses.weights[:, None]
        self._fit_by_others = others @ (others.T @ weighted_means)
        self._units = design.groups.labels[uses.documents]
        self._clustered = ClusteredFit(
            self._x, weighted_means - self._fit_by_others, others, self._units, self._random
        )
        self.effect = self._clustered.effect()

    def test(self, most_flips: int, passages: int) -> Fit:
        """Test the effect, and choose `passages` uses from each group to quote."""
        uses, term = self._uses, self._term
        values = term.column[uses.documents]
        if term.is_compared is None:
            is_compared = np.ones(len(values), bool)
            group_values = np.quantile(np.repeat(values, uses.counts), _LOW_AND_HIGH)
        else:
            is_compared = term.is_compared[uses.documents]
            group_values = np.array([0, 1])
        counts = uses.counts[is_compared]
        mean_value = np.average(values[is_compared], weights=counts)
        mean_vector = np.average(uses.means[is_compared], axis=0, weights=counts)
        offsets = np.outer(group_values - mean_value, self._clustered.coefficient)
        memberships = is_compared & (values < mean_value), is_compared & (values >= mean_value)
        carrier = self._clustered.carrying_group()
        return Fit(
            word=uses.word,
            term=term,
            effect=self.effect,
            margin=self._clustered.margin(),
            p_value=self._clustered.p_value(self._random, most_flips),
            uses=int(counts.sum()),
            documents=len(counts),
            units=len(np.unique(self._units[is_compared])),
            carried_by=None if carrier is None else self._groups.name_of(carrier),
            group_means=mean_vector + offsets,
            influential_uses=self._influential_uses(memberships, passages) if passages else [],
        )

    def _influential_uses(
        self, memberships: tuple[np.ndarray, np.ndarray], count: int
    ) -> list[InfluentialUse]:
        """Find the uses in each group's documents that add most to the effect."""
        word, coefficient = self._uses, self._clustered.coefficient
        x = np.repeat(self._x / word.weights, word.counts)
        expected = np.repeat(self._fit_by_others @ coefficient / word.weights, word.counts)
        influence = x * (word.uses.vectors @ coefficient / word.scale - expected)
        influential = []
        for group, has_document in zip(self._term.groups, memberships, strict=True):
            is_member = np.repeat(has_document, word.counts)
            members = word.uses.subset(is_member)
            numbers = members.best(copies_last(influence[is_member], members.vectors), count)
            influential += [InfluentialUse(number, group) for number in numbers]
        return influential


def regress_term(uses: WordUses, term: Term, design: Design, seed: int) -> TermRegression | str:
    """Regress a word on a term, or else say why its uses are too few for that."""
    if (count := int(uses.counts.sum())) < FEWEST_USES:
        return too_few_uses(count)
    if len(uses.documents) == 1:
        return "all its uses are in one document, so chance cannot be judged"
    if lack := design.lack_of_units(term, uses.documents):
        return f"it is used by {lack}"
    residuals = design.residuals(term, uses.documents, uses.weights)
    if residuals is None:
        return f"in the documents that use it, {term.name} cannot be told from the other fields"
    return TermRegression(uses, term, residuals, design, seed)
