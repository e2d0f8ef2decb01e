"""How word2vec walks through a corpus. It depends on the data and the seed, never on threads."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from firth._runtime.arrays import Ids, Longs
from firth._simd.counter_rng import GOLDEN, coprime_strides, key_for
from firth.config.settings import WHOLE_SEGMENT, Training
from firth.corpus.sentinels import BREAK
from firth.methods.word2vec.rounds import GROUP, STRIP, Draws

# Many cores need large rounds. But a round's gradients are all stale, which hurts when it holds
# one word many times, or a large part of the corpus.
_MOST_TOKENS_IN_ROUND = 4096
_MOST_REPEATS_IN_ROUND = 256
_FEWEST_ROUNDS = 128
_TOKENS_IN_STRETCH = 512
_FEWEST_WINDOWS_IN_STRETCH = 4
_MOST_IDS_FOR_A_TOKEN = 16
_MOST_ROUNDS_IN_STEP = 256
_MOST_PRODUCTS_IN_STEP = 6e9  # Ctrl-C waits for a step.
_FEWEST_STEPS = 20
_SHARED_FOR_A_NEGATIVE = {"skipgram": 4.8, "cbow": 1.6}

Reader = Callable[[Longs, int], Ids]  # The stretches of a length that start at these positions.


def keep_probabilities(counts: Longs, subsample: float | None) -> NDArray[np.float64]:
    """For each word, the probability that a token survives subsampling, as in the original tool."""
    if not subsample:
        return np.ones(len(counts))
    ratio = subsample * int(counts.sum()) / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1, dtype=np.float64)


def _tokens_in_round(kept: NDArray[np.float64]) -> float:
    tokens = float(kept.sum())
    by_repeats = _MOST_REPEATS_IN_ROUND * tokens / float(kept.max())
    return min(_MOST_TOKENS_IN_ROUND, by_repeats, max(tokens / _FEWEST_ROUNDS, STRIP))


def repeats_in_round(counts: Longs, subsample: float | None) -> NDArray[np.float64]:
    """How often a round holds each word."""
    kept = counts * keep_probabilities(counts, subsample)
    return kept * min(_tokens_in_round(kept) / float(kept.sum()), 1)


class Schedule:
    """Each epoch cuts the ids into stretches at new points, and deals them out to rounds."""

    def __init__(
        self,
        counts: Longs,
        size: int,
        reach: int,
        settings: Training,
        share: tuple[int, int] = (0, 1),
    ) -> None:
        """`size` counts ids. A replica's `share` is its number, and how many there are."""
        self.reach, self._settings = reach, settings
        self._seed = key_for(settings.seed, *share)
        self.keep_probabilities = keep_probabilities(counts, settings.subsample)
        kept = counts * self.keep_probabilities / share[1]
        tokens, in_round = kept.sum(), _tokens_in_round(kept)
        in_stretch = max(min(in_round, _TOKENS_IN_STRETCH), _FEWEST_WINDOWS_IN_STRETCH * reach)
        self.stretches_in_round = max(1, round(in_round / in_stretch))
        self.stretch = math.ceil(in_stretch * min(size / tokens, _MOST_IDS_FOR_A_TOKEN))
        self.rounds = math.ceil((size / self.stretch + 1) / self.stretches_in_round)
        self.shared_negatives = math.ceil(
            settings.negatives * _SHARED_FOR_A_NEGATIVE[settings.method]
        )
        mean_reach = reach if settings.window == WHOLE_SEGMENT else (reach + 1) / 2
        products = tokens * settings.dim * (2 * mean_reach + self.shared_negatives)
        wanted = (
            self.rounds / _MOST_ROUNDS_IN_STEP,
            products / _MOST_PRODUCTS_IN_STEP,
            _FEWEST_STEPS,
        )
        self.steps = min(self.rounds, math.ceil(max(wanted)))
        groups = math.ceil((tokens / self.rounds + STRIP / 2) / GROUP)
        self._negatives_in_round = groups * self.shared_negatives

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
        keys = key_for(seed, "keep", epoch), key_for(seed, "negatives")
        return Draws(
            ids, starts, self._reaches(numbers, ids), *keys, numbers * self._negatives_in_round
        )

    def remaining(self, epoch: int, step: int, epochs: int) -> NDArray[np.float64]:
        """For each round of a step, the share of the run that is still to come."""
        return 1 - (epoch * self.rounds + self.rounds_in(step)) / (epochs * self.rounds)

    def _reaches(self, numbers: Longs, ids: Ids) -> Longs:
        if self._settings.window == WHOLE_SEGMENT:  # As far as the round's longest segment.
            places = np.arange(1, self.stretch + 1)
            lengths = places - np.maximum.accumulate(places * (ids == BREAK), axis=2)
            return np.asarray(np.clip(lengths.max(axis=(1, 2)) - 1, 1, self.reach), np.int64)
        # The original tool draws a reach for each token. One for each round gives every pair the
        # same chance, and loops of one length.
        spread = (numbers + key_for(self._seed, "reach") % 1000) * GOLDEN % 1
        return 1 + (spread * self.reach).astype(np.int64)

    def _shuffled(self, positions: Longs, key: int) -> Longs:
        count = self.rounds * self.stretches_in_round
        stride = coprime_strides(key, np.array([count]))
        return (positions * stride + key // count % count) % count
