"""The hybrid of CBOW and the SVD of positive PMI: its formula, defaults and constants.

The two make different mistakes. For each word, with every part centred and of unit length,

    z = [ CBOW's result,  difference_weight (s v - u),  count_weight (the SVD's vector) ]

where v and u are its input and output vectors, and CBOW's result is v + s u. The second part is
what that sum leaves out. The result is z's first `dim` principal components.
"""

import dataclasses
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firth._kernels.rows import LANES
from firth._runtime.arrays import Longs
from firth.corpus.options import WHOLE_SEGMENT, WIDEST_WINDOW
from firth.methods.declarations import ByCorpus, CorpusProfile
from firth.methods.svd.spec import SvdConstants
from firth.methods.word2vec.spec import (
    CBOW_CONSTANTS,
    CBOW_DEFAULTS,
    Word2VecConstants,
    Word2VecOptions,
    rate_by_corpus,
    subsample_by_corpus,
)


class Balance(NamedTuple):
    """How much the counts matter."""

    count_weight: float
    difference_weight: float
    window_factor: float  # The counts' window, in CBOW's windows.
    epoch_share: float  # Of the epochs that CBOW alone would take.


# By the tokens in the corpus, and in between by their logarithm. From the last on, it is CBOW.
_BALANCES = {
    2_000_000: Balance(1.15, 0.75, 2.5, 0.42),
    4_000_000: Balance(0.95, 0.75, 2.5, 0.5),
    16_000_000: Balance(0.64, 0.42, 1.2, 0.78),
    100_000_000: Balance(0, 0.3, 1, 1),
}
_WITH_SUBWORDS = 0.6  # Of the counts' usual weight, as they know nothing of spelling.
_DIMS_FOR_A_SIGNED_ONE = 6
_SVD = SvdConstants(iterations=4, context_smoothing=0.875)


def balance_for(counts: Longs) -> Balance:
    size, sizes = math.log(int(counts.sum())), list(map(math.log, _BALANCES))
    columns = zip(*_BALANCES.values(), strict=True)
    return Balance._make(round(float(np.interp(size, sizes, own)), 2) for own in columns)


def _epochs(corpus: CorpusProfile) -> int:
    usual: int = CBOW_DEFAULTS["epochs"].rule(corpus)
    return max(round(usual * balance_for(corpus.counts).epoch_share), 1)


DEFAULTS = CBOW_DEFAULTS | {
    "epochs": ByCorpus(_epochs, "14"),
    "learning_rate": rate_by_corpus(small=0.035),
    "subsample": subsample_by_corpus(count_to_thin=1000),
}


@dataclass(frozen=True, kw_only=True)
class HybridConstants(Word2VecConstants):
    count_weight: float
    count_window: int | str
    difference_weight: float
    count_context_share: float = 1.0  # Of the SVD's context vector, beside its word vector.
    ridge: float = 1e-4  # Of the total variance, in the map that n-grams pass through.
    most_count_dims: int = 300
    svd: SvdConstants = _SVD
    svd_seed: int = 0  # The same for every seed, which would only add noise here.


def constants(options: Word2VecOptions, counts: Longs) -> HybridConstants:
    balance, window = balance_for(counts), options.window
    signed = min(options.dim // _DIMS_FOR_A_SIGNED_ONE, LANES)
    if window != WHOLE_SEGMENT:
        window = min(round(int(window) * balance.window_factor), WIDEST_WINDOW)
    cbow = dataclasses.replace(
        CBOW_CONSTANTS.fitted(options, counts),
        signed_dims=signed if balance.count_weight and window != WHOLE_SEGMENT else 0,
    )
    scale = _WITH_SUBWORDS if options.subwords else 1
    return HybridConstants(
        **vars(cbow),
        count_weight=round(scale * balance.count_weight, 2),
        count_window=window,
        difference_weight=balance.difference_weight,
    )
