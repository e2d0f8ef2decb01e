"""The SVD of positive PMI (Levy, Goldberg and Dagan 2015): its formula, defaults and constants.

X_ij counts context j near word i, and X_i is the sum of row i. With the contexts smoothed,

    M_ij = max(0, ln( (X_ij / X_i) / (X_j^a / sum_k X_k^a) ))

The result is U S^p, where U S V^T is the best approximation of M in `dim` dimensions.
"""

from dataclasses import dataclass

DEFAULTS = {"window": 5}


@dataclass(frozen=True)
class SvdConstants:
    context_smoothing: float = 0.75  # a, which tempers PMI's taste for rare contexts.
    singular_value_power: float = 0.5  # p.
    iterations: int = 8  # Of subspace iteration.
    spare_columns: int = 28  # Beyond `dim`, so that the last directions converge too.
