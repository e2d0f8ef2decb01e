"""Skip-gram and CBOW (Mikolov et al. 2013): their formula, options, defaults and constants.

A word has an input vector v and an output vector u. Both methods predict a target word t from a
hidden vector h, by telling it from k random words n, the negatives. Each prediction costs

    L = -ln sigmoid(u_t . h) - k E[ln sigmoid(-u_n . h)]

where n is drawn in proportion to its count to the power `negative_exponent`.

Skip-gram predicts each neighbour of a centre word, and h is the centre's v. CBOW predicts the
centre, and h is the mean of its neighbours' v. The package's docstring explains rounds and strips.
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
    """The options of skip-gram, CBOW and the hybrid."""

    negatives: Annotated[
        int,
        Option(
            "How many negative samples (random words) to draw for each true word.",
            least=1,
            most=1000,
        ),
    ] = BY_METHOD
    negative_exponent: Annotated[
        float,
        Option(
            "Negative samples are drawn in proportion to their count to this power.",
            least=-2,
            most=2,
        ),
    ] = BY_METHOD
    subsample: Annotated[
        float,
        Option(
            "Skip some uses of the words that make up more than this share of the corpus. "
            "0 keeps them all.",
            least=0,
            most=1,
        ),
    ] = BY_METHOD
    subwords: Annotated[
        bool, Option("Learn character n-grams too, so that unseen words get vectors.")
    ] = False


_SMALL_CORPUS = 10_000_000  # Tokens.
_SUBSAMPLE = 1e-4
_LEAST_SHARE_KEPT = 0.35  # The default for --subsample keeps at least this share of the tokens.


def keep_probabilities(counts: Longs, subsample: float) -> NDArray[np.float64]:
    """Return each word's chance that a token survives subsampling, as in the original tool."""
    if not subsample:
        return np.ones(len(counts))
    ratio = subsample * int(counts.sum()) / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1, dtype=np.float64)


def subsample_by_corpus(count_to_thin: int) -> ByCorpus:
    """Return a default for --subsample that is higher for a small corpus.

    Such a corpus cannot spare the tokens of words that occur fewer than `count_to_thin` times.
    """

    def rule(corpus: CorpusProfile) -> float:
        def tokens_kept(subsample: float) -> float:
            return float(np.sum(corpus.counts * keep_probabilities(corpus.counts, subsample)))

        share = min(max(count_to_thin / corpus.tokens, _SUBSAMPLE), 10 * _SUBSAMPLE)
        subsample = float(f"{share:.1g}")
        while tokens_kept(subsample) < _LEAST_SHARE_KEPT * corpus.tokens:
            subsample *= 2
        return subsample

    return ByCorpus(rule, f"{_SUBSAMPLE}, or more for a small corpus")


def by_size(usual: float, small: float) -> ByCorpus:
    """Return a default that has another value for a small corpus."""
    return ByCorpus(
        lambda corpus: small if corpus.tokens < _SMALL_CORPUS else usual,
        f"{usual}, or {small} under {_SMALL_CORPUS // 10**6}M tokens",
    )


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
    "learning_rate": by_size(0.04, small=0.025),
    "negatives": by_size(20, small=10),  # On 17M tokens, 10 would lose two points of analogies.
    "negative_exponent": 0.5,
}

# A popular item is not a stop word, so nothing is subsampled. Recommendations are scored by input
# vectors against output vectors, so both are kept as they were trained.
BASKET_DEFAULTS = {
    "subsample": 0.0,
    "negative_exponent": 0.0,
    "negatives": 15,
    "vectors": "input",
    "keep_contexts": True,
}

STRIP = 64  # The tokens of a round that one thread takes at once. They share their negatives.
GROUP = LANES  # The tokens of a strip that a kernel scores at once.
NEGATIVES_AT_ONCE = 4  # A strip draws a multiple of this many negatives.

# The output vectors count for less in the result with n-grams, and in a small corpus, where they
# are noisier.
_SUBWORD_OUTPUT_SHARE = 0.5
_SMALL_OUTPUT_SHARE = 0.3


