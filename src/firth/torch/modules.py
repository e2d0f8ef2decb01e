"""The three models. Calling one on a batch gives that batch's mean loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class GloVe(nn.Module):
    """Fits w·c + b + b' to the logarithm of how often a word and a context meet."""

    def __init__(
        self, words: int, dim: int, x_max: float = 100, alpha: float = 0.75, sparse: bool = False
    ) -> None:
        super().__init__()
        self.x_max, self.alpha = x_max, alpha
        self.words, self.contexts = (_layer(words, dim, 1, sparse) for _ in range(2))
        self.word_biases, self.context_biases = (_layer(words, 1, 0, sparse) for _ in range(2))

    def weight(self, counts: Tensor) -> Tensor:
        """Rare pairs count for less, and frequent ones for no more than 1."""
        return ((counts / self.x_max) ** self.alpha).clamp(max=1)

    def predict(self, words: Tensor, contexts: Tensor) -> Tensor:
        products: Tensor = (self.words(words) * self.contexts(contexts)).sum(-1)
        biases: Tensor = self.word_biases(words) + self.context_biases(contexts)
        return products + biases.squeeze(-1)

    def forward(self, words: Tensor, contexts: Tensor, counts: Tensor) -> Tensor:
        errors = self.predict(words, contexts) - counts.log()
        return torch.mean(self.weight(counts) * errors**2)

    def vectors(self) -> Tensor:
        return torch.add(self.words.weight, self.contexts.weight)


class _Word2Vec(nn.Module):
    """Two layers without bias. The first is a look-up, which equals its product with a one-hot."""

    def __init__(self, words: int, dim: int) -> None:
        super().__init__()
        self.inputs = _layer(words, dim, words**-0.5)  # As nn.Linear(words, dim) starts.
        self.outputs = nn.Linear(dim, words, bias=False)

    def hidden(self, given: Tensor) -> Tensor:
        raise NotImplementedError

    def logits(self, given: Tensor) -> Tensor:
        """A score for every word."""
        scores: Tensor = self.outputs(self.hidden(given))
        return scores

    def forward(self, given: Tensor, targets: Tensor, negatives: Tensor | None = None) -> Tensor:
        """With `negatives` for each target, negative sampling; or else the full softmax."""
        if negatives is None:
            return functional.cross_entropy(self.logits(given), targets)
        candidates = torch.cat([targets[:, None], negatives], dim=1)
        rows = functional.embedding(candidates, self.outputs.weight)
        scores = (rows * self.hidden(given)[:, None]).sum(-1)
        true, false = functional.logsigmoid(scores[:, 0]), functional.logsigmoid(-scores[:, 1:])
        return -torch.mean(true + false.sum(-1))

    def vectors(self) -> Tensor:
        return self.inputs.weight


class SkipGram(_Word2Vec):
    """Predicts a context word from the centre word."""

    def hidden(self, given: Tensor) -> Tensor:
        vectors: Tensor = self.inputs(given)
        return vectors


class CBOW(_Word2Vec):
    """Predicts the centre word from the mean of its context words. -1 pads a short context."""

    def hidden(self, given: Tensor) -> Tensor:
        present = (given >= 0)[..., None]
        sums: Tensor = (self.inputs(given.clamp(min=0)) * present).sum(1)
        return sums / present.sum(1).clamp(min=1)


def _layer(words: int, dim: int, bound: float, sparse: bool = False) -> nn.Embedding:
    weights = torch.empty(words, dim).uniform_(-bound, bound)
    return nn.Embedding(words, dim, sparse=sparse, _weight=weights)
