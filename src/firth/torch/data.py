"""Training examples for the modules, from an encoded corpus or from co-occurrence counts.

The examples are numbered, and made on demand from their numbers. So shuffling them takes only a
permutation, and a whole batch is made by a few operations on tensors.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from firth._runtime.arrays import Ids
from firth.cooccurrence.counts import Counts
from firth.corpus.corpus import Corpus
from firth.corpus.sentinels import BREAK
from firth.corpus.vocabulary import Vocabulary

Batch = tuple[Tensor, ...]
Device = torch.device | str

_PADDING = -1  # The id of a place in a window that holds no word.


class Examples(torch.utils.data.Dataset[Batch], ABC):
    """A numbered set of examples. Use `batches`, or hand it to a `DataLoader` as a dataset."""

    @abstractmethod
    def __len__(self) -> int:
        """Return the number of examples."""

    @abstractmethod
    def __getitem__(self, numbers: Any) -> Batch:
        """Return one example by its number, or a batch by a tensor of numbers."""

    def order(self, seed: int | None) -> Tensor:
        """Return the numbers of all examples, shuffled. Without a seed, PyTorch's state is used."""
        generator = None if seed is None else torch.Generator().manual_seed(seed)
        dtype = torch.int32 if len(self) < 2**31 else torch.int64
        return torch.randperm(len(self), generator=generator, dtype=dtype)

    def batches(
        self, size: int, seed: int | None = None, device: Device = "cpu"
    ) -> Iterator[Batch]:
        """Go through one epoch: every example once, in shuffled batches.

        Args:
            size: The number of examples in a batch. The last batch may have fewer.
            seed: It fixes the order. Without it, the order follows `torch.manual_seed`.
            device: Where to put the batches.

        Returns:
            An iterator of tuples of tensors, each ready to be the arguments of the module.

        Example:
            >>> from firth.torch import Pairs
            >>> corpus = firth.encode(["to be or not to be"], min_count=1)
            >>> [len(centres) for centres, contexts in Pairs(corpus, window=1).batches(4)]
            [4, 4, 2]
        """
        order = self.order(seed)
        for start in range(0, len(self), size):
            batch = self[order[start : start + size]]
            yield tuple(tensor.to(device) for tensor in batch)


class Cells(Examples):
    """Examples for `GloVe`: a (word, context, count) for each nonzero co-occurrence count.

    Args:
        counts: The result of `firth.count`. Its whole matrix is read into memory.

    Example:
        >>> from firth.torch import Cells
        >>> counts = firth.count(["very very good"], window=1, min_count=1)
        >>> for word, context, count in Cells(counts):
        ...     print(counts.words[word], counts.words[context], float(count))
        very very 2.0
        very good 1.0
        good very 1.0
    """

    def __init__(self, counts: Counts) -> None:
        matrix = counts.matrix  # In compressed sparse rows.
        self._row_ends = torch.from_numpy(matrix.indptr[1:].astype(np.int64))
        self._contexts = torch.from_numpy(matrix.indices)
        self._counts = torch.from_numpy(matrix.data.astype(np.float32))

    def __len__(self) -> int:
        return len(self._counts)

    def __getitem__(self, numbers: Any) -> Batch:
        numbers = torch.as_tensor(numbers).long()
        words = torch.searchsorted(self._row_ends, numbers, right=True)
        return words, self._contexts[numbers].long(), self._counts[numbers]


class _WindowExamples(Examples):
    """The corpus's ids, and the number of context words before and after each position."""

    def __init__(self, corpus: Corpus, window: int) -> None:
        ids = corpus.read()
        self._ids = torch.from_numpy(ids)
        self._before = torch.from_numpy(_count_contexts_before(ids, window))
        self._after = torch.from_numpy(_count_contexts_before(ids[::-1], window)[::-1].copy())


def _count_contexts_before(ids: Ids, window: int) -> NDArray[np.int16]:
    """Return how many words precede each position, within the window and within its segment."""
    positions = np.arange(len(ids))
    last_break = np.maximum.accumulate(np.where(ids == BREAK, positions, 0))
    counts: NDArray[np.int16] = np.clip(positions - last_break - 1, 0, window).astype(np.int16)
    return counts


