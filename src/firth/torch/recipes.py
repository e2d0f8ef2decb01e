"""The two classic recipes, as trainers. A step is one batch."""

import functools
import math
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from firth._io.folders import Arrays
from firth._runtime.blas import THREAD_LIMIT_LOCK
from firth._runtime.memory import Budget
from firth._simd.counter_rng import key_for
from firth.config.settings import Training
from firth.cooccurrence.counts import Counts
from firth.corpus.corpus import Corpus
from firth.methods.gpu import fitting
from firth.methods.trainer import LossSum, Pending, Trainer, Vectors
from firth.torch.data import Cells, Examples, Pairs, Windows
from firth.torch.modules import CBOW, GloVe, SkipGram
from firth.torch.optim import RowAdagrad

_BYTES_FOR_A_CELL, _BYTES_FOR_A_TOKEN = 20, 40


@contextmanager
def _repeatable() -> Iterator[None]:
    """PyTorch's sums depend on the number of threads, and on a GPU on the order of atomics."""
    threads, was_on = torch.get_num_threads(), torch.get_deterministic_debug_mode()
    torch.set_num_threads(1)
    torch.set_deterministic_debug_mode("error" if torch.cuda.is_initialized() else was_on)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.set_deterministic_debug_mode(was_on)


class _Recipe(Trainer):
    batch_size: int

    def __init__(self, examples: Examples, words: int, settings: Training) -> None:
        self._examples, self._settings = examples, settings
        self.work_per_epoch = len(examples)
        self.steps_per_epoch = math.ceil(len(examples) / self.batch_size)
        self.epochs = settings.epochs or math.ceil((settings.steps or 1) / self.steps_per_epoch)
        with torch.random.fork_rng(devices=[]), fitting("the weights"):
            torch.default_generator.manual_seed(key_for(settings.seed, "weights"))
            self.module = self._module(words).to(settings.device)
            self._optimizer = self._make_optimizer()
        self._order = functools.lru_cache(1)(examples.order)

    @abstractmethod
    def _module(self, words: int) -> GloVe | SkipGram | CBOW: ...

    @abstractmethod
    def _make_optimizer(self) -> torch.optim.Optimizer: ...

    def batch(self, epoch: int, step: int) -> list[torch.Tensor]:
        order = self._order(key_for(self._settings.seed, "order", epoch))
        numbers = order[step * self.batch_size : (step + 1) * self.batch_size]
        return [part.to(self._settings.device) for part in self._examples[numbers]]

    def step(self, epoch: int, step: int) -> Pending:
        with THREAD_LIMIT_LOCK, _repeatable():
            batch = self.batch(epoch, step)
            self._optimizer.zero_grad()
            loss = self.module(*batch)
            loss.backward()
            self._optimizer.step()
        return lambda: LossSum(loss.item() * len(batch[0]), len(batch[0]))

    def _tensors(self) -> dict[str, torch.Tensor]:
        tensors = {}
        for name, weights in self.module.named_parameters():
            own = {"weights": weights, **self._optimizer.state[weights]}
            tensors.update({f"{name}.{part}": tensor.detach() for part, tensor in own.items()})
        return tensors

    def state(self) -> Arrays:
        return {name: tensor.cpu().numpy() for name, tensor in self._tensors().items()}

    def restore(self, saved: Arrays) -> None:
        for name, tensor in self._tensors().items():
            tensor.copy_(torch.tensor(saved[name]).reshape(tensor.shape))

    def vectors(self) -> Vectors:
        return Vectors(self.module.vectors().detach().cpu().numpy().copy())


class GloveRecipe(_Recipe):
    batch_size, unit, saves_each_epoch = 2048, "cells", True

    def __init__(self, counts: Counts, settings: Training, budget: Budget) -> None:
        budget.require(
            counts.size * _BYTES_FOR_A_CELL, "this recipe's counts", "lower --max-tokens"
        )
        super().__init__(Cells(counts), len(counts.words), settings)
        self.untrained_loss = settings.dim / 9 + math.log(counts.matrix.max() + 2) ** 2

    def _module(self, words: int) -> GloVe:
        settings = self._settings
        return GloVe(words, settings.dim, settings.x_max, settings.alpha, sparse=True)

    def _make_optimizer(self) -> torch.optim.Optimizer:
        return RowAdagrad(self.module.parameters(), lr=self._settings.learning_rate)


class SoftmaxRecipe(_Recipe):
    batch_size, unit = 64, "examples"

    def __init__(self, corpus: Corpus, settings: Training, budget: Budget) -> None:
        window = int(settings.window)
        size = corpus.size * (_BYTES_FOR_A_TOKEN + 8 * window)
        budget.require(size, "this recipe's pairs", "lower --max-tokens")
        examples = Windows if settings.method == "cbow" else Pairs
        super().__init__(examples(corpus, window), len(corpus.words), settings)
        self.untrained_loss = math.log(len(corpus.words) + 1)

    def _module(self, words: int) -> SkipGram | CBOW:
        return (CBOW if self._settings.method == "cbow" else SkipGram)(words, self._settings.dim)

    def _make_optimizer(self) -> torch.optim.Optimizer:
        adam = torch.optim.Adam(self.module.parameters(), self._settings.learning_rate, fused=True)
        # Adam would make these at its first step, which is too late for a checkpoint to fill them.
        for weights in self.module.parameters():
            means = {name: torch.zeros_like(weights) for name in ("exp_avg", "exp_avg_sq")}
            adam.state[weights] = {"step": weights.new_zeros(()), **means}
        return adam
