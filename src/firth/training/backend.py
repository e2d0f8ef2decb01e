"""Where a run's stages and steps take place: on this machine, unless another backend stands in."""

from pathlib import Path
from typing import Any, Self

from firth._runtime.extras import require_extra
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.config.groups import CorpusSettings, Resources
from firth.cooccurrence.counts import open_counts
from firth.corpus.stages import open_corpus
from firth.corpus.vocabulary import SourceOrStage, Vocabulary
from firth.methods.choice import CPU, Choice, Setup
from firth.methods.initial import InitialVectors
from firth.methods.job import Job
from firth.methods.trainer import Trainer


class Backend:
    def __init__(self, choice: Choice, resources: Resources, output: Path | None = None) -> None:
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
            require_extra("gpu", "--device cuda", "torch", "triton")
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
