"""The estimate, interval and test behind `regress`, for one word and one term.

Each use of the word has a vector y, and a value x of the term, such as 1 for one party and 0 for
the other. Both are residuals, from which the other terms have been regressed out. The uses in one
document are not independent, so the statistics treat each document as one cluster.

Document g has the score S_g = sum x_i y_i and the weight w_g = sum x_i^2, over its uses i. The
least-squares coefficient is the vector sum S_g / sum w_g, and the effect is its squared length.
Noise can only add to a squared length. But the noise of different documents is independent, so
leaving out each document's product with itself removes that bias:

    effect = sum over g != h of S_g . S_h  /  sum over g != h of w_g w_h

The interval comes from a jackknife over the documents, and the p-value from a sign-flip test.
"""

from typing import NamedTuple

import numpy as np

from firth._runtime.arrays import Doubles

_MOST_CLUSTERS = 1000  # Beyond this, documents are merged at random, to bound the pairs.
_CONFIDENCE = 0.95
_FLIPS_AT_ONCE = 1000
_MOST_FLIPS = 20_000
_ENOUGH_AS_LARGE = 20  # After so many flips that reach the statistic, p is known well enough.


class Estimate(NamedTuple):
    """An effect, with its 95% interval and its p-value."""

    effect: float
    low: float
    high: float
    p_value: float


def estimate(
    x: Doubles, y: Doubles, documents: np.ndarray, random: np.random.RandomState
) -> Estimate:
    """Estimate the effect of `x` on `y`. These and `documents` have a row for each use."""
    scores, weights = _sums_by_cluster(x, y, documents, random)
    score_products = _without_diagonal(scores @ scores.T)
    weight_products = _without_diagonal(np.outer(weights, weights))
    effect = float(score_products.sum() / weight_products.sum())

    # The variance has a part that grows with the effect, and a part that is there even without
    # one. The jackknife counts the second part twice.
    null_variance = _null_variance(scores, weights, weight_products)
    jackknife_variance = _jackknife_variance(score_products, weight_products)
    variance = max(jackknife_variance - null_variance, null_variance)
    margin = float(_critical_t(weights) * np.sqrt(variance))
    return Estimate(effect, effect - margin, effect + margin, _sign_flip_p_value(scores, random))


def _sums_by_cluster(
    x: Doubles, y: Doubles, documents: np.ndarray, random: np.random.RandomState
) -> tuple[Doubles, Doubles]:
    """Give each cluster's score S and weight w."""
    distinct, document_of_use = np.unique(documents, return_inverse=True)
    cluster_of_use = (random.permutation(len(distinct)) % _MOST_CLUSTERS)[document_of_use]
    weights = np.bincount(cluster_of_use, x * x)
    scores = np.zeros((len(weights), y.shape[1]))
    np.add.at(scores, cluster_of_use, x[:, None] * y)
    # A document of neither of the term's two groups has no weight, and must not count as a cluster.
    has_weight = weights > 1e-9 * weights.max()
    return scores[has_weight], weights[has_weight]


def _without_diagonal(products: Doubles) -> Doubles:
    np.fill_diagonal(products, 0)
    return products


def _jackknife_variance(score_products: Doubles, weight_products: Doubles) -> float:
    """Estimate the effect's variance from how it varies as each cluster is left out in turn."""
    numerators = score_products.sum() - 2 * score_products.sum(axis=1)
    denominators = weight_products.sum() - 2 * weight_products.sum(axis=1)
    effects = numerators / denominators
    return float((len(effects) - 1) * effects.var())


def _null_variance(scores: Doubles, weights: Doubles, weight_products: Doubles) -> float:
    """Estimate the variance that the effect would have if its true value were zero."""
    coefficient = scores.sum(axis=0) / weights.sum()
    errors = scores - np.outer(weights, coefficient)
    error_products = _without_diagonal(errors @ errors.T)
    return float(2 * np.sum(error_products**2) / weight_products.sum() ** 2)


def _critical_t(weights: Doubles) -> float:
    """Give the interval's half width in standard errors, from Student's t."""
    from scipy.special import stdtrit

    # Clusters of unequal weight tell as much as this many equal ones.
    effective_clusters = weights.sum() ** 2 / (weights @ weights)
    degrees_of_freedom = max(effective_clusters - 1, 2)
    return float(stdtrit(degrees_of_freedom, (1 + _CONFIDENCE) / 2))


def _sign_flip_p_value(scores: Doubles, random: np.random.RandomState) -> float:
    """Test the squared length of the scores' sum.

    Under the null hypothesis, each cluster's score could as well have had the opposite sign. So
    flipping the signs at random samples the null distribution.
    """
    observed = np.sum(scores.sum(axis=0) ** 2) * (1 - 1e-9)  # A tie must survive rounding.
    flips = as_large = 0
    while as_large < _ENOUGH_AS_LARGE and flips < _MOST_FLIPS:
        signs = 2.0 * random.randint(2, size=(_FLIPS_AT_ONCE, len(scores)), dtype=bool) - 1
        null_statistics = np.sum((signs @ scores) ** 2, axis=1)
        as_large += int(np.sum(null_statistics >= observed))
        flips += _FLIPS_AT_ONCE
    return (as_large + 1) / (flips + 1)
