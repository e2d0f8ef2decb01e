"""Where a run's stages and steps take place: on this machine, unless a cluster stands in."""

from typing import Self

from firth._runtime.extras import require_extra
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.config.settings import COUNTERS, Training
from firth.cooccurrence.cells import count_cells
from firth.cooccurrence.counts import Counts, count_corpus, open_counts
from firth.corpus.corpus import Corpus
from firth.corpus.stages import COUNTS, kind_of_stage, open_corpus
from firth.corpus.vocabulary import Vocabulary
from firth.methods.glove.cpu import GloveTrainer
from firth.methods.initial import InitialVectors
from firth.methods.trainer import Trainer
from firth.methods.word2vec.cpu import Word2VecTrainer
from firth.text.documents import Source


class Backend:
    def __init__(self, settings: Training, budget: Budget) -> None:
        if settings.recipe:
            require_extra("torch", "--recipe", "torch")
        if settings.device == "cuda":
            require_extra("gpu", "--device cuda", "torch", *(() if settings.recipe else ["triton"]))
            from firth.methods.gpu import find_gpu

            find_gpu(needs_triton=not settings.recipe)
        self.budget, self.pool = budget, ThreadPool(settings.threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.__exit__()

    def prepare(self, source: Source, settings: Training) -> tuple[Vocabulary, Training]:
        if kind_of_stage(source) == COUNTS:
            if "method" not in settings.asked:
                settings = settings.replace(method="glove")
            if settings.method in COUNTERS and not settings.resamples:
                return open_counts(source, settings)
        return open_corpus(source, settings, self.budget)

    def identity(self, settings: Training) -> dict[str, int]:
        """What about this backend shapes the result."""
        return {}

    def trainer(
        self, data: Vocabulary, settings: Training, initial: InitialVectors | None
    ) -> Trainer:
        assert isinstance(data, Corpus | Counts)
        pool, budget = self.pool, self.budget
        if isinstance(data, Corpus) and settings.method not in COUNTERS:
            return self._window_trainer(data, settings, initial)
        if settings.method == "glove" and not settings.recipe:
            cells = (
                data.cells
                if isinstance(data, Counts)
                else count_cells(data, settings.window, pool, budget)
            )
            if settings.device == "cpu":
                return GloveTrainer(cells, data.tokens, settings, initial, pool, budget)
            from firth.methods.glove.cuda import GpuGloveTrainer

            return GpuGloveTrainer(cells, data.tokens, settings, initial, pool, budget)
        counts = data if isinstance(data, Counts) else count_corpus(data, settings, pool, budget)
        if settings.recipe:
            from firth.torch.recipes import GloveRecipe

            return GloveRecipe(counts, settings, budget)
        from firth.methods.svd.cpu import SvdTrainer

        return SvdTrainer(counts, settings, pool, budget)

    def _window_trainer(
        self, corpus: Corpus, settings: Training, initial: InitialVectors | None
    ) -> Trainer:
        if settings.recipe:
            from firth.torch.recipes import SoftmaxRecipe

            return SoftmaxRecipe(corpus, settings, self.budget)
        if settings.device == "cpu":
            return Word2VecTrainer(corpus, settings, initial, self.pool)
        from firth.methods.word2vec.cuda import GpuWord2VecTrainer

        return GpuWord2VecTrainer(corpus, settings, initial)
