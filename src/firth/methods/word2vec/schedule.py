"""The order in which word2vec reads a corpus. It depends on the data and the seed, not on threads.

Each epoch cuts the corpus into *stretches* of a few hundred consecutive ids, at new points, and
shuffles them. Every few stretches make a round, so one mini-batch mixes many parts of the corpus.
Every few rounds make a step, after which the training loop can report progress or save.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from firth._kernels import dense
from firth._kernels.counter_rng import GOLDEN, alias_table, coprime_strides, key_for
from firth._runtime.arrays import Ids, Longs
from firth.corpus.options import WHOLE_SEGMENT
from firth.corpus.sentinels import BREAK
from firth.methods.word2vec.rounds import Draws, Sampler
from firth.methods.word2vec.spec import (
    NEGATIVES_AT_ONCE,
    STRIP,
    Word2VecConstants,
    Word2VecOptions,
    keep_probabilities,
)

# A kernel pays for a round's whole reach, even where the segments are shorter. Beyond this window,
# it is worth measuring the segments first.
_WIDEST_USUAL_WINDOW = 40

ReadStretches = Callable[[Longs, int], Ids]  # It takes their starts and their length.


def _tokens_in_round(kept_counts: NDArray[np.float64], constants: Word2VecConstants) -> float:
    """Return the size of a round, given each word's expected count after subsampling."""
    tokens = float(kept_counts.sum())
    limit_for_commonest_word = constants.round_repeats * tokens / float(kept_counts.max())
    limit_for_small_corpus = max(tokens / constants.fewest_rounds, STRIP)
    return min(constants.round_tokens, limit_for_commonest_word, limit_for_small_corpus)


def repeats_in_round(
    counts: Longs, subsample: float, constants: Word2VecConstants
) -> NDArray[np.float64]:
    """Return how many times each word is expected to occur in one round."""
    kept_counts = counts * keep_probabilities(counts, subsample)
    return kept_counts * min(_tokens_in_round(kept_counts, constants) / float(kept_counts.sum()), 1)


def _shuffle_within_segments(ids: Ids, key: int) -> Ids:
    """Shuffle each basket, so that an item's window holds other items in each epoch."""
    fractions = np.random.RandomState(key % 2**32).random_sample(ids.shape)
    segments = np.cumsum(ids == BREAK, axis=-1)
    sort_keys = segments + np.where(ids == BREAK, 0, fractions)
    return np.take_along_axis(ids, np.argsort(sort_keys, axis=-1, kind="stable"), axis=-1)


