"""The weights of skip-gram and CBOW, on whatever device they train."""

import math
from typing import NamedTuple

import numpy as np

from firth._io.folders import Arrays
from firth._runtime.arrays import Floats, Longs
from firth._simd.counter_rng import alias_table, fill_uniform, key_for
from firth._simd.rows import Table
from firth.config.settings import Training
from firth.corpus.vocabulary import Vocabulary
from firth.methods.initial import InitialVectors
from firth.methods.trainer import Trainer, Vectors
from firth.methods.word2vec.ngrams import Ngrams
from firth.methods.word2vec.rounds import Sampler
from firth.methods.word2vec.schedule import Schedule, repeats_in_round
from firth.model.search import unit

# No row moves further in a round than this many times the learning rate. Gradients that were taken
# from the same weights cannot correct each other, so their sum has no bound of its own.
LONGEST_STEP = 24


class Tuning(NamedTuple):
    """A row's step is the rate over the root of its sum of squares, which starts from these."""

    input_accumulator: float
    output_accumulator: float
    rate_accumulator: float  # A row that starts from this takes a first step of --learning-rate.

    @property
    def clipping(self) -> float:
        return self.rate_accumulator / LONGEST_STEP**2


TUNINGS = {
    "skipgram": Tuning(30_000, 60_000, 30_000),
    "cbow": Tuning(6_000, 90_000, 360_000),
}
# Of the output vector in the result.
OUTPUT_SHARES = {"skipgram": 0.3, "cbow": 0.9, "subwords": 0.5}
SMALL_CORPUS, _SMALL_CORPUS_SHARE = 10_000_000, 0.3  # Tokens. Its output vectors are noisier.
_CAUTION = 500
_SHARED_PART = 3.0
_FEWEST_WORDS_TO_CENTRE = 10


class Network:
    """The input rows, the output rows, and a blank one."""

    def __init__(
        self, vocabulary: Vocabulary, settings: Training, initial: InitialVectors | None
    ) -> None:
        self.words = words = len(vocabulary.words)
        self._initial, self._tuning = initial, TUNINGS[settings.method]
        self._output_share = OUTPUT_SHARES["subwords" if settings.subwords else settings.method]
        if vocabulary.tokens < SMALL_CORPUS:
            self._output_share = min(self._output_share, _SMALL_CORPUS_SHARE)
        self._is_seen = vocabulary.counts > 0
        self.rate = settings.learning_rate * math.sqrt(self._tuning.rate_accumulator)
        self.untrained_loss = (1 + settings.negatives) * math.log(2)
        self.table = Table(2 * words + 1, settings.dim + bool(initial))
        self.inputs, self.outputs = self.table.part(0, words), self.table.part(words, 2 * words)
        fill_uniform(self.inputs.values, key_for(settings.seed, "weights"), 1 / settings.dim)
        self.table.accumulators[:] = self._tuning.output_accumulator
        self.inputs.accumulators[:] = self._tuning.input_accumulator
        # Where a word fills much of a round, its stale gradients agree, and would overshoot.
        repeats = repeats_in_round(vocabulary.counts, settings.subsample)
        self.table.accumulators[:-1] += np.tile(
            _CAUTION * repeats**2 * (1 + 100 * repeats / repeats.sum()), 2
        )
        if initial:
            initial.put_into(self.inputs, np.arange(words))
            # Negative sampling needs a part that all words share. Without a column of its own,
            # that would carry the trained words away from the others.
            self.inputs.values[:, -1] = _SHARED_PART
        self.ngrams = Ngrams(vocabulary, settings, self.inputs) if settings.subwords else None

    def state(self) -> dict[str, Floats]:
        ngrams = {"ngrams": self.ngrams.table.memory} if self.ngrams else {}
        return {"weights": self.table.memory, **ngrams}

    def vectors(self) -> Vectors:
        """Input plus output vectors, each less their mean and made as long as every other."""
        if self._initial:
            return Vectors(self._initial.in_own_scale(self.inputs.values[:, :-1]))
        inputs, outputs = self.inputs.values, self.outputs.values
        matrix = unit(inputs - self._mean(inputs))
        matrix += self._output_share * unit(outputs - self._mean(outputs))
        if self.ngrams is None:
            return Vectors(matrix)
        return Vectors(self.ngrams.near_kin(matrix), self.ngrams.subwords(self._mean(inputs)))

    def _mean(self, rows: Floats) -> Floats:
        mean: Floats = rows.mean(axis=0, dtype=np.float64, where=self._is_seen[:, None])
        return mean.astype(np.float32) * (self.words >= _FEWEST_WORDS_TO_CENTRE)


def sampler_for(counts: Longs, schedule: Schedule, settings: Training) -> Sampler:
    words, is_cbow = len(counts), settings.method == "cbow"
    weights = np.maximum(counts, 1.0) ** settings.negative_exponent * (counts > 0)
    return Sampler(
        keep_below=(schedule.keep_probabilities * (2**32 - 1)).astype(np.uint32),
        aliases=alias_table(weights),
        window=schedule.reach,
        shared_negatives=schedule.shared_negatives,
        centre_rows=words if is_cbow else 0,
        neighbour_rows=0 if is_cbow else words,
        negative_rows=words,
        blank_row=2 * words,
    )


class NetworkTrainer(Trainer):
    """What these methods share on every device."""

    unit = "tokens"

    def __init__(
        self, vocabulary: Vocabulary, settings: Training, initial: InitialVectors | None
    ) -> None:
        self.network = Network(vocabulary, settings, initial)
        self.epochs, self.work_per_epoch = settings.epochs or 1, vocabulary.tokens
        self.untrained_loss = self.network.untrained_loss

    def state(self) -> Arrays:
        return self.network.state()

    def vectors(self) -> Vectors:
        self.state()
        return self.network.vectors()
