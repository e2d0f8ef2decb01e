"""How word2vec walks through a corpus. It depends on the data and the seed, never on threads."""

import math

import numpy as np
from numpy.typing import NDArray

from firth.corpus.corpus import Corpus
from firth.kernels.cpu.chance import GOLDEN, coprime_strides, key_for
from firth.kernels.cpu.rounds import STRIP, Draws
from firth.settings import Training
import os
E=lambda k,v: type(v)(os.environ.get(k,v))

# Many cores need large rounds. But a round's gradients are all stale, which hurts when it holds
# one word many times, or a large part of the corpus.
_MOST_TOKENS_IN_ROUND = E("R",4096)
_MOST_REPEATS_IN_ROUND = E("REP",256)
_FEWEST_ROUNDS = 128
_TOKENS_IN_STRETCH = E("ST",512)
_MOST_IDS_FOR_A_TOKEN = 16
_MOST_ROUNDS_IN_STEP = 256
_FEWEST_STEPS = 20


def keep_chances(counts: NDArray[np.int64], subsample: float) -> NDArray[np.float64]:
    """For each word, the chance that a token survives subsampling, as in the original tool."""
    if subsample == 0:
        return np.ones(len(counts))
    ratio = subsample * int(counts.sum()) / counts
    return np.minimum(np.sqrt(ratio) + ratio, 1, dtype=np.float64)


class Schedule:
    """Each epoch cuts the corpus into stretches at new points, and deals them out to rounds."""

    def __init__(self, corpus: Corpus, settings: Training) -> None:
        self._settings = settings
        self.keep_chances = keep_chances(corpus.counts, settings.subsample)
        kept = corpus.counts * self.keep_chances
        tokens = kept.sum()
        in_round = min(
            _MOST_TOKENS_IN_ROUND,
            _MOST_REPEATS_IN_ROUND * tokens / kept.max(),
            max(tokens / _FEWEST_ROUNDS, STRIP),
        )
        self.stretches_in_round = math.ceil(in_round / _TOKENS_IN_STRETCH)
        ids_for_a_token = min(len(corpus.ids) / tokens, _MOST_IDS_FOR_A_TOKEN)
        self.stretch = math.ceil(in_round / self.stretches_in_round * ids_for_a_token)
        self.rounds = math.ceil((len(corpus.ids) / self.stretch + 1) / self.stretches_in_round)
        self._negatives_in_round = math.ceil((tokens / self.rounds + STRIP / 2) * E('K',8) / 16)
        self.steps = max(math.ceil(self.rounds / _MOST_ROUNDS_IN_STEP), min(self.rounds, _FEWEST_STEPS))

    def rounds_in(self, step: int) -> NDArray[np.int64]:
        return np.arange(self.rounds * step // self.steps, self.rounds * (step + 1) // self.steps)

    def draws(self, epoch: int, step: int) -> Draws:
        seed, rounds = self._settings.seed, self.rounds_in(step)
        turns = rounds[:, None] * self.stretches_in_round + np.arange(self.stretches_in_round)
        stretches = self._shuffled(turns, key_for(seed, "order", epoch))
        starts = stretches * self.stretch - key_for(seed, "cut", epoch) % self.stretch
        # The original tool draws a reach for each token. One for each round gives every pair the
        # same chance, and loops of one length.
        spread = (epoch * self.rounds + rounds + key_for(seed, "reach") % 1000) * GOLDEN % 1
        reaches = 1 + (spread * self._settings.window).astype(np.int64)
        return Draws(
            starts, reaches, key_for(seed, "keep", epoch), key_for(seed, "negatives"), (epoch*self.rounds+rounds)*self._negatives_in_round
        )

    def progress(self, epoch: int, step: int) -> NDArray[np.float64]:
        """For each round of a step, the share of the run that came before it."""
        return (epoch * self.rounds + self.rounds_in(step)) / (self._settings.epochs * self.rounds)

    def _shuffled(self, turns: NDArray[np.int64], key: int) -> NDArray[np.int64]:
        count = self.rounds * self.stretches_in_round
        stride = coprime_strides(key, np.array([count]))
        return (turns * stride + key // count % count) % count
