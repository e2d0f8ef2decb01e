"""The estimate, interval and test behind `regress`, for one word and one term.

Each use of the word has a vector y, and a value x of the term, such as 1 for one party and 0 for
the other. Both are residuals, from which the other terms have been regressed out. The uses in one
document, or by one author, are not independent, so the statistics treat them as one cluster.

Cluster g has the score S_g = sum x_i y_i and the weight w_g = sum x_i^2, over its uses i. The
least-squares coefficient is the vector b = sum S_g / sum w_g, and the effect is its squared length.
Noise adds the coefficient's variance to that, so the variance is taken out again:

    effect = |b|^2 - Var(b)

The variance is Bell and McCaffrey's (CR2), which allows for how far each cluster has pulled the fit
towards itself. With few clusters or many terms, the usual estimate is much too small.

The interval's width comes from a jackknife over the clusters. The p-value comes from the wild
cluster bootstrap: under the null hypothesis, each cluster's residuals could as well have had the
opposite sign. So signs are flipped at random, the other terms are regressed out again, and the
statistic |sum S_g|^2 / sum |S_g|^2 is compared with the real one.
"""

import numpy as np

from firth._runtime.arrays import Doubles, Floats, Longs

_MOST_CLUSTERS = 300  # Beyond this, groups are merged at random, to bound the pairs.
_CONFIDENCE = 0.95
_FLIPS_AT_ONCE = 500
_ENOUGH_AS_LARGE = 50  # After so many flips that reach the statistic, p is known well enough.
_ROUNDING = 1e-5
_SHARE_THAT_CARRIES = 0.5
# The powers of leverage that give CR2, and the change on leaving a cluster out (CR3).
_UNBIASED = 0.5
_JACKKNIFE = 1


class ClusteredFit:
    """The regression of `y` on `x`, whose rows fall in the clusters that `groups` numbers.

    `others` is an orthonormal basis of the terms that have been regressed out of both.
    """

    def __init__(
        self, x: Doubles, y: Doubles, others: Doubles, groups: Longs, random: np.random.RandomState
    ) -> None:
        from scipy.sparse import csr_array

        self._groups, cluster_of_row = np.unique(groups, return_inverse=True)
        if len(self._groups) > _MOST_CLUSTERS:
            merged = random.permutation(len(self._groups)) % _MOST_CLUSTERS
            cluster_of_row = merged[cluster_of_row]
        rows = np.arange(len(x))
        membership = csr_array((np.ones(len(x)), (cluster_of_row, rows)))

        # With x as its last column, the basis spans all the terms. Everything below needs only its
        # products with itself and with y, summed in each cluster.
        self._length = float(np.linalg.norm(x))
        basis = np.column_stack([others, x / self._length])
        self._grams = np.stack([membership @ (term[:, None] * basis) for term in basis.T], axis=1)
        self._moments = np.stack([membership @ (term[:, None] * y) for term in basis.T], axis=1)
        self._scores = self._length * self._moments[:, -1]
        self._weights = self._length**2 * self._grams[:, -1, -1]
        self.coefficient: Doubles = self._scores.sum(axis=0) / self._length**2
        self._leverages, self._directions = np.linalg.eigh(self._grams)

    def effect(self) -> float:
        """Estimate the squared length of the coefficient."""
        variance = np.sum(self._errors(_UNBIASED) ** 2)
        return float(self.coefficient @ self.coefficient - variance)

    def margin(self) -> float:
        """Give half the width of the effect's 95% interval.

        If the coefficient b has the covariance C, the effect's variance is 4 b C b + 2 tr(C^2). The
        jackknife estimates the first part, but counts the second twice in doing so.
        """
        from scipy.special import stdtrit

        errors = self._errors(_UNBIASED)
        products = errors @ errors.T
        np.fill_diagonal(products, 0)
        null_variance = 2 * np.sum(products**2)
        jackknife_variance = 4 * np.sum((self._errors(_JACKKNIFE) @ self.coefficient) ** 2)
        variance = max(jackknife_variance - null_variance, null_variance)

        # Clusters of unequal weight tell as much as this many equal ones.
        effective_clusters = self._weights.sum() ** 2 / (self._weights @ self._weights)
        critical_t = stdtrit(max(effective_clusters - 1, 2), (1 + _CONFIDENCE) / 2)
        return float(critical_t * np.sqrt(variance))

    def p_value(self, random: np.random.RandomState, most_flips: int) -> float:
        """Give the share of random flips whose statistic is as large as the real one."""
        form = self._excess_form()
        flips = as_large = 0
        while as_large < _ENOUGH_AS_LARGE and flips < most_flips:
            bits = random.randint(2, size=(_FLIPS_AT_ONCE, len(form)), dtype=bool)
            signs = 2 * bits.astype(np.float32) - 1
            excesses = np.einsum("fg,fg->f", signs @ form, signs)
            as_large += int(np.sum(excesses >= -_ROUNDING))  # A tie must survive rounding.
            flips += _FLIPS_AT_ONCE
        return (as_large + 1) / (flips + 1)

    def carrying_group(self) -> int | None:
        """Find the one group, if there is one, that gives most of the coefficient's length."""
        total = self._scores.sum(axis=0)
        contributions = self._scores @ total
        largest = int(contributions.argmax())
        are_merged = len(self._scores) < len(self._groups)
        if are_merged or contributions[largest] <= _SHARE_THAT_CARRIES * (total @ total):
            return None
        return int(self._groups[largest])

    def _excess_form(self) -> Floats:
        """Make the matrix A for which s A s >= 0 if the signs s reach the real statistic.

        With Q for `others`, let a_g = sum x_i Q_i and B_g = sum Q_i y_i. Once the other terms are
        regressed out of the flipped residuals, cluster g has the score s_g S_g - a_g sum s_h B_h.
        The scores' sum is still sum s_g S_g, so both parts of the statistic are quadratic in s.
        """
        scores, clusters = self._scores, len(self._scores)
        a = self._length * self._grams[:, -1, :-1]
        b = self._moments[:, :-1]
        refitted = (a.T @ a) @ b - 2 * a[:, :, None] * scores[:, None, :]
        numerator = scores @ scores.T
        denominator = refitted.reshape(clusters, -1) @ b.reshape(clusters, -1).T
        denominator += np.diag(numerator.diagonal())

        squares = numerator.trace()
        if not squares:  # All the uses have one context.
            return np.zeros((clusters, clusters), np.float32)
        statistic = numerator.sum() / squares
        form = (numerator - statistic * denominator) / (squares * max(statistic, 1))
        return np.asarray(form, np.float32)

    def _errors(self, power: float) -> Doubles:
        """Give each cluster's part in the coefficient's error.

        Its residuals are multiplied by (I - H)^-power, where H is its block of the hat matrix.
        """
        residual_moments = self._moments - self._grams[:, :, -1:] * self._length * self.coefficient
        # A direction in which a cluster is fitted exactly has no residual to enlarge.
        is_free = self._leverages < 1 - _ROUNDING
        stretches = np.where(is_free, 1 - self._leverages, np.inf) ** -power
        corrections = np.einsum("gjk,gk->gj", self._directions, self._directions[:, -1] * stretches)
        return np.asarray(np.einsum("gj,gjd->gd", corrections, residual_moments) / self._length)
