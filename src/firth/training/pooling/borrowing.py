"""Moving each word's vector towards what its other forms predict for it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from firth._kernels import dense
from firth._runtime.arrays import Floats, Longs
from firth.model.pooling import Pooling, Rule
from firth.model.search import lengths, unit
from firth.training.pooling.predicting import predict_both_ways
from firth.training.pooling.rules import Evidence, Space, weigh_change
from firth.training.pooling.spec import PoolingConstants
from firth.training.pooling.spelling import Change


class _Loans(NamedTuple):
    """Which words lend to which, with the weights w."""

    borrowers: Longs
    lenders: Longs
    weights: Floats


def pool_forms(
    words: Sequence[str], space: Space, changes: list[Change], constants: PoolingConstants
) -> tuple[Floats, Pooling | None]:
    """Return the pooled vectors, and a record of the pooling if any word borrowed.

    A word keeps its distance from the mean vector. One that borrows nothing keeps its bytes.
    """
    rules: list[Rule] = []
    all_loans: list[_Loans] = []
    sums = np.zeros_like(space.matrix)
    for change in changes:
        evidence = weigh_change(change, space, constants)
        if evidence is None:
            continue
        rules.append(_describe(evidence, words))
        for loans, predictions in _lend_both_ways(evidence, space, constants):
            all_loans.append(loans)
            # No word borrows twice by one rule in one direction, so no addition is lost.
            sums[loans.borrowers] += loans.weights[:, None] * predictions
    if not rules:
        return space.matrix, None

    borrowers, lenders, weights = map(np.concatenate, zip(*all_loans, strict=True))
    total_weights = np.bincount(borrowers, weights, minlength=len(words))
    pulls = constants.pull / np.sqrt(1 + space.counts / constants.borrower_uses)
    factors = pulls / (constants.doubt + total_weights)
    sums *= factors.astype(np.float32)[:, None]
    _add_vectors(space, sums)

    shares = weights * (factors / (1 + factors * total_weights))[borrowers]
    rules.sort(key=lambda rule: rule.pairs, reverse=True)
    rows = borrowers.astype(np.int32), lenders.astype(np.int32)
    return sums, Pooling(tuple(rules), *rows, shares.astype(np.float32))


def _lend_both_ways(
    evidence: Evidence, space: Space, constants: PoolingConstants
) -> Iterator[tuple[_Loans, Floats]]:
    """Yield a rule's loans with their predictions: to its first words, and then to its second."""
    _, firsts, seconds = evidence.change
    predictions = predict_both_ways(
        space.directions(firsts), space.directions(seconds), evidence.weights, constants
    )
    trust = evidence.quality * np.minimum(evidence.margins / constants.ramp, 1)
    sides = (firsts, seconds), (seconds, firsts)
    for (borrowers, lenders), predicted in zip(sides, predictions, strict=True):
        lender_uses, borrower_uses = space.counts[lenders], space.counts[borrowers]
        rivals = constants.lender_uses + constants.rivalry * borrower_uses
        weights = trust * lender_uses / (lender_uses + rivals)
        yield _Loans(borrowers, lenders, weights.astype(np.float32)), predicted


def _add_vectors(space: Space, borrowed: Floats) -> None:
    """Turn what each word has borrowed into its pooled vector, in place to save memory."""
    for rows in dense.blocks(len(borrowed)):
        centred = space.matrix[rows] - space.mean
        moved = space.mean + lengths(centred)[:, None] * unit(unit(centred) + borrowed[rows])
        has_borrowed = borrowed[rows].any(axis=1, keepdims=True)
        borrowed[rows] = np.where(has_borrowed, moved, space.matrix[rows])


def _describe(evidence: Evidence, words: Sequence[str]) -> Rule:
    """Describe a rule. Its example is the most frequent among the tenth of pairs that fit best."""
    endings, firsts, seconds = evidence.change
    fits_well = evidence.margins >= np.quantile(evidence.margins, 0.9)
    rarer_rows = np.maximum(firsts, seconds)
    best = np.argmin(np.where(fits_well, rarer_rows, len(words)))
    return Rule(endings, (words[firsts[best]], words[seconds[best]]), len(firsts))
