"""Plain Python versions of the order in which each trainer meets its data.

A method's own `reference` has the arithmetic of one step. These feed it the same tokens, negatives
and cells as the kernels get, so that whole training steps can be compared.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from firth._kernels.counter_rng import coprime_strides
from firth.methods.glove import reference as glove
from firth.methods.word2vec import reference as word2vec

GOLDEN_BITS, LOW_64_BITS = 0x9E3779B97F4A7C15, 2**64 - 1
TOKENS_IN_STRIP, CELLS_IN_PACKET = 64, 16
WORD_SIDE, CONTEXT_SIDE = 0, 1


class Token(NamedTuple):
    word: int
    segment: int


def draw(key, counter):
    """Return 64 random bits, by SplitMix64."""
    bits = (key + counter * GOLDEN_BITS) & LOW_64_BITS
    bits = ((bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9) & LOW_64_BITS
    bits = ((bits ^ (bits >> 27)) * 0x94D049BB133111EB) & LOW_64_BITS
    return bits ^ (bits >> 31)


def negative(aliases, key, counter):
    """Draw a word from an alias table."""
    point = (key + counter * GOLDEN_BITS) & LOW_64_BITS
    column, height = divmod((point * len(aliases)) >> 32, 2**32)
    return column if height < aliases[column, 0] else int(aliases[column, 1])


def cooccurrences(segments, window):
    """Return each pair of words with its sum of 1 / distance."""
    cells = defaultdict(float)
    for words in segments:
        for position, word in enumerate(words):
            following = words[position + 1 : position + 1 + window]
            for distance, context in enumerate(following, 1):
                cells[word, context] += 1 / distance
                cells[context, word] += 1 / distance
    return dict(cells)


def kept_tokens(sampler, draws, round_number):
    """Return the tokens of a round that survive subsampling."""
    tokens = []
    segment = 0
    starts, stretches = draws.starts[round_number].tolist(), draws.ids[round_number].tolist()
    for start, ids in zip(starts, stretches, strict=True):
        segment += 1
        for position, word in enumerate(ids, start):
            if word < 0:
                segment += 1
            elif draw(draws.keep_key, position) % 2**32 <= sampler.keep_below[word]:
                tokens.append(Token(word, segment))
    return tokens


def negatives_of_strip(sampler, draws, round_number, strip):
    first = int(draws.first_negatives[round_number]) + strip * sampler.shared_negatives
    counters = range(first, first + sampler.shared_negatives)
    return [negative(sampler.aliases, draws.negative_key, counter) for counter in counters]


def examples(sampler, draws, round_number, is_cbow, position_weights):
    """Yield every prediction of a round."""
    tokens = kept_tokens(sampler, draws, round_number)
    reach = int(draws.reaches[round_number])
    for centre, (word, segment) in enumerate(tokens):
        negatives = negatives_of_strip(sampler, draws, round_number, centre // TOKENS_IN_STRIP)
        window = range(max(centre - reach, 0), min(centre + reach + 1, len(tokens)))
        offsets = [
            position - centre
            for position in window
            if position != centre and tokens[position].segment == segment
        ]
        neighbours = [tokens[centre + offset].word for offset in offsets]
        if not is_cbow:
            yield from (word2vec.Example([word], neighbour, negatives) for neighbour in neighbours)
        elif neighbours:
            # The position weights have no row for the offset 0.
            rows = [sampler.window + (offset - 1 if offset > 0 else offset) for offset in offsets]
            yield word2vec.Example(neighbours, word, negatives, position_weights[rows])


def word2vec_step(weights, accumulators, trainer, draws, rates):
    """Train a step's rounds in place. Return the summed loss and the number of predictions."""
    constants, sampler = trainer.job.constants, trainer.schedule.sampler
    position_weights = constants.position_weights(sampler.window, weights.shape[1])
    inputs, outputs = np.split(weights, 2)
    total_loss, predictions = 0.0, 0
    for round_number, rate in enumerate(rates):
        batch = list(
            examples(sampler, draws, round_number, constants.predicts_centre, position_weights)
        )
        loss, *gradients = word2vec.gradients(inputs, outputs, batch, trainer.job.options.negatives)
        word2vec.step(weights, accumulators, np.concatenate(gradients), rate, constants.clipping)
        total_loss += loss
        predictions += len(batch)
    return total_loss, predictions


class Glove:
    """A copy of a GloVe trainer's weights, in the order of the words, that trains in NumPy."""

    def __init__(self, trainer, counts):
        rows = trainer.row_of_word
        self.options = trainer.job.options
        self.clipping = trainer.job.constants.clipping(self.options)
        self.values = [side.values[rows].astype(np.float64) for side in trainer.sides]
        self.accumulators = [side.accumulators[rows].astype(np.float64) for side in trainer.sides]
        self.counts = counts.toarray()
        self.groups = trainer.layout.groups
        self.loss = 0.0

    def packets(self, group, stratum):
        """Yield each word of a block with its contexts, 16 at a time."""
        for word in range(group, len(self.counts), self.groups):
            contexts = np.flatnonzero(self.counts[word])
            in_block = contexts[contexts % self.groups == group ^ stratum].tolist()
            for start in range(0, len(in_block), CELLS_IN_PACKET):
                yield word, in_block[start : start + CELLS_IN_PACKET]

    def change(self, side, row, partners, rate):
        """Return how a row moves for its cells with these partners, and update its accumulator."""
        constant_column = self.options.dim + 1 - side
        loss, descent = glove.gradient(
            self.values[side][row],
            self.values[1 - side][partners],
            self.counts[row, partners],
            constant_column,
            self.options,
        )
        if side == WORD_SIDE:
            self.loss += loss
        change, self.accumulators[side][row] = glove.step(
            loss, descent, self.accumulators[side][row], rate, self.clipping
        )
        return change

    def cpu_step(self, strata):
        """Move each word together with its contexts, as the CPU does."""
        for stratum, rate in zip(strata.numbers, strata.rates, strict=True):
            for group in range(self.groups):
                packets = list(self.packets(group, stratum))
                stride = int(coprime_strides(strata.key, np.array([len(packets)]))[0])
                for turn in range(len(packets)):
                    word, contexts = packets[(strata.key + turn * stride) % len(packets)]
                    word_change = self.change(WORD_SIDE, word, contexts, rate)
                    for context in contexts:
                        context_change = self.change(CONTEXT_SIDE, context, [word], rate)
                        self.values[CONTEXT_SIDE][context] += context_change
                    self.values[WORD_SIDE][word] += word_change

    def gpu_step(self, strata):
        """Move one side while the other is fixed, as the GPU does."""
        for stratum, rate in zip(strata.numbers, strata.rates, strict=True):
            for side in (WORD_SIDE, CONTEXT_SIDE):
                for group in range(self.groups):
                    for row, partners in self.packets(group, stratum):
                        self.values[side][row] += self.change(side, row, partners, rate)
