"""The SVD of positive PMI (Levy, Goldberg and Dagan 2015): its formula, defaults and constants.

X_ij counts how often context j occurs near word i, and X_i is the sum of row i. Pointwise mutual
information (PMI) compares that with chance. Its positive part, with smoothed contexts, is

    M_ij = max(0, ln( (X_ij / X_i) / (X_j^a / sum_k X_k^a) ))

The result is U S^p, where U S V^T is the best approximation of M in `dim` dimensions.
"""

from dataclasses import dataclass

DEFAULTS = {"window": 5}


@dataclass(frozen=True)
class SvdConstants:
    """Everything besides the options that shapes a model. Models store these under these names."""

    context_smoothing: float = 0.75  # a. Below 1, it offsets the bias of PMI to rare contexts.
    singular_value_power: float = 0.5  # p
    iterations: int = 8  # How many subspace iterations are done.
    spare_columns: int = 28  # Columns beyond `dim`, which help the last kept ones to converge.
