"""The order in which trainers meet their data, in plain Python, round each method's reference."""

from collections import defaultdict

import numpy as np

from firth.methods.glove import reference as glove
from firth.methods.word2vec import reference as word2vec

GOLDEN, MASK = 0x9E3779B97F4A7C15, 2**64 - 1


def draw(key, counter):
    bits = key + counter * GOLDEN & MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
    return bits ^ bits >> 31


def negative(aliases, key, counter):
    column, height = divmod((key + counter * GOLDEN & MASK) * len(aliases) >> 32, 2**32)
    return column if height < aliases[column, 0] else int(aliases[column, 1])


def cooccurrences(segments, window):
    cells = defaultdict(float)
    for words in segments:
        for at, word in enumerate(words):
            for distance, other in enumerate(words[at + 1 : at + 1 + window], 1):
                cells[word, other] += 1 / distance
                cells[other, word] += 1 / distance
    return dict(cells)


def kept_tokens(sampler, draws, round_):
    tokens, segment = [], 0
    for start, ids in zip(draws.starts[round_].tolist(), draws.ids[round_].tolist(), strict=True):
        segment += 1
        for position, word in enumerate(ids, start):
            if word < 0:
                segment += 1
            elif draw(draws.keep_key, position) % 2**32 <= sampler.keep_below[word]:
                tokens.append((word, segment))
    return tokens


def examples(sampler, draws, round_, cbow, positions=None):
    """A round's (given, target, negatives)."""
    tokens, reach = kept_tokens(sampler, draws, round_), int(draws.reaches[round_])
    for at, (word, segment) in enumerate(tokens):
        first = int(draws.first_negatives[round_]) + at // 64 * sampler.shared_negatives
        counters = range(first, first + sampler.shared_negatives)
        negatives = [negative(sampler.aliases, draws.negative_key, counter) for counter in counters]
        window = tokens[max(at - reach, 0) : at] + tokens[at + 1 : at + 1 + reach]
        near = [other for other, own in window if own == segment]
        if cbow and near:
            places = [*range(max(at - reach, 0), at), *range(at + 1, at + 1 + reach)]
            offsets = [
                place - at for place, own in zip(places, window, strict=False) if own[1] == segment
            ]
            rows = [sampler.window + offset - (offset > 0) for offset in offsets]
            yield word2vec.Example(
                near, word, negatives, 1 if positions is None else positions[rows]
            )
        elif not cbow:
            yield from (word2vec.Example([word], other, negatives) for other in near)


def word2vec_step(values, accumulators, trainer, draws, rates):
    """Updates the arrays, and returns the summed loss and the number of predictions."""
    options, constants, total, predictions = trainer.job.options, trainer.job.constants, 0.0, 0
    for round_, rate in enumerate(rates):
        sampler = trainer.schedule.sampler
        positions = constants.positions(sampler.window, values.shape[1])
        batch = list(examples(sampler, draws, round_, constants.predicts_centre, positions))
        loss, *gradients = word2vec.gradients(*np.split(values, 2), batch, options.negatives)
        word2vec.step(values, accumulators, np.concatenate(gradients), rate, constants.clipping)
        total, predictions = total + loss, predictions + len(batch)
    return total, predictions


class Glove:
    def __init__(self, trainer, counts):
        rows, self.options = trainer.row_of_word, trainer.job.options
        self.clipping = trainer.job.constants.clipping(self.options)
        self.values = [side.values[rows].astype(np.float64) for side in trainer.sides]
        self.accumulators = [side.accumulators[rows].astype(np.float64) for side in trainer.sides]
        self.counts, self.groups, self.loss = counts.toarray(), trainer.layout.groups, 0.0

    def packets(self, group, stratum):
        for word in range(group, len(self.counts), self.groups):
            found = np.flatnonzero(self.counts[word])
            contexts = found[found % self.groups == group ^ stratum].tolist()
            yield from ((word, contexts[at : at + 16]) for at in range(0, len(contexts), 16))

    def change(self, side, row, partners, rate):
        rows = self.values[side][row], self.values[1 - side][partners]
        constant = self.options.dim + 1 - side
        loss, descent = glove.gradient(*rows, self.counts[row, partners], constant, self.options)
        self.loss += loss * (side == 0)
        change, self.accumulators[side][row] = glove.step(
            loss, descent, self.accumulators[side][row], rate, self.clipping
        )
        return change

    def cpu_step(self, strata, strides):
        """A word and its contexts move at once."""
        for stratum, rate in zip(strata.numbers, strata.rates, strict=True):
            for group in range(self.groups):
                packets = list(self.packets(group, stratum))
                stride = int(strides(strata.key, np.array([len(packets)]))[0])
                for at in range(len(packets)):
                    word, contexts = packets[(strata.key + at * stride) % len(packets)]
                    change = self.change(0, word, contexts, rate)
                    for context in contexts:
                        self.values[1][context] += self.change(1, context, [word], rate)
                    self.values[0][word] += change

    def gpu_step(self, strata):
        """One side moves while the other is still."""
        for stratum, rate in zip(strata.numbers, strata.rates, strict=True):
            for side in (0, 1):
                for group in range(self.groups):
                    for row, partners in self.packets(group, stratum):
                        self.values[side][row] += self.change(side, row, partners, rate)
