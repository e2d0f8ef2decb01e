"""The two classic recipes, as trainers. A step is one batch."""

import functools
import math
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from firth._io.folders import Arrays
from firth._kernels.counter_rng import key_for
from firth._runtime.blas import THREAD_LIMIT_LOCK
from firth._runtime.options import ResourceOptions
from firth.methods.choice import CPU, Choice
from firth.methods.glove.spec import PYTORCH_RECIPE
from firth.methods.gpu import find_gpu, fitting
from firth.methods.job import Job
from firth.methods.trainer import LossSum, Pending, Trainer, Vectors
from firth.methods.word2vec.spec import SOFTMAX_RECIPE
from firth.torch.data import Cells, Examples, Pairs, Windows
from firth.torch.modules import CBOW, GloVe, SkipGram
from firth.torch.optim import RowAdagrad
from firth.training.backend import Backend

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


class RecipeBackend(Backend):
    def __init__(
        self, choice: Choice, resources: ResourceOptions, output: Path | None, steps: int | None
    ) -> None:
        super().__init__(choice, resources, output)
        self._steps = steps

    def check(self) -> None:
        if self.choice.device != CPU:
            find_gpu(needs_triton=False)

    def trainer(self, job: Job[Any, Any]) -> Trainer:
        recipe = self.choice.recipe
        assert recipe
        kind = {PYTORCH_RECIPE: GloveRecipe, SOFTMAX_RECIPE: SoftmaxRecipe}[recipe]
        return kind(job, recipe.batch_size, self.choice.device, self._steps)


class _Recipe(Trainer):
    def __init__(self, job: Job[Any, Any], batch_size: int, device: str, steps: int | None) -> None:
        self._job, self._options, self.batch_size, self._device = (
            job,
            job.options,
            batch_size,
            device,
        )
        self._examples = examples = self._make_examples()
        self.work_per_epoch = len(examples)
        self.steps_per_epoch = math.ceil(len(examples) / self.batch_size)
        self.epochs = job.options.epochs or math.ceil((steps or 1) / self.steps_per_epoch)
        with torch.random.fork_rng(devices=[]), fitting("the weights"):
            torch.default_generator.manual_seed(key_for(job.options.seed, "weights"))
            self.module = self._module(len(job.data.words)).to(device)
            self._optimizer = self._make_optimizer()
        self._order = functools.lru_cache(1)(examples.order)

    @abstractmethod
    def _make_examples(self) -> Examples: ...

    @abstractmethod
    def _module(self, words: int) -> GloVe | SkipGram | CBOW: ...

    @abstractmethod
    def _make_optimizer(self) -> torch.optim.Optimizer: ...

    def batch(self, epoch: int, step: int) -> list[torch.Tensor]:
        order = self._order(key_for(self._options.seed, "order", epoch))
        numbers = order[step * self.batch_size : (step + 1) * self.batch_size]
        return [part.to(self._device) for part in self._examples[numbers]]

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

    def arrays(self) -> Arrays:
        return {name: tensor.cpu().numpy() for name, tensor in self._tensors().items()}

    def restore(self, saved: Arrays) -> None:
        for name, tensor in self._tensors().items():
            tensor.copy_(torch.tensor(saved[name]).reshape(tensor.shape))

    def result(self) -> Vectors:
        return Vectors(self.module.vectors().detach().cpu().numpy().copy())


class GloveRecipe(_Recipe):
    unit, saves_each_epoch = "cells", True

    def _make_examples(self) -> Examples:
        counts, budget = self._job.counts(), self._job.budget
        budget.require(
            counts.size * _BYTES_FOR_A_CELL, "this recipe's counts", "lower --max-tokens"
        )
        self.untrained_loss = self._options.dim / 9 + math.log(counts.matrix.max() + 2) ** 2
        return Cells(counts)

    def _module(self, words: int) -> GloVe:
        options = self._options
        return GloVe(words, options.dim, options.x_max, options.alpha, sparse=True)

    def _make_optimizer(self) -> torch.optim.Optimizer:
        return RowAdagrad(self.module.parameters(), lr=self._options.learning_rate)


class SoftmaxRecipe(_Recipe):
    unit = "examples"

    def _make_examples(self) -> Examples:
        corpus, window = self._job.corpus, int(self._options.window)
        size = corpus.size * (_BYTES_FOR_A_TOKEN + 8 * window)
        self._job.budget.require(size, "this recipe's pairs", "lower --max-tokens")
        self.untrained_loss = math.log(len(corpus.words) + 1)
        return (Windows if self._job.constants.predicts_centre else Pairs)(corpus, window)

    def _module(self, words: int) -> SkipGram | CBOW:
        return (CBOW if self._job.constants.predicts_centre else SkipGram)(words, self._options.dim)

    def _make_optimizer(self) -> torch.optim.Optimizer:
        adam = torch.optim.Adam(self.module.parameters(), self._options.learning_rate, fused=True)
        # Adam would make these at its first step, which is too late for a checkpoint to fill them.
        for weights in self.module.parameters():
            means = {name: torch.zeros_like(weights) for name in ("exp_avg", "exp_avg_sq")}
            adam.state[weights] = {"step": weights.new_zeros(()), **means}
        return adam