@dataclass(frozen=True, kw_only=True)
class Word2VecConstants:
    """Everything besides the options that shapes a model. Models store these under these names."""

    predicts_centre: bool  # True for CBOW, and False for skip-gram.
    output_share: float  # The weight of the output vector in the result, beside the input's 1.
    shared_for_a_negative: float  # A strip draws this times --negatives, and weights each down.

    # The hybrid's position weights: the first `signed_dims` dimensions of a neighbour at the
    # offset p are multiplied by signed_factor / p.
    signed_dims: int = 0
    signed_factor: float = 3

    # AdaGrad divides a row's step by the root of its accumulator, which starts from these values.
    # A row that started from `rate_accumulator` would take a first step of --learning-rate.
    input_accumulator: float
    output_accumulator: float
    rate_accumulator: float
    # A round's gradients all come from the same weights, so they cannot correct each other, and a
    # frequent word would overshoot. If a round of n tokens holds a word r times, its accumulators
    # therefore start higher, by repeat_damping * r^2 * (1 + share_damping * r / n).
    repeat_damping: float = 500
    share_damping: float = 100
    longest_step: float = 24  # No row moves further in a round than this times --learning-rate.

    # Large rounds keep many cores busy. But a round learns worse when it holds one word many times,
    # or a large part of the corpus.
    round_tokens: int = 3840  # After subsampling. Even with luck, that is at most 64 strips.
    round_repeats: int = 256  # The most times that a round is expected to hold one word.
    fewest_rounds: int = 128  # In an epoch.
    stretch_tokens: int = 480  # A round takes this many consecutive tokens from each place.
    fewest_windows_in_stretch: int = 4  # Pairs are lost at a stretch's ends, so it must be long.
    most_ids_for_a_token: int = 16  # This bounds a stretch where subsampling drops nearly all.
    strip_tokens: int = STRIP  # For the record only: the kernels are written for this value.
    # Ctrl-C waits for a training step to end, so its rounds and its multiplications are bounded.
    step_rounds: int = 256
    step_products: float = 6e9
    fewest_steps: int = 20  # In an epoch.

    fewest_words_to_centre: int = 10  # A smaller vocabulary keeps its mean vector.
    # Whether the result is partly whitened. Each principal component is then scaled by its variance
    # to the `variance_power`, and each word is weighted by its count to the `row_weight_power`.
    evens_components: bool = False
    variance_power: float = -0.125
    row_weight_power: float = 0.25
    shared_column: float = 3.0  # With --init, an extra column of the inputs starts at this.

    shortest_ngram: int = 3
    longest_ngram: int = 6
    most_buckets: int = 2_000_000
    buckets_for_a_word: int = 64
    # An n-gram takes the mean of its words' changes. In that mean, a word counts fully once it is
    # this share of the corpus. A higher share lets common n-grams learn faster, but from about four
    # times this they overshoot.
    settling_share: float = 5e-5
    smoothing_weight: float = 0.25  # In a word's result, that of the words spelled like it.
    smoothing_power: float = 0.625  # The sum of an n-gram's m words is divided by m to this power.

    @property
    def clipping(self) -> float:
        """The factor that enforces `longest_step`, as `reference.step` uses it."""
        return self.rate_accumulator / self.longest_step**2

    def position_weights(self, window: int, dim: int) -> NDArray[np.float64]:
        """Return a row of `dim` factors for each offset from -window to window, except 0."""
        offsets = np.array([*range(-window, 0), *range(1, window + 1)])
        factors = np.ones((len(offsets), dim))
        factors[:, : self.signed_dims] = self.signed_factor / offsets[:, None]
        return factors

    def for_run(self, options: Word2VecOptions, counts: Longs) -> "Word2VecConstants":
        """Return these constants, adjusted to a run's options and the size of its corpus."""
        output_share = _SUBWORD_OUTPUT_SHARE if options.subwords else self.output_share
        if counts.sum() < _SMALL_CORPUS:
            output_share = min(output_share, _SMALL_OUTPUT_SHARE)
        whitens = self.evens_components and not options.subwords
        return dataclasses.replace(self, output_share=output_share, evens_components=whitens)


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
