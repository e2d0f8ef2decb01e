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
_BYTES_FOR_A_TOKEN, _ROWS_FOR_A_WORD = 120, 8  # From above: the counts; the weights and results.


class Backend:
    def __init__(
        self, choice: Choice, resources: ResourceOptions, output: Path | None = None
    ) -> None:
        self.choice, self.resources = choice, resources
        self.check()
        self.budget, self.pool = Budget(resources.memory, output), ThreadPool(resources.threads)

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
        counts_serve = self.choice.method.learns_from_counts and not needs_documents
        counts = open_counts(source) if counts_serve else None
        return counts or open_corpus(source, settings, self.resources, self.budget)

    def identity(self) -> dict[str, int]:
        """What about this backend shapes the result."""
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
        """In order. Each run gets a backend with its share of the threads."""
        at_once = min(self._runs_at_once(data), len(numbers))
        if at_once <= 1:
            yield from (run(self, number) for number in numbers)
            return
        free = SimpleQueue[Backend]()

        def run_on_free(number: int) -> T:
            backend = free.get()
            try:
                return run(backend, number)
            finally:
                free.put(backend)

        with ExitStack() as stack:
            for _ in range(at_once):
                own = copy.copy(self)
                own.pool = stack.enter_context(ThreadPool(self.pool.size // at_once))
                free.put(own)
            runners = stack.enter_context(ThreadPool(at_once))
            yield from runners.map(run_on_free, numbers, 2 * at_once)
