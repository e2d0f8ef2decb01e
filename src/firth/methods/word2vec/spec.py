"""Skip-gram and CBOW (Mikolov et al. 2013): their formula, options, defaults and constants.

A word has an input vector v and an output vector u. With k negatives, each prediction of a target t
from a hidden vector h costs

    L = -ln sigmoid(u_t . h) - k E[ln sigmoid(-u_n . h)],   n drawn by count^negative_exponent

Skip-gram predicts each neighbour from h = the centre's v. CBOW predicts the centre from h = the
mean of its neighbours' v. In the hybrid, a few dimensions of each v are first multiplied by a
factor that tells its side and distance.
"""

import dataclasses
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from firth._kernels.rows import LANES
from firth._runtime.arrays import Longs
from firth.config.options import BY_METHOD, Option
from firth.methods.declarations import (
    Adaptation,
    ByCorpus,
    CorpusProfile,
    GradientOptions,
    Recipe,
    epochs_by_corpus,
)


@dataclass(frozen=True, kw_only=True)
class Word2VecOptions(GradientOptions):
    negatives: Annotated[
        int, Option("Random words to tell each true one from.", least=1, most=1000)
    ] = BY_METHOD
    negative_exponent: Annotated[
        float, Option("Negatives are drawn by their count to this power.", least=-2, most=2)
    ] = BY_METHOD
    subsample: Annotated[
        float,
        Option(
            "Thin out words that are more than this share of the corpus; 0 keeps all.",
            least=0,
            most=1,
        ),
    ] = BY_METHOD
    subwords: Annotated[
        bool, Option("Learn character n-grams too, so that unseen words get vectors.")
    ] = False


_SMALL_CORPUS = 10_000_000  # Tokens.
_SUBSAMPLE = 1e-4
_LEAST_SHARE_KEPT = 0.35  # Of the tokens.
_CBOW_RATE = 0.04


def keep_probabilities(counts: Longs, subsample: float) -> NDArray[np.float64]:
    """For each word, the probability that a token survives subsampling, as in the original tool."""
    if not subsample:
        return np.ones(len(counts))
    ratio = subsample * int(counts.sum()) / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1, dtype=np.float64)


def subsample_by_corpus(count_to_thin: int) -> ByCorpus:
    """A small corpus cannot spare the tokens of words that are rarer than this."""

    def rule(corpus: CorpusProfile) -> float:
        counts = corpus.counts
        share = min(max(count_to_thin / counts.sum(), _SUBSAMPLE), 10 * _SUBSAMPLE)
        subsample = float(f"{share:.1g}")
        while (
            np.sum(counts * keep_probabilities(counts, subsample))
            < _LEAST_SHARE_KEPT * counts.sum()
        ):
            subsample *= 2
        return subsample

    return ByCorpus(rule, f"{_SUBSAMPLE}, or more for a small corpus")


def _by_size(usual: float, small: float) -> ByCorpus:
    return ByCorpus(
        lambda corpus: small if corpus.tokens < _SMALL_CORPUS else usual,
        f"{usual}, or {small} under {_SMALL_CORPUS // 10**6}M tokens",
    )


def rate_by_corpus(small: float) -> ByCorpus:
    return _by_size(_CBOW_RATE, small)


_DEFAULTS: dict[str, Any] = {"subsample": subsample_by_corpus(count_to_thin=1600)}
SKIPGRAM_DEFAULTS = _DEFAULTS | {
    "window": 8,
    "epochs": epochs_by_corpus(10, 0.35, fewest=2, usual_neighbours=64),
    "learning_rate": 0.05,
    "negatives": 5,
    "negative_exponent": 0.75,
}
CBOW_DEFAULTS: dict[str, Any] = _DEFAULTS | {
    "window": 10,
    # A neighbour costs CBOW far less than it costs skip-gram, and teaches it less.
    "epochs": epochs_by_corpus(18, 0.25, fewest=3, usual_neighbours=250),
    "learning_rate": rate_by_corpus(small=0.025),
    "negatives": _by_size(20, small=10),  # On 17M tokens, 10 would lose two points of analogies.
    "negative_exponent": 0.5,
}

# Popular items are no stop words, and what goes with an item is scored by the output vectors.
BASKET_DEFAULTS = {
    "subsample": 0.0,
    "negative_exponent": 0.0,
    "negatives": 15,
    "vectors": "input",
    "keep_contexts": True,
}

STRIP = 64  # The tokens that a thread takes at once. They share their negatives.
GROUP = LANES  # The tokens that a kernel scores at once.
NEGATIVES_AT_ONCE = 4  # A strip draws a multiple of this.


