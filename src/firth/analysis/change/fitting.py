"""Regressing the vectors of one word's uses on one term, for `regress`."""

from typing import NamedTuple

import numpy as np

from firth._runtime.arrays import Doubles
from firth.analysis.change.terms import Design, Term
from firth.analysis.retrieval.uses import Uses
from firth.analysis.statistics.clustered import Estimate, estimate
from firth.training.resampling import generator

FEWEST_USES = 20
FEWEST_DOCUMENTS = 3  # In each of a term's two groups.
_LOW_AND_HIGH = [0.1, 0.9]  # The quantiles that stand for the two groups of a numeric term.


class InfluentialUse(NamedTuple):
    """A use that adds much to an effect, and so is worth quoting."""

    number: int  # Among all the uses of its word, in the corpus's order.
    group: str


class Fit(NamedTuple):
    """What the regression says of one word and one term."""

    word: str
    term: Term
    estimate: Estimate
    uses: int
    documents: int
    group_means: Doubles  # A vector for each of the two groups, with all else at its average.
    influential_uses: list[InfluentialUse]


def reason_not_to_test(uses: Uses, term: Term, design: Design) -> str | None:
    """Say why a word's uses are too few to test this term, or return None if they are enough."""
    if len(uses.numbers) < FEWEST_USES:
        return f"too few uses: {len(uses.numbers)}, where a test needs {FEWEST_USES}"
    documents = np.unique(uses.documents)
    if term.is_compared is None:
        needed = 2 * FEWEST_DOCUMENTS
        if len(documents) < needed:
            return f"too few documents use it: {len(documents)}, where a test needs {needed}"
    else:
        compared = documents[term.is_compared[documents]]
        sizes = np.bincount(term.column[compared] > 0, minlength=2)
        if sizes.min() < FEWEST_DOCUMENTS:
            return (
                f"too few documents of {term.groups[sizes.argmin()]} use it: {sizes.min()}, "
                f"where a test needs {FEWEST_DOCUMENTS}"
            )
    if design.residuals(term, uses.documents) is None:
        return f"in the documents that use it, {term.name} cannot be told from the other fields"
    return None


def fit_term(word: str, uses: Uses, term: Term, design: Design, seed: int, passages: int) -> Fit:
    """Estimate a term's effect on a word, and choose `passages` uses from each group to quote."""
    vectors = uses.vectors.astype(np.float64)
    # With the mean use at length 1, the effects on different words are on one scale.
    vectors /= np.linalg.norm(vectors.mean(axis=0)) or 1

    # Regressing the other terms out of both x and y leaves this term's coefficient as it is in the
    # full regression (the Frisch-Waugh-Lovell theorem).
    residuals = design.residuals(term, uses.documents)
    assert residuals
    x, other_terms = residuals
    y = vectors - other_terms @ (other_terms.T @ vectors)
    coefficient = x @ y / (x @ x)

    values = term.column[uses.documents]
    if term.is_compared is None:
        is_compared = np.ones(len(values), bool)
        group_values = np.quantile(values, _LOW_AND_HIGH)
    else:
        is_compared = term.is_compared[uses.documents]
        group_values = np.array([0, 1])
    mean_value = values[is_compared].mean()
    mean_vector = vectors[is_compared].mean(axis=0)

    influence = x * (y @ coefficient)
    influential_uses = []
    memberships = is_compared & (values < mean_value), is_compared & (values >= mean_value)
    for group, is_member in zip(term.groups, memberships, strict=True):
        numbers = uses.subset(is_member).best(influence[is_member], passages)
        influential_uses += [InfluentialUse(number, group) for number in numbers]

    return Fit(
        word=word,
        term=term,
        estimate=estimate(x, y, uses.documents, generator(seed, "regress", word, term.name)),
        uses=int(is_compared.sum()),
        documents=len(np.unique(uses.documents[is_compared])),
        group_means=mean_vector + np.outer(group_values - mean_value, coefficient),
        influential_uses=influential_uses,
    )
