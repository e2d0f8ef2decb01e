"""The weights of skip-gram and CBOW, on whatever device they train."""

import math

import numpy as np

from firth._io.folders import Arrays
from firth._kernels import dense
from firth._kernels.counter_rng import fill_uniform, key_for
from firth._kernels.rows import Table
from firth._runtime.arrays import Floats
from firth.methods.job import Job
from firth.methods.trainer import Trainer, Vectors
from firth.methods.word2vec.components import whitening_projection
from firth.methods.word2vec.ngrams import Ngrams
from firth.methods.word2vec.schedule import Schedule, repeats_in_round
from firth.methods.word2vec.spec import Word2VecConstants, Word2VecOptions
from firth.model.search import unit
from firth.text.options import is_grouped

Word2VecJob = Job[Word2VecOptions, Word2VecConstants]


class Word2VecTrainer(Trainer):
    """Its table has the input rows, the output rows, and a blank one."""

    unit = "tokens"

    def __init__(self, job: Word2VecJob) -> None:
        self.job, options, constants = job, job.options, job.constants
        self.epochs, self.work_per_epoch = options.epochs, job.data.tokens
        self.untrained_loss = (1 + options.negatives) * math.log(2)
        self.rate = options.learning_rate * math.sqrt(constants.rate_accumulator)
        self.words = words = len(job.data.words)
        self.table = Table(2 * words + 1, options.dim + bool(job.initial))
        self.inputs, self.outputs = self.table.part(0, words), self.table.part(words, 2 * words)
        fill_uniform(self.inputs.values, key_for(options.seed, "weights"), 1 / options.dim)

        self.table.accumulators[:] = constants.output_accumulator
        self.inputs.accumulators[:] = constants.input_accumulator
        repeats = repeats_in_round(job.data.counts, options.subsample, constants)
        by_share = 1 + constants.share_damping * repeats / repeats.sum()
        self.table.accumulators[:-1] += np.tile(constants.repeat_damping * repeats**2 * by_share, 2)
        if job.initial:
            job.initial.put_into(self.inputs, np.arange(words))
            # Negative sampling needs a part that all words share. Without a column of its own,
            # that would carry the trained words away from the others.
            self.inputs.values[:, -1] = constants.shared_column
        self.ngrams = Ngrams(job.data, constants, self.inputs) if options.subwords else None

    def plan(self) -> Schedule:
        """For a corpus on this machine."""
        corpus, options = self.job.corpus, self.job.options
        reach = corpus.reach(options.window)
        are_baskets = is_grouped(corpus.made_with) and "order_by" not in corpus.made_with
        schedule = Schedule(
            corpus.counts, corpus.size, reach, options, self.job.constants, are_baskets=are_baskets
        )
        self.steps_per_epoch = schedule.steps
        return schedule

    def arrays(self) -> Arrays:
        ngrams = {"ngrams": self.ngrams.table.memory} if self.ngrams else {}
        return {"weights": self.table.memory, **ngrams}

    def result(self) -> Vectors:
        """Input plus output vectors, each less their mean and made as long as every other."""
        if self.job.initial:
            return Vectors(self.job.initial.in_own_scale(self.inputs.values[:, :-1]))
        inputs, outputs, options = self.inputs.values, self.outputs.values, self.job.options
        contexts = outputs.copy() if options.keep_contexts else None
        if options.vectors:
            matrix = inputs + outputs if options.vectors == "sum" else inputs.copy()
            return Vectors(matrix, self.ngrams.subwords(None) if self.ngrams else None, contexts)
        matrix = self.combined(1, self.job.constants.output_share)
        if self.job.constants.evens_components:
            pool, block = self.job.pool, matrix.__getitem__
            dense.transform(
                pool,
                block,
                whitening_projection(pool, block, self.job.data.counts, self.job.constants),
                matrix,
            )
        if self.ngrams is None:
            return Vectors(matrix, None, contexts)
        return Vectors(
            self.ngrams.smooth(matrix, self.job.pool),
            self.ngrams.subwords(self._mean(inputs)),
            contexts,
        )

    def combined(self, input_share: float, output_share: float) -> Floats:
        """Of the centred unit vectors."""
        inputs, outputs, pool = self.inputs.values, self.outputs.values, self.job.pool
        means, matrix = (
            list(pool.executor.map(self._mean, (inputs, outputs))),
            np.empty_like(inputs),
        )

        def fill(rows: slice) -> None:
            first, second = unit(inputs[rows] - means[0]), unit(outputs[rows] - means[1])
            matrix[rows] = input_share * first + output_share * second

        list(pool.map(fill, dense.blocks(self.words), 2 * pool.size))
        return matrix

    def _mean(self, rows: Floats) -> Floats:
        is_seen = self.job.data.counts > 0
        mean: Floats = (rows if is_seen.all() else rows[is_seen]).mean(axis=0, dtype=np.float64)
        return mean.astype(np.float32) * (self.words >= self.job.constants.fewest_words_to_centre)
