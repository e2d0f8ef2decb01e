"""Where a run's stages and steps take place: on this machine, unless another backend stands in."""

import copy
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from firth._kernels.rows import row_bytes
from firth._runtime.extras import require_extra
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.counts import open_counts
from firth.corpus.options import CorpusSettings
from firth.corpus.stages import open_corpus
from firth.corpus.vocabulary import SourceOrStage, Vocabulary
from firth.methods.choice import CPU, Choice, Setup
from firth.methods.initial import InitialVectors
from firth.methods.job import Job
from firth.methods.trainer import Trainer

T = TypeVar("T")

# A larger corpus keeps all threads busy by itself, and its runs are worth checkpoints.
_MOST_TOKENS_SIDE_BY_SIDE = 10_000_000
# Upper bounds on what one run holds: its co-occurrence counts, and its weights and results.
_BYTES_FOR_A_TOKEN = 120
_ROWS_FOR_A_WORD = 8


class Backend:
    """It reads corpora and makes trainers here. A cluster and PyTorch's recipes subclass it."""

    def __init__(
        self, choice: Choice, resources: ResourceOptions, output: Path | None = None
    ) -> None:
        self.choice = choice
        self.resources = resources
        self.check()
        self.budget = Budget(resources.memory, output)
        self.pool = ThreadPool(resources.threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.__exit__()

    def check(self) -> None:
        """Refuse what cannot run here, before any work."""
        if self.choice.device != CPU:
            require_extra("gpu", "--device cuda")
            from firth.methods.gpu import find_gpu

            find_gpu()

    def prepare(
        self, source: SourceOrStage, settings: CorpusSettings, needs_documents: bool
    ) -> Vocabulary:
        """Encode the source; or open it, if it is a corpus or counts that the method can use."""
        can_use_counts = self.choice.method.learns_from_counts and not needs_documents
        counts = open_counts(source) if can_use_counts else None
        return counts or open_corpus(
            source, settings, self.resources, self.budget, keeps_fields=needs_documents
        )

    def identity(self) -> dict[str, int]:
        """The settings of this backend that shape the result, for the model to record."""
        return {}

    def job(self, data: Vocabulary, setup: Setup, initial: InitialVectors | None) -> Job[Any, Any]:
        return Job(data, setup.options, setup.constants, initial, self.pool, self.budget)

    def trainer(self, job: Job[Any, Any]) -> Trainer:
        return self.choice.method.trainers[self.choice.device](job)

    def _runs_at_once(self, data: Vocabulary) -> int:
        """How many models of such a corpus are best trained side by side."""
        if (
            self.choice.device != CPU
            or self.choice.recipe
            or data.tokens > _MOST_TOKENS_SIDE_BY_SIDE
        ):
            return 1
        options = self.choice.for_corpus(data.counts).options
        rows = len(data.words) * _ROWS_FOR_A_WORD * self.choice.method.rows_for_a_word(options)
        size = data.tokens * _BYTES_FOR_A_TOKEN + rows * row_bytes(options.dim)
        return max(1, min(self.pool.size, self.budget.free() // size))

    def side_by_side(
        self, run: Callable[["Backend", int], T], numbers: Sequence[int], data: Vocabulary
    ) -> Generator[T, None, None]:
        """Yield `run(backend, number)` for each number, in order.

        Where several run at once, each gets a copy of this backend with a share of its threads.
        """
        at_once = min(self._runs_at_once(data), len(numbers))
        if at_once <= 1:
            yield from (run(self, number) for number in numbers)
            return
        idle = SimpleQueue[Backend]()

        def run_on_idle_backend(number: int) -> T:
            backend = idle.get()
            try:
                return run(backend, number)
            finally:
                idle.put(backend)

        with ExitStack() as stack:
            for _ in range(at_once):
                share = copy.copy(self)
                share.pool = stack.enter_context(ThreadPool(self.pool.size // at_once))
                idle.put(share)
            runners = stack.enter_context(ThreadPool(at_once))
            yield from runners.map(run_on_idle_backend, numbers, 2 * at_once)
