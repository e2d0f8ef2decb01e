"""How word2vec walks through a corpus. It depends on the data and the seed, never on threads."""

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

Reader = Callable[[Longs, int], Ids]  # The stretches of a length that start at these positions.


def _tokens_in_round(kept: NDArray[np.float64], constants: Word2VecConstants) -> float:
    tokens = float(kept.sum())
    by_repeats = constants.round_repeats * tokens / float(kept.max())
    return min(constants.round_tokens, by_repeats, max(tokens / constants.fewest_rounds, STRIP))


def repeats_in_round(
    counts: Longs, subsample: float, constants: Word2VecConstants
) -> NDArray[np.float64]:
    """How often a round holds each word."""
    kept = counts * keep_probabilities(counts, subsample)
    return kept * min(_tokens_in_round(kept, constants) / float(kept.sum()), 1)


def _shuffled_within_segments(ids: Ids, key: int) -> Ids:
    """So that a window meets other items of a basket in each epoch."""
    places = np.random.RandomState(key % 2**32).random_sample(ids.shape)
    places = np.cumsum(ids == BREAK, axis=-1) + np.where(ids == BREAK, 0, places)
    return np.take_along_axis(ids, np.argsort(places, axis=-1, kind="stable"), axis=-1)


class Schedule:
    """Each epoch cuts the ids into stretches at new points, and deals them out to rounds."""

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
        """`size` counts ids. A replica's `share` is its number, and how many there are."""
        self.reach, self._is_flat = reach, options.window == WHOLE_SEGMENT
        self._seed, self._are_baskets = key_for(options.seed, *share), are_baskets
        self.keep_probabilities = keep_probabilities(counts, options.subsample)
        kept = counts * self.keep_probabilities / share[1]
        tokens, in_round = kept.sum(), _tokens_in_round(kept, constants)
        in_stretch = max(
            min(in_round, constants.stretch_tokens), constants.fewest_windows_in_stretch * reach
        )
        self.stretches_in_round = max(1, round(in_round / in_stretch))
        self.stretch = math.ceil(in_stretch * min(size / tokens, constants.most_ids_for_a_token))
        self.rounds = math.ceil((size / self.stretch + 1) / self.stretches_in_round)
        shared = math.ceil(options.negatives * constants.shared_for_a_negative)
        self.shared_negatives = shared + -shared % NEGATIVES_AT_ONCE
        mean_reach = reach if self._is_flat else (reach + 1) / 2
        products = tokens * options.dim * (2 * mean_reach + self.shared_negatives)
        wanted = (
            self.rounds / constants.step_rounds,
            products / constants.step_products,
            constants.fewest_steps,
        )
        self.steps = min(self.rounds, math.ceil(max(wanted)))
        self._negatives_in_round = (
            math.ceil(tokens / self.rounds / STRIP + 1) * self.shared_negatives
        )

        words, weights = len(counts), dense.power(np.maximum(counts, 1), options.negative_exponent)
        self.sampler = Sampler(
            keep_below=(self.keep_probabilities * (2**32 - 1)).astype(np.uint32),
            aliases=alias_table(weights * (counts > 0)),
            window=reach,
            shared_negatives=self.shared_negatives,
            centre_rows=words if constants.predicts_centre else 0,
            neighbour_rows=0 if constants.predicts_centre else words,
            negative_rows=words,
            blank_row=2 * words,
        )

    @property
    def ids_in_round(self) -> int:
        return self.stretch * self.stretches_in_round

    def rounds_in(self, step: int) -> Longs:
        return np.arange(self.rounds * step // self.steps, self.rounds * (step + 1) // self.steps)

    def draws(self, epoch: int, step: int, read: Reader) -> Draws:
        seed, rounds = self._seed, self.rounds_in(step)
        positions = rounds[:, None] * self.stretches_in_round + np.arange(self.stretches_in_round)
        stretches = self._shuffled(positions, key_for(seed, "order", epoch))
        starts = stretches * self.stretch - key_for(seed, "cut", epoch) % self.stretch
        ids, numbers = read(starts, self.stretch), epoch * self.rounds + rounds
        if self._are_baskets:
            ids = _shuffled_within_segments(ids, key_for(seed, "baskets", epoch, step))
        keys = key_for(seed, "keep", epoch), key_for(seed, "negatives")
        return Draws(
            ids, starts, self._reaches(numbers, ids), *keys, numbers * self._negatives_in_round
        )

    def remaining(self, epoch: int, step: int, epochs: int) -> NDArray[np.float64]:
        """For each round of a step, the share of the run that is still to come."""
        return 1 - (epoch * self.rounds + self.rounds_in(step)) / (epochs * self.rounds)

    def _reaches(self, numbers: Longs, ids: Ids) -> Longs:
        if self._is_flat:
            return self._longest_distances(ids)
        # The original tool draws a reach for each token. One for each round gives every pair the
        # same chance, and loops of one length.
        spread = (numbers + key_for(self._seed, "reach") % 1000) * GOLDEN % 1
        reaches = 1 + (spread * self.reach).astype(np.int64)
        if self.reach > _WIDEST_USUAL_WINDOW:
            return np.minimum(reaches, self._longest_distances(ids))
        return reaches

    def _longest_distances(self, ids: Ids) -> Longs:
        """Return, for each round, how far apart two tokens of one segment can be in a window."""
        positions = np.arange(1, self.stretch + 1)
        since_break = positions - np.maximum.accumulate(positions * (ids == BREAK), axis=2)
        return np.asarray(np.clip(since_break.max(axis=(1, 2)) - 1, 1, self.reach), np.int64)

    def _shuffled(self, positions: Longs, key: int) -> Longs:
        count = self.rounds * self.stretches_in_round
        stride = coprime_strides(key, np.array([count]))
        return (positions * stride + key // count % count) % count
