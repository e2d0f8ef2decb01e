"""The hybrid of CBOW and the SVD of positive PMI: its formula, defaults and constants.

The two methods make different mistakes, so a blend is better than either. Let v and u be a word's
input and output directions from CBOW, and c its vector from the SVD of the co-occurrence counts.
Three parts are each centred and scaled to length 1, then weighted, and put side by side:

    z = [ v + s u,   difference_weight * (s v - u),   count_weight * c ]

The first part is CBOW's usual result, with s as its `output_share`. The second is what that sum
leaves out. The hybrid's result is the first `dim` principal components of z, partly whitened.

In a larger corpus c also gives CBOW its start, which saves some epochs.
"""

import dataclasses
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firth._kernels.rows import LANES
from firth._runtime.arrays import Longs
from firth.corpus.options import WHOLE_SEGMENT, WIDEST_WINDOW
from firth.methods.declarations import ByCorpus, CorpusProfile, MethodOptions
from firth.methods.svd.spec import SvdConstants
from firth.methods.word2vec.spec import (
    CBOW_CONSTANTS,
    CBOW_DEFAULTS,
    Word2VecConstants,
    Word2VecOptions,
    by_size,
    subsample_by_corpus,
)


class Balance(NamedTuple):
    """The settings that depend on how much the co-occurrence counts can add to CBOW."""

    count_weight: float
    difference_weight: float
    window_factor: float  # The window for counting is this times CBOW's.
    epoch_share: float  # The default epochs are this share of those that CBOW alone would take.
    # The length at which c is added to the starting input vectors. In a small corpus it is 0, as
    # the blend gains more from parts that are independent.
    start_length: float
    variance_power: float  # Of the whitening.
    # Wide vectors that start from c are overtrained sooner. So beyond the default --dim, the epochs
    # fall with this power of it.
    width_power: float = 0


# The keys are the tokens in the corpus. Between them, values are interpolated on a logarithmic
# scale. From the last on, nothing is counted, and the hybrid is CBOW, partly whitened.
_BALANCES = {
    2_000_000: Balance(1.15, 0.75, 2.5, 0.36, 0, -0.2),
    4_500_000: Balance(0.95, 0.65, 2.5, 0.44, 0, -0.2),
    16_000_000: Balance(0.35, 0.42, 0.6, 0.6, 2.5, -0.12, width_power=0.4),
    100_000_000: Balance(0, 0.3, 0.6, 0.67, 2.5, -0.12),
}
_COUNT_SHARE_WITH_SUBWORDS = 0.6  # The counts then weigh less, as they know nothing of spelling.
_EPOCHS_SAVED_BY_START = 0.08  # As a share, for each unit of `start_length`.
# This is lower than CBOW's, as pooling joins a word's forms without joining all that look alike.
_SMOOTHING_WEIGHT = 0.15
_DIMS_PER_SIGNED_DIM = 6  # One dimension in this many gets position weights.
_SVD = SvdConstants(iterations=4, context_smoothing=0.875)


def balance_for(counts: Longs) -> Balance:
    """Return the balance for a corpus whose words have these counts."""
    log_size = math.log(int(counts.sum()))
    log_sizes = [math.log(tokens) for tokens in _BALANCES]
    columns = zip(*_BALANCES.values(), strict=True)
    values = [float(np.interp(log_size, log_sizes, column)) for column in columns]
    return Balance._make(round(value, 2) for value in values)


def _epochs(corpus: CorpusProfile) -> int:
    cbow_epochs: int = CBOW_DEFAULTS["epochs"].rule(corpus)
    balance = balance_for(corpus.counts)
    epochs: float = cbow_epochs * balance.epoch_share
    epochs *= min(MethodOptions.dim / corpus.dim, 1) ** balance.width_power
    if corpus.has_subwords:  # They start at random, and must make up for that.
        epochs *= 1 + _EPOCHS_SAVED_BY_START * balance.start_length
    return max(round(epochs), 1)


DEFAULTS = CBOW_DEFAULTS | {
    "epochs": ByCorpus(_epochs, "11"),
    "learning_rate": by_size(0.06, small=0.042),
    "subsample": subsample_by_corpus(count_to_thin=1000),
}


@dataclass(frozen=True, kw_only=True)
class HybridConstants(Word2VecConstants):
    """CBOW's constants, and those of the counts and the blend. Models store these names."""

    count_weight: float
    count_window: int | str
    difference_weight: float
    start_length: float
    output_start_share: float = 0.4  # The output vectors start at this share of that length.
    count_context_share: float = 1.0  # In c, the weight of the context vector beside the word's.
    ridge: float = 1e-4  # For the map that n-grams pass through, as a share of the total variance.
    most_count_dims: int = 300
    svd: SvdConstants = _SVD
    svd_seed: int = 0  # The run's own seed would only add noise to the SVD.


def constants(options: Word2VecOptions, counts: Longs) -> HybridConstants:
    """Return the constants for a run with these options, on words with these counts."""
    balance = balance_for(counts)
    count_weight, start_length = balance.count_weight, balance.start_length
    if options.subwords:
        count_weight = _COUNT_SHARE_WITH_SUBWORDS * count_weight
        start_length = 0  # The n-grams must learn all that they give to an unseen word.
    count_weight = round(count_weight, 2)

    count_window = options.window
    signed_dims = 0
    if options.window != WHOLE_SEGMENT:  # In a whole segment, order means nothing.
        count_window = min(round(int(options.window) * balance.window_factor), WIDEST_WINDOW)
        if balance.count_weight:
            signed_dims = min(options.dim // _DIMS_PER_SIGNED_DIM, LANES)

    cbow = dataclasses.replace(
        CBOW_CONSTANTS.for_run(options, counts),
        signed_dims=signed_dims,
        evens_components=not count_weight and not options.subwords,  # Or else the blend does it.
        variance_power=balance.variance_power,
        smoothing_weight=_SMOOTHING_WEIGHT,
    )
    return HybridConstants(
        **vars(cbow),
        count_weight=count_weight,
        count_window=count_window,
        difference_weight=balance.difference_weight,
        start_length=start_length if count_weight else 0,
    )
