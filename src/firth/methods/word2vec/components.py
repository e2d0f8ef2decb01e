"""Principal components, evened a little so that the weaker ones count too."""

import numpy as np

from firth._kernels import dense
from firth._runtime.arrays import Longs
from firth._runtime.threads import ThreadPool
from firth.methods.word2vec.spec import Word2VecConstants


def projection(
    pool: ThreadPool, block: dense.Block, counts: Longs, constants: Word2VecConstants
) -> dense.Doubles:
    """A column for each component, the strongest first."""
    weights = dense.power(counts, constants.row_weight_power).astype(np.float32)
    gram = dense.gram(pool, lambda rows: block(rows) * weights[rows, None], len(counts))
    variances, components = dense.eigenvectors(gram)
    return components * dense.power(
        variances * dense.inverse(variances[:1]), constants.variance_power
    )
