"""The backend of `--recipe`, which trains a PyTorch module as the classic tutorials do.

A recipe's settings are declared beside its method, in `spec.py`. Here each becomes a `Trainer`
whose step is one mini-batch, so the usual loop gives it progress, checkpoints and `--resume`.
"""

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

# Estimates of the memory that the examples take.
_BYTES_PER_CELL = 20
_BYTES_PER_TOKEN = 40
_BYTES_PER_PAIR = 4  # Its number, in the shuffled order.


class RecipeBackend(Backend):
    """Reads the corpus as usual, and trains with the chosen recipe's PyTorch module."""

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
        trainer_class = {PYTORCH_RECIPE: GloveRecipe, SOFTMAX_RECIPE: SoftmaxRecipe}[recipe]
        return trainer_class(job, recipe.batch_size, self.choice.device, self._steps)


class _RecipeTrainer(Trainer):
    """Mini-batch training of a module. A subclass picks the examples, module and optimiser."""

    def __init__(self, job: Job[Any, Any], batch_size: int, device: str, steps: int | None) -> None:
        self._job = job
        self._options = job.options
        self._device = device
        self.batch_size = batch_size

        self._examples = self._make_examples()
        self._shuffled_order = functools.lru_cache(1)(self._examples.order)  # One an epoch.
        self.work_per_epoch = len(self._examples)
        self.steps_per_epoch = math.ceil(len(self._examples) / batch_size)
        self.epochs = job.options.epochs or math.ceil((steps or 1) / self.steps_per_epoch)

        # The fork leaves the caller's random state as it was.
        with torch.random.fork_rng(devices=[]), fitting("the weights"):
            torch.default_generator.manual_seed(key_for(job.options.seed, "weights"))
            self.module = self._make_module(len(job.data.words)).to(device)
            self._optimizer = self._make_optimizer()

    @abstractmethod
    def _make_examples(self) -> Examples:
        """Return the examples if they fit in memory, and set `untrained_loss`."""

    @abstractmethod
    def _make_module(self, words: int) -> GloVe | SkipGram | CBOW:
        """Return an untrained module for this many words."""

    @abstractmethod
    def _make_optimizer(self) -> torch.optim.Optimizer:
        """Return an optimiser of `self.module`, with all its state already allocated."""

    def batch(self, epoch: int, step: int) -> list[torch.Tensor]:
        """Return a step's batch. It depends only on the seed, so a resumed run gets the same."""
        order = self._shuffled_order(key_for(self._options.seed, "order", epoch))
        numbers = order[step * self.batch_size : (step + 1) * self.batch_size]
        return [tensor.to(self._device) for tensor in self._examples[numbers]]

    def step(self, epoch: int, step: int) -> Pending:
        with THREAD_LIMIT_LOCK, _deterministic():
            batch = self.batch(epoch, step)
            self._optimizer.zero_grad()
            mean_loss = self.module(*batch)
            mean_loss.backward()
            self._optimizer.step()
        examples = len(batch[0])
        return lambda: LossSum(mean_loss.item() * examples, examples)

    def _state_tensors(self) -> dict[str, torch.Tensor]:
        """Return the weights and the optimiser's state, by their names in a checkpoint."""
        tensors = {}
        for parameter, weights in self.module.named_parameters():
            tensors[f"{parameter}.weights"] = weights.detach()
            for name, state in self._optimizer.state[weights].items():
                tensors[f"{parameter}.{name}"] = state.detach()
        return tensors

    def arrays(self) -> Arrays:
        return {name: tensor.cpu().numpy() for name, tensor in self._state_tensors().items()}

    def restore(self, saved: Arrays) -> None:
        for name, tensor in self._state_tensors().items():
            tensor.copy_(torch.tensor(saved[name]).reshape(tensor.shape))

    def result(self) -> Vectors:
        return Vectors(self.module.vectors().detach().cpu().numpy().copy())


class GloveRecipe(_RecipeTrainer):
    """`glove-pytorch`: GloVe on shuffled batches of cells, with AdaGrad."""

    unit = "cells"
    saves_each_epoch = True

    def _make_examples(self) -> Examples:
        counts = self._job.counts()
        needed_bytes = counts.size * _BYTES_PER_CELL
        self._job.budget.require(needed_bytes, "this recipe's counts", "lower --max-tokens")
        # The product of two vectors that are uniform in ±1 has the variance dim / 9.
        self.untrained_loss = self._options.dim / 9 + math.log(counts.matrix.max() + 2) ** 2
        return Cells(counts)

    def _make_module(self, words: int) -> GloVe:
        options = self._options
        return GloVe(words, options.dim, options.x_max, options.alpha, sparse=True)

    def _make_optimizer(self) -> torch.optim.Optimizer:
        return RowAdagrad(self.module.parameters(), lr=self._options.learning_rate)


class SoftmaxRecipe(_RecipeTrainer):
    """`skipgram-softmax`: skip-gram or CBOW with the full softmax, and Adam."""

    unit = "examples"

    @property
    def _is_cbow(self) -> bool:
        return bool(self._job.constants.predicts_centre)

    def _make_examples(self) -> Examples:
        corpus = self._job.corpus
        window = int(self._options.window)
        needed_bytes = corpus.size * (_BYTES_PER_TOKEN + 2 * window * _BYTES_PER_PAIR)
        self._job.budget.require(needed_bytes, "this recipe's pairs", "lower --max-tokens")
        self.untrained_loss = math.log(len(corpus.words) + 1)
        return Windows(corpus, window) if self._is_cbow else Pairs(corpus, window)

    def _make_module(self, words: int) -> SkipGram | CBOW:
        dim = self._options.dim
        return CBOW(words, dim) if self._is_cbow else SkipGram(words, dim)

    def _make_optimizer(self) -> torch.optim.Optimizer:
        adam = torch.optim.Adam(self.module.parameters(), self._options.learning_rate, fused=True)
        # Adam would make these at its first step, which is too late for a checkpoint to fill them.
        for weights in self.module.parameters():
            adam.state[weights] = {
                "step": weights.new_zeros(()),
                "exp_avg": torch.zeros_like(weights),
                "exp_avg_sq": torch.zeros_like(weights),
            }
        return adam


@contextmanager
def _deterministic() -> Iterator[None]:
    """Make PyTorch's results repeat exactly, within a `with` block.

    Its sums depend on the number of threads, and on a GPU on the order of atomic additions.
    """
    earlier_threads = torch.get_num_threads()
    earlier_mode = torch.get_deterministic_debug_mode()
    torch.set_num_threads(1)
    if torch.cuda.is_initialized():
        torch.set_deterministic_debug_mode("error")
    try:
        yield
    finally:
        torch.set_num_threads(earlier_threads)
        torch.set_deterministic_debug_mode(earlier_mode)