class Pairs(_WindowExamples):
    """Examples for `SkipGram`: a (centre, context) for each word and each other in its window.

    Args:
        corpus: The result of `firth.encode`. All its ids are read into memory.
        window: How many words count on each side. A window stops at the end of a segment.

    Example:
        >>> from firth.torch import Pairs
        >>> corpus = firth.encode(["we the people"], min_count=1)
        >>> for centre, context in Pairs(corpus, window=1):
        ...     print(corpus.words[centre], corpus.words[context])
        we the
        the we
        the people
        people the
    """

    def __init__(self, corpus: Corpus, window: int) -> None:
        super().__init__(corpus, window)
        # The pairs are numbered by the position of their centre, and then from left to right.
        self._pair_ends = (self._before + self._after).cumsum(0)

    def __len__(self) -> int:
        return int(self._pair_ends[-1])

    def __getitem__(self, numbers: Any) -> Batch:
        numbers = torch.as_tensor(numbers).long()
        centres = torch.searchsorted(self._pair_ends, numbers, right=True)
        first_pair_after = self._pair_ends[centres] - self._after[centres]
        offsets = numbers - first_pair_after
        offsets = torch.where(offsets >= 0, offsets + 1, offsets)  # Step over the centre itself.
        return self._ids[centres].long(), self._ids[centres + offsets].long()


class Windows(_WindowExamples):
    """Examples for `CBOW`: a (contexts, centre) for each word that has any context.

    Args:
        corpus: The result of `firth.encode`. All its ids are read into memory.
        window: How many words count on each side. The contexts are always twice that many ids,
            with -1 where the window passes the end of a segment.

    Example:
        >>> from firth.torch import Windows
        >>> corpus = firth.encode(["a b c"], min_count=1)
        >>> [(contexts.tolist(), int(centre)) for contexts, centre in Windows(corpus, window=1)]
        [([-1, 1], 0), ([0, 2], 1), ([1, -1], 2)]
    """

    def __init__(self, corpus: Corpus, window: int) -> None:
        super().__init__(corpus, window)
        self._centres = (self._before + self._after).nonzero()[:, 0]
        self._offsets = torch.tensor([*range(-window, 0), *range(1, window + 1)])

    def __len__(self) -> int:
        return len(self._centres)

    def __getitem__(self, numbers: Any) -> Batch:
        centres = self._centres[numbers][..., None]
        offsets = self._offsets
        is_inside = (-offsets <= self._before[centres]) & (offsets <= self._after[centres])
        # An offset outside the segment may be outside the corpus too, so it is not followed.
        contexts = self._ids[centres + offsets.where(is_inside, 0)].long()
        return contexts.where(is_inside, _PADDING), self._ids[centres[..., 0]].long()


class Negatives:
    """The noise distribution of negative sampling: each word's count, raised to a power.

    Args:
        corpus: The result of `firth.encode` or `firth.count`.
        exponent: The power. 1 draws words by their frequency, and 0 draws them all equally often.
        device: Where to draw them.

    Example:
        >>> from firth.torch import Negatives
        >>> corpus = firth.encode(["to be or not to be"], min_count=1)
        >>> Negatives(corpus).draw(64, 5).shape
        torch.Size([64, 5])
    """

    def __init__(self, corpus: Vocabulary, exponent: float = 0.75, device: Device = "cpu") -> None:
        self._cumulative_weights = torch.from_numpy(corpus.counts**exponent).cumsum(0).to(device)

    def draw(self, *shape: int) -> Tensor:
        """Draw words at random, with replacement. The draws follow `torch.manual_seed`.

        Args:
            shape: Usually the size of the batch, and the number of negatives for each example.

        Returns:
            A tensor of word ids in that shape.
        """
        cumulative = self._cumulative_weights
        fractions = torch.rand(shape, dtype=torch.float64, device=cumulative.device)
        return torch.searchsorted(cumulative, fractions * cumulative[-1])