@dataclass(frozen=True, kw_only=True)
class Word2VecConstants:
    predicts_centre: bool  # CBOW.
    output_share: float  # Of the output vector, in the result.
    shared_for_a_negative: float  # A strip draws this many times --negatives, each weighted down.

    # These dimensions of a neighbour at the offset p count signed_factor / p times.
    signed_dims: int = 0
    signed_factor: float = 3

    # A row's step is the rate over the root of its accumulator, which starts from these. A row that
    # started from `rate_accumulator` would take a first step of --learning-rate.
    input_accumulator: float
    output_accumulator: float
    rate_accumulator: float
    # Gradients from the same weights cannot correct each other. So a word that a round holds r
    # times starts from repeat_damping r^2 (1 + share_damping r / tokens) more, and no row moves
    # further in a round than `longest_step` times the learning rate.
    repeat_damping: float = 500
    share_damping: float = 100
    longest_step: float = 24

    # Many cores need large rounds. But a round's gradients are all stale, which hurts when it holds
    # one word many times, or a large part of the corpus.
    round_tokens: int = 3840  # With chance, still no more than 64 strips.
    round_repeats: int = 256
    fewest_rounds: int = 128
    stretch_tokens: int = 480
    fewest_windows_in_stretch: int = 4
    most_ids_for_a_token: int = 16
    strip_tokens: int = STRIP  # The kernels fix it.
    # A step of the loop is bounded in rounds and in multiplications: Ctrl-C waits for one.
    step_rounds: int = 256
    step_products: float = 6e9
    fewest_steps: int = 20

    fewest_words_to_centre: int = 10
    # Whether the result's principal components are evened: each is scaled by this power of its
    # variance, in which a word weighs this power of its count.
    evens_components: bool = False
    variance_power: float = -0.125
    row_weight_power: float = 0.25
    shared_column: float = 3.0  # With --init, the part that all input vectors have in common.

    shortest_ngram: int = 3
    longest_ngram: int = 6
    most_buckets: int = 2_000_000
    buckets_for_a_word: int = 64
    # A word that is this share of the corpus makes its whole move within a step. A higher share
    # lets common n-grams learn faster, but they overshoot from about four times this.
    settling_share: float = 5e-5
    smoothing_weight: float = 0.25  # Of the words that are spelled like it, in a word's result.
    smoothing_power: float = 0.625  # An n-gram's words are summed, over their number to this power.

    # On a cluster: the fewest merges in an epoch for each replica, and the most rounds between two.
    merges_for_a_replica: int = 4
    merge_rounds: int = 4096
    most_agreement: float = 1.4  # Times their mean, for equal changes. From 2 on, rows would swing.

    @property
    def clipping(self) -> float:
        return self.rate_accumulator / self.longest_step**2

    def positions(self, window: int, dim: int) -> NDArray[np.float64]:
        """The factors, in a row for each offset from -window to window but 0."""
        factors = np.ones((2 * window, dim))
        factors[:, : self.signed_dims] = (
            self.signed_factor / np.r_[-window:0, 1 : window + 1][:, None]
        )
        return factors

    def fitted(self, options: Word2VecOptions, counts: Longs) -> "Word2VecConstants":
        share = _SUBWORD_OUTPUT_SHARE if options.subwords else self.output_share
        if counts.sum() < _SMALL_CORPUS:  # Its output vectors are noisier.
            share = min(share, _SMALL_OUTPUT_SHARE)
        evens = self.evens_components and not options.subwords
        return dataclasses.replace(self, output_share=share, evens_components=evens)


_SUBWORD_OUTPUT_SHARE, _SMALL_OUTPUT_SHARE = 0.5, 0.3
SKIPGRAM_CONSTANTS = Word2VecConstants(
    predicts_centre=False,
    output_share=0.15,
    evens_components=True,
    shared_for_a_negative=4.8,
    input_accumulator=30_000,
    output_accumulator=60_000,
    rate_accumulator=30_000,
)
CBOW_CONSTANTS = Word2VecConstants(
    predicts_centre=True,
    output_share=0.9,
    shared_for_a_negative=1.6,
    input_accumulator=6_000,
    output_accumulator=90_000,
    rate_accumulator=360_000,
)

SKIPGRAM_ADAPTATION = Adaptation(trained_length=3.0)
CBOW_ADAPTATION = Adaptation(trained_length=6.0)
SOFTMAX_RECIPE = Recipe(
    "skipgram-softmax",
    {"min_count": 1, "window": 2, "dim": 30, "learning_rate": 0.001, "epochs": None, "steps": 5000},
    batch_size=64,
)
