"""GloVe, skip-gram and CBOW as `nn.Module`s. Calling one on a batch gives the batch's mean loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class GloVe(nn.Module):
    """GloVe: a weighted least-squares fit to the logarithms of co-occurrence counts.

    For a word and a context that meet X times, the loss is f(X) (w·c + b + b' - ln X)², where w and
    c are their vectors and b and b' their biases. `Cells` makes the batches.

    Args:
        words: The size of the vocabulary.
        dim: The length of a vector.
        x_max: The count from which a pair has the full weight of 1.
        alpha: The exponent of the weight below that: f(X) = (X / x_max) ** alpha.
        sparse: Whether the gradients are sparse tensors, which makes `RowAdagrad` fast.

    Example:
        >>> from firth.torch import Cells, GloVe
        >>> counts = firth.count(["to be or not to be"], min_count=1)
        >>> module = GloVe(len(counts.words), dim=8)
        >>> for words, contexts, values in Cells(counts).batches(4):
        ...     module(words, contexts, values).backward()
        >>> module.vectors().shape
        torch.Size([4, 8])
    """

    def __init__(
        self, words: int, dim: int, x_max: float = 100, alpha: float = 0.75, sparse: bool = False
    ) -> None:
        super().__init__()
        self.x_max = x_max
        self.alpha = alpha
        self.words = _uniform_embedding(words, dim, bound=1, sparse=sparse)
        self.contexts = _uniform_embedding(words, dim, bound=1, sparse=sparse)
        self.word_biases = _uniform_embedding(words, 1, bound=0, sparse=sparse)
        self.context_biases = _uniform_embedding(words, 1, bound=0, sparse=sparse)

    def weight(self, counts: Tensor) -> Tensor:
        """Return f(X) for each count. Rare pairs weigh less, and no pair weighs more than 1."""
        return ((counts / self.x_max) ** self.alpha).clamp(max=1)

    def predict(self, words: Tensor, contexts: Tensor) -> Tensor:
        """Return w·c + b + b' for each pair of ids, which is the estimate of ln X."""
        products: Tensor = (self.words(words) * self.contexts(contexts)).sum(-1)
        biases: Tensor = self.word_biases(words) + self.context_biases(contexts)
        return products + biases.squeeze(-1)

    def forward(self, words: Tensor, contexts: Tensor, counts: Tensor) -> Tensor:
        """Compute the loss of a batch.

        Args:
            words: The word's id in each example.
            contexts: The context's id in each.
            counts: How often the two meet, which must be above 0.

        Returns:
            The mean loss, as a scalar tensor.
        """
        errors = self.predict(words, contexts) - counts.log()
        return torch.mean(self.weight(counts) * errors**2)

    def vectors(self) -> Tensor:
        """Return the word vectors, w + c, with a row for each word."""
        return torch.add(self.words.weight, self.contexts.weight)


class _Word2Vec(nn.Module):
    """What skip-gram and CBOW share: a network of two linear layers without biases.

    The first layer is a look-up of rows, which equals a product with one-hot vectors.
    """

    def __init__(self, words: int, dim: int) -> None:
        super().__init__()
        # This is the range in which the weights of nn.Linear(words, dim) start.
        self.inputs = _uniform_embedding(words, dim, bound=words**-0.5)
        self.outputs = nn.Linear(dim, words, bias=False)

    def hidden(self, input_ids: Tensor) -> Tensor:
        """Return the hidden layer: one vector for each example."""
        raise NotImplementedError

    def logits(self, input_ids: Tensor) -> Tensor:
        """Return a row for each example, with a score for every word as its target."""
        scores: Tensor = self.outputs(self.hidden(input_ids))
        return scores

    def forward(
        self, input_ids: Tensor, targets: Tensor, negatives: Tensor | None = None
    ) -> Tensor:
        """Compute the loss of a batch.

        Args:
            input_ids: What each example predicts from. For skip-gram that is the centre word's id,
                and for CBOW a row of the context words' ids.
            targets: The id of the word that each example should predict.
            negatives: A row of noise words for each example, as `Negatives.draw` gives them. With
                them the loss is that of negative sampling, and without them the full softmax's.

        Returns:
            The mean loss, as a scalar tensor.
        """
        if negatives is None:
            return functional.cross_entropy(self.logits(input_ids), targets)
        candidates = torch.cat([targets[:, None], negatives], dim=1)
        output_vectors = functional.embedding(candidates, self.outputs.weight)
        scores = (output_vectors * self.hidden(input_ids)[:, None]).sum(-1)
        target_terms = functional.logsigmoid(scores[:, 0])
        negative_terms = functional.logsigmoid(-scores[:, 1:])
        return -torch.mean(target_terms + negative_terms.sum(-1))

    def vectors(self) -> Tensor:
        """Return the word vectors, which are the first layer's weights."""
        return self.inputs.weight


class SkipGram(_Word2Vec):
    """Skip-gram, which predicts a context word from the centre word. `Pairs` makes the batches.

    Args:
        words: The size of the vocabulary.
        dim: The length of a vector.

    Example:
        >>> from firth.torch import Negatives, Pairs, SkipGram
        >>> corpus = firth.encode(["to be or not to be"], min_count=1)
        >>> module = SkipGram(len(corpus.words), dim=8)
        >>> negatives = Negatives(corpus)
        >>> for centres, contexts in Pairs(corpus, window=2).batches(4):
        ...     module(centres, contexts, negatives.draw(len(centres), 5)).backward()
        >>> module.vectors().shape
        torch.Size([4, 8])
    """

    def hidden(self, input_ids: Tensor) -> Tensor:
        """Return each centre word's vector."""
        vectors: Tensor = self.inputs(input_ids)
        return vectors


class CBOW(_Word2Vec):
    """CBOW, which predicts the centre word from the mean of its context words' vectors.

    `Windows` makes the batches. An id of -1 pads a short context, and is left out of the mean.

    Args:
        words: The size of the vocabulary.
        dim: The length of a vector.

    Example:
        >>> from firth.torch import CBOW, Windows
        >>> corpus = firth.encode(["to be or not to be"], min_count=1)
        >>> module = CBOW(len(corpus.words), dim=8)
        >>> for contexts, centres in Windows(corpus, window=2).batches(4):
        ...     module(contexts, centres).backward()  # The full softmax.
        >>> module.vectors().shape
        torch.Size([4, 8])
    """

    def hidden(self, input_ids: Tensor) -> Tensor:
        """Return the mean of the context words' vectors, for each example."""
        mask = (input_ids >= 0)[..., None]
        vectors: Tensor = self.inputs(input_ids.clamp(min=0))
        return (vectors * mask).sum(1) / mask.sum(1).clamp(min=1)


def _uniform_embedding(words: int, dim: int, bound: float, sparse: bool = False) -> nn.Embedding:
    """Return a layer whose weights are drawn uniformly between -bound and bound."""
    weights = torch.empty(words, dim).uniform_(-bound, bound)
    return nn.Embedding(words, dim, sparse=sparse, _weight=weights)