class Schedule:
    """The sizes of a run's stretches, rounds and steps, and the random draws of each step.

    Attributes:
        reach: The widest window of any round, in tokens on each side.
        stretch: The number of ids in a stretch, before subsampling.
        rounds: The number of rounds in an epoch.
        steps: The number of steps in an epoch.
        shared_negatives: The number of negatives that each strip draws.
    """

    def __init__(
        self,
        counts: Longs,
        size: int,
        reach: int,
        options: Word2VecOptions,
        constants: Word2VecConstants,
        share: tuple[int, int] = (0, 1),
        are_baskets: bool = False,
    ) -> None:
        """Lay out a run over `size` ids, which include the breaks between segments.

        On a cluster, `share` holds this replica's number and the number of replicas.
        """
        _, replicas = share
        self.reach = reach
        self._is_whole_segment = options.window == WHOLE_SEGMENT
        self._are_baskets = are_baskets
        self._seed = key_for(options.seed, *share)

        self.keep_probabilities = keep_probabilities(counts, options.subsample)
        kept_counts = counts * self.keep_probabilities / replicas
        tokens = kept_counts.sum()
        tokens_in_round = _tokens_in_round(kept_counts, constants)
        tokens_in_stretch = max(
            min(tokens_in_round, constants.stretch_tokens),
            constants.fewest_windows_in_stretch * reach,
        )
        ids_per_token = min(size / tokens, constants.most_ids_for_a_token)
        self.stretch = math.ceil(tokens_in_stretch * ids_per_token)
        self.stretches_in_round = max(1, round(tokens_in_round / tokens_in_stretch))
        # There is one stretch to spare, as each epoch shifts the cuts.
        self.rounds = math.ceil((size / self.stretch + 1) / self.stretches_in_round)

        negatives = math.ceil(options.negatives * constants.shared_for_a_negative)
        self.shared_negatives = math.ceil(negatives / NEGATIVES_AT_ONCE) * NEGATIVES_AT_ONCE
        strips_in_round = math.ceil(tokens / self.rounds / STRIP + 1)
        self._negatives_in_round = strips_in_round * self.shared_negatives

        self.steps = self._count_steps(tokens, options.dim, constants)
        self.sampler = self._make_sampler(counts, options, constants)

    def _count_steps(self, tokens: float, dim: int, constants: Word2VecConstants) -> int:
        """Return enough steps for an epoch that each of them is short."""
        mean_reach = self.reach if self._is_whole_segment else (self.reach + 1) / 2
        multiplications = tokens * dim * (2 * mean_reach + self.shared_negatives)
        steps = max(
            self.rounds / constants.step_rounds,
            multiplications / constants.step_products,
            constants.fewest_steps,
        )
        return min(self.rounds, math.ceil(steps))

    def _make_sampler(
        self, counts: Longs, options: Word2VecOptions, constants: Word2VecConstants
    ) -> Sampler:
        negative_weights = dense.power(np.maximum(counts, 1), options.negative_exponent)
        negative_weights[counts == 0] = 0  # A bootstrap sample may lack a word.
        inputs, outputs = 0, len(counts)  # The first row of each matrix.
        return Sampler(
            keep_below=(self.keep_probabilities * (2**32 - 1)).astype(np.uint32),
            aliases=alias_table(negative_weights),
            window=self.reach,
            shared_negatives=self.shared_negatives,
            first_centre_row=outputs if constants.predicts_centre else inputs,
            first_neighbour_row=inputs if constants.predicts_centre else outputs,
            first_negative_row=outputs,
            blank_row=2 * len(counts),
        )

    @property
    def ids_in_round(self) -> int:
        return self.stretch * self.stretches_in_round

    @property
    def depends_on_ids(self) -> bool:
        """Whether `draws` looks at the ids that it reads, or only passes them on."""
        return self._are_baskets or self._is_whole_segment or self.reach > _WIDEST_USUAL_WINDOW

    def rounds_in(self, step: int) -> Longs:
        """Return the numbers of a step's rounds, counted from the start of the epoch."""
        return np.arange(self.rounds * step // self.steps, self.rounds * (step + 1) // self.steps)

    def draws(self, epoch: int, step: int, read_stretches: ReadStretches) -> Draws:
        """Read the ids of a step's rounds, and make the random choices that belong to them."""
        seed = self._seed
        rounds = self.rounds_in(step)
        turns = rounds[:, None] * self.stretches_in_round + np.arange(self.stretches_in_round)
        stretches = self._stretches_at(turns, key_for(seed, "order", epoch))
        starts = stretches * self.stretch - key_for(seed, "cut", epoch) % self.stretch
        ids = read_stretches(starts, self.stretch)
        if self._are_baskets:
            ids = _shuffle_within_segments(ids, key_for(seed, "baskets", epoch, step))
        rounds_in_run = epoch * self.rounds + rounds
        return Draws(
            ids=ids,
            starts=starts,
            reaches=self._reaches(rounds_in_run, ids),
            keep_key=key_for(seed, "keep", epoch),
            negative_key=key_for(seed, "negatives"),
            first_negatives=rounds_in_run * self._negatives_in_round,
        )

    def remaining(self, epoch: int, step: int, epochs: int) -> NDArray[np.float64]:
        """Return the share of the run that is still to come, for each round of a step."""
        return 1 - (epoch * self.rounds + self.rounds_in(step)) / (epochs * self.rounds)

    def _stretches_at(self, turns: Longs, key: int) -> Longs:
        """Return the stretch that is read at each turn, by a shuffle that needs no memory."""
        count = self.rounds * self.stretches_in_round
        stride = coprime_strides(key, np.array([count]))
        first_stretch = key // count % count
        return (turns * stride + first_stretch) % count

    def _reaches(self, rounds_in_run: Longs, ids: Ids) -> Longs:
        """Return how many neighbours count on each side, in each of these rounds."""
        if self._is_whole_segment:
            return self._longest_distances(ids)
        # The original tool draws a window size for each token, so that near neighbours count more.
        # Drawing one for each round gives every pair the same chance, and loops of one length.
        # Multiples of the golden ratio cover the sizes more evenly than random numbers would.
        fractions = (rounds_in_run + key_for(self._seed, "reach") % 1000) * GOLDEN % 1
        reaches = 1 + (fractions * self.reach).astype(np.int64)
        if self.reach > _WIDEST_USUAL_WINDOW:
            return np.minimum(reaches, self._longest_distances(ids))
        return reaches

    def _longest_distances(self, ids: Ids) -> Longs:
        """Return, for each round, how far apart two tokens of one segment can be in a window."""
        positions = np.arange(1, self.stretch + 1)
        last_breaks = np.maximum.accumulate(np.where(ids == BREAK, positions, 0), axis=2)
        longest_segments = (positions - last_breaks).max(axis=(1, 2))
        return np.asarray(np.clip(longest_segments - 1, 1, self.reach), np.int64)
