"""The training algorithms in plain Python, with gradients from autograd."""

import math
from collections import defaultdict

import numpy as np
import torch

from firth.methods.word2vec.weights import TUNINGS
from firth.torch import CBOW, GloVe, SkipGram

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


def examples(sampler, draws, round_, cbow):
    """A round's (given, target, negatives)."""
    tokens, reach = kept_tokens(sampler, draws, round_), int(draws.reaches[round_])
    for at, (word, segment) in enumerate(tokens):
        first = int(draws.first_negatives[round_]) + at // 16 * sampler.shared_negatives
        counters = range(first, first + sampler.shared_negatives)
        negatives = [negative(sampler.aliases, draws.negative_key, counter) for counter in counters]
        window = tokens[max(at - reach, 0) : at] + tokens[at + 1 : at + 1 + reach]
        near = [other for other, own in window if own == segment]
        if cbow and near:
            yield near + [-1] * (2 * reach - len(near)), word, negatives
        elif not cbow:
            yield from ((word, other, negatives) for other in near)


def word2vec_step(values, accumulators, sampler, draws, rates, settings):
    """Updates the arrays, and returns the summed loss and the number of predictions."""
    words, cbow = len(values) // 2, settings.method == "cbow"
    module = (CBOW if cbow else SkipGram)(words, settings.dim).double()
    module.inputs.weight.data = torch.from_numpy(values[:words])
    module.outputs.weight.data = torch.from_numpy(values[words:])
    weight, total, predictions = settings.negatives / sampler.shared_negatives, 0.0, 0
    for round_, rate in enumerate(rates):
        if batch := list(examples(sampler, draws, round_, cbow)):
            given, targets, negatives = map(torch.tensor, zip(*batch, strict=True))
            with_negatives, without = (
                module(given, targets, negatives),
                module(given, targets, negatives[:, :0]),
            )
            loss = len(batch) * (weight * with_negatives + (1 - weight) * without)
            gradient = torch.cat(torch.autograd.grad(loss, list(module.parameters()))).numpy()
            accumulators += (gradient**2).sum(axis=1)
            steps = rate * gradient / np.sqrt(accumulators)[:, None]
            longest = 24 * rate / math.sqrt(TUNINGS[settings.method].rate_accumulator)
            values -= steps * longest / np.maximum(np.linalg.norm(steps, axis=1), longest)[:, None]
            total, predictions = total + loss.item(), predictions + len(batch)
    return total, predictions


class Glove:
    """Rows are (vector, bias, 1) for words, and (vector, 1, bias) for contexts."""

    def __init__(self, trainer, counts):
        rows, self.settings = trainer.row_of_word, trainer.settings
        self.values = [side.values[rows].astype(np.float64) for side in trainer.sides]
        self.accumulators = [side.accumulators[rows].astype(np.float64) for side in trainer.sides]
        self.counts, self.groups, self.loss = counts.toarray(), trainer.layout.groups, 0.0

    def packets(self, group, stratum):
        for word in range(group, len(self.counts), self.groups):
            contexts = [
                at
                for at in np.flatnonzero(self.counts[word])
                if at % self.groups == group ^ stratum
            ]
            yield from ((word, contexts[at : at + 16]) for at in range(0, len(contexts), 16))

    def gradients(self, words, contexts):
        """Half the cells' weighted squared error, and its gradient for each side."""
        dim, settings = self.settings.dim, self.settings
        module = GloVe(len(self.counts), dim, settings.x_max, settings.alpha).double()
        own, others = self.values
        parts = own[:, :dim], others[:, :dim], own[:, dim : dim + 1], others[:, dim + 1 :]
        for parameter, part in zip(module.parameters(), parts, strict=True):
            parameter.data = torch.tensor(part)
        batch = map(torch.tensor, (words, contexts, self.counts[words, contexts]))
        loss = module(*batch) * len(words) / 2
        w, c, w_bias, c_bias = (
            part.numpy() for part in torch.autograd.grad(loss, list(module.parameters()))
        )
        return loss.item(), (np.hstack([w, w_bias, 0 * w_bias]), np.hstack([c, 0 * c_bias, c_bias]))

    def move(self, side, cells, gradient, rate):
        """No step removes more than a share of its row's weighted squared errors."""
        lengths, errors = (gradient**2).sum(axis=1), np.full(len(gradient), 1e-20)
        for cell in zip(*cells, strict=True):
            errors[cell[side]] += 2 * self.gradients([cell[0]], [cell[1]])[0]
        self.accumulators[side] += lengths
        share = 7.5 * rate / math.sqrt(20 * self.settings.dim)
        sizes = np.minimum(
            rate / np.sqrt(self.accumulators[side]), share * errors / (lengths + 1e-30)
        )
        return self.values[side] - sizes[:, None] * gradient

    def cpu_step(self, strata, strides):
        for stratum, rate in zip(strata.numbers, strata.rates, strict=True):
            for group in range(self.groups):
                packets = list(self.packets(group, stratum))
                stride = int(strides(strata.key, np.array([len(packets)]))[0])
                for at in range(len(packets)):
                    word, contexts = packets[(strata.key + at * stride) % len(packets)]
                    cells = [word] * len(contexts), contexts
                    loss, gradients = self.gradients(*cells)
                    self.loss += loss
                    self.values = [self.move(side, cells, gradients[side], rate) for side in (0, 1)]

    def gpu_step(self, strata):
        for stratum, rate in zip(strata.numbers, strata.rates, strict=True):
            for side in (0, 1):
                for group in range(self.groups):
                    for row, partners in self.packets(group, stratum):
                        cells = [[row] * len(partners), partners][:: 1 - 2 * side]
                        loss, gradients = self.gradients(*cells)
                        self.loss += loss * (side == 0)
                        self.values[side] = self.move(side, cells, gradients[side], rate)
