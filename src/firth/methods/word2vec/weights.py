"""The weights of skip-gram and CBOW on any device: how they start, and what they become."""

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
    """What the trainers of skip-gram and CBOW share. A subclass takes the steps.

    One table holds the input vectors, then the output vectors, then a row that stays zero.
    """

    unit = "tokens"

    def __init__(self, job: Word2VecJob) -> None:
        options, constants = job.options, job.constants
        self.job = job
        self.epochs = options.epochs
        self.work_per_epoch = job.data.tokens
        self.untrained_loss = (1 + options.negatives) * math.log(2)
        self.rate = options.learning_rate * math.sqrt(constants.rate_accumulator)
        self.word_count = word_count = len(job.data.words)

        columns = options.dim + 1 if job.initial else options.dim
        self.table = Table(2 * word_count + 1, columns)
        self.inputs = self.table.part(0, word_count)
        self.outputs = self.table.part(word_count, 2 * word_count)
        fill_uniform(self.inputs.values, key_for(options.seed, "weights"), 1 / options.dim)
        self._start_accumulators()
        if job.initial:
            job.initial.put_into(self.inputs, np.arange(word_count))
            # Negative sampling gives all input vectors a common component. It gets the extra
            # column, or it would carry the trained words away from those that this corpus lacks.
            self.inputs.values[:, -1] = constants.shared_column
        self.ngrams = Ngrams(job.data, constants, self.inputs) if options.subwords else None

    def _start_accumulators(self) -> None:
        """Set AdaGrad's starting accumulators, higher for words that a round holds many times."""
        constants = self.job.constants
        self.table.accumulators[:] = constants.output_accumulator
        self.inputs.accumulators[:] = constants.input_accumulator
        repeats = repeats_in_round(self.job.data.counts, self.job.options.subsample, constants)
        for_share_of_round = 1 + constants.share_damping * repeats / repeats.sum()
        extra = constants.repeat_damping * repeats**2 * for_share_of_round
        self.inputs.accumulators += extra
        self.outputs.accumulators += extra

    def make_schedule(self) -> Schedule:
        """Return the schedule for a corpus on this machine, and set `steps_per_epoch` from it."""
        corpus, options = self.job.corpus, self.job.options
        reach = corpus.reach(options.window)
        are_baskets = is_grouped(corpus.made_with) and "order_by" not in corpus.made_with
        schedule = Schedule(
            corpus.counts, corpus.size, reach, options, self.job.constants, are_baskets=are_baskets
        )
        self.steps_per_epoch = schedule.steps
        return schedule

    def arrays(self) -> Arrays:
        arrays = {"weights": self.table.memory}
        if self.ngrams:
            arrays["ngrams"] = self.ngrams.table.memory
        return arrays

    def result(self) -> Vectors:
        """Return each word's input direction plus a share of its output direction.

        --init and --vectors ask for the vectors as they were trained instead.
        """
        job, inputs, outputs = self.job, self.inputs.values, self.outputs.values
        if job.initial:
            return Vectors(job.initial.unscale(inputs[:, :-1]))
        contexts = outputs.copy() if job.options.keep_contexts else None
        if job.options.vectors:
            matrix = inputs + outputs if job.options.vectors == "sum" else inputs.copy()
            return Vectors(matrix, self.ngrams.subwords(None) if self.ngrams else None, contexts)

        matrix = self.mix_directions(1, job.constants.output_share)
        if job.constants.evens_components:
            read_rows = matrix.__getitem__
            projection = whitening_projection(job.pool, read_rows, job.data.counts, job.constants)
            dense.transform(job.pool, read_rows, projection, matrix)
        if self.ngrams is None:
            return Vectors(matrix, None, contexts)
        smoothed = self.ngrams.smooth(matrix, job.pool)
        return Vectors(smoothed, self.ngrams.subwords(self.mean_vector(inputs)), contexts)

    def mix_directions(self, input_share: float, output_share: float) -> Floats:
        """Return a weighted sum of the input and output vectors, each centred and normalised."""
        inputs, outputs, pool = self.inputs.values, self.outputs.values, self.job.pool
        input_mean, output_mean = pool.map(self.mean_vector, (inputs, outputs), 2)
        matrix = np.empty_like(inputs)

        def fill(rows: slice) -> None:
            input_directions = unit(inputs[rows] - input_mean)
            output_directions = unit(outputs[rows] - output_mean)
            matrix[rows] = input_share * input_directions + output_share * output_directions

        list(pool.map(fill, dense.blocks(self.word_count), 2 * pool.size))
        return matrix

    def mean_vector(self, vectors: Floats) -> Floats:
        """Return the mean over the words that occur, or zeros if there are too few to centre."""
        if self.word_count < self.job.constants.fewest_words_to_centre:
            return np.zeros(vectors.shape[1], np.float32)
        occurs = self.job.data.counts > 0
        if not occurs.all():
            vectors = vectors[occurs]
        mean: Floats = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        return mean
