"""Batches from firth's corpus and counts. Each class is also a dataset for a `DataLoader`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from firth.cooccurrence.counts import Counts
from firth.corpus.corpus import Corpus
from firth.corpus.sentinels import BREAK
from firth.corpus.vocabulary import Vocabulary

Batch = tuple[Tensor, ...]
Device = torch.device | str


class Examples(torch.utils.data.Dataset[Batch], ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, numbers: Any) -> Batch:
        """One example by its number, or a batch by a tensor of numbers."""

    def order(self, seed: int | None) -> Tensor:
        generator = None if seed is None else torch.Generator().manual_seed(seed)
        kind = torch.int32 if len(self) < 2**31 else torch.int64
        return torch.randperm(len(self), generator=generator, dtype=kind)

    def batches(
        self, size: int, seed: int | None = None, device: Device = "cpu"
    ) -> Iterator[Batch]:
        """Every example once, shuffled. The last batch may be short."""
        order = self.order(seed)
        for start in range(0, len(self), size):
            yield tuple(part.to(device) for part in self[order[start : start + size]])


class Cells(Examples):
    """(word, context, count) for `GloVe`."""

    def __init__(self, counts: Counts) -> None:
        matrix = counts.matrix
        self._ends = torch.from_numpy(matrix.indptr[1:].astype(np.int64))
        self._contexts = torch.from_numpy(matrix.indices)
        self._counts = torch.from_numpy(matrix.data.astype(np.float32))

    def __len__(self) -> int:
        return len(self._counts)

    def __getitem__(self, numbers: Any) -> Batch:
        numbers = torch.as_tensor(numbers).long()
        words = torch.searchsorted(self._ends, numbers, right=True)
        return words, self._contexts[numbers].long(), self._counts[numbers]


class _Neighbourhoods(Examples):
    def __init__(self, corpus: Corpus, window: int) -> None:
        ids = corpus.read()
        self._window, self._ids = window, torch.from_numpy(ids)
        # How many neighbours each position has on each side, within its segment.
        sides = [self._reaches(ids), self._reaches(ids[::-1])[::-1].copy()]
        self._before, self._after = map(torch.from_numpy, sides)

    def _reaches(self, ids: Any) -> Any:
        places = np.arange(len(ids))
        last_break = np.maximum.accumulate(places * (ids == BREAK))
        return np.clip(places - last_break - 1, 0, self._window).astype(np.int16)


class Pairs(_Neighbourhoods):
    """(centre, context) for `SkipGram`: all pairs within the window, on both sides."""

    def __init__(self, corpus: Corpus, window: int) -> None:
        super().__init__(corpus, window)
        self._ends = (self._before + self._after).cumsum(0)

    def __len__(self) -> int:
        return int(self._ends[-1])

    def __getitem__(self, numbers: Any) -> Batch:
        numbers = torch.as_tensor(numbers).long()
        centres = torch.searchsorted(self._ends, numbers, right=True)
        offsets = numbers - self._ends[centres] + self._after[centres]
        return self._ids[centres].long(), self._ids[centres + offsets + (offsets >= 0)].long()


class Windows(_Neighbourhoods):
    """(contexts, centre) for `CBOW`. -1 stands where the window passes a segment's end."""

    def __init__(self, corpus: Corpus, window: int) -> None:
        super().__init__(corpus, window)
        self._centres = (self._before + self._after).nonzero()[:, 0]
        self._offsets = torch.tensor([at for at in range(-window, window + 1) if at])

    def __len__(self) -> int:
        return len(self._centres)

    def __getitem__(self, numbers: Any) -> Batch:
        centres, offsets = self._centres[numbers][..., None], self._offsets
        is_inside = (-offsets <= self._before[centres]) & (offsets <= self._after[centres])
        contexts = self._ids[centres + offsets * is_inside].long()
        return contexts.where(is_inside, -1), self._ids[centres[..., 0]].long()


class Negatives:
    """Draws words by their count to a power."""

    def __init__(self, corpus: Vocabulary, exponent: float = 0.75, device: Device = "cpu") -> None:
        self._bounds = torch.from_numpy(corpus.counts**exponent).cumsum(0).to(device)

    def draw(self, *shape: int) -> Tensor:
        points = torch.rand(shape, dtype=torch.float64, device=self._bounds.device)
        return torch.searchsorted(self._bounds, points * self._bounds[-1])
