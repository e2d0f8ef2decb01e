"""A cluster as the backend of a run."""

from typing import cast

from firth._io.messages import note
from firth._runtime.memory import Budget
from firth.cluster.actors import ActorPool
from firth.cluster.connection import Cluster
from firth.cluster.corpus import SpreadCorpus, encode_on
from firth.cluster.glove import ClusterGloveTrainer, count_on
from firth.cluster.word2vec import ClusterWord2VecTrainer
from firth.config.options import flag, options_of
from firth.config.settings import WHOLE_SEGMENT, Reading, Training
from firth.cooccurrence.layout import layout_for
from firth.corpus.stages import kind_of_stage
from firth.corpus.vocabulary import Vocabulary
from firth.errors import SettingsError
from firth.methods.initial import InitialVectors
from firth.methods.trainer import Trainer
from firth.text.documents import Source
from firth.text.files import STDIN
from firth.text.sources import paths_in
from firth.training.backend import Backend

_LOCAL_OPTIONS = ("subwords", "phrases", "resamples", "max_tokens")
_LOCAL_VALUES = {"method": "svd", "device": "cuda", "window": WHOLE_SEGMENT}


class ClusterBackend(Backend):
    def __init__(self, settings: Training, budget: Budget) -> None:
        refused = [flag(name) for name in _LOCAL_OPTIONS if getattr(settings, name)]
        refused += [
            f"{flag(name)} {value}"
            for name, value in _LOCAL_VALUES.items()
            if getattr(settings, name) == value
        ]
        if refused:
            raise SettingsError(
                f"{refused[0]} does not work with --cluster. Leave one of them out."
            )
        super().__init__(settings, budget)
        self._cluster: Cluster | None = None

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self._cluster:
            self._cluster.close()

    def prepare(self, source: Source, settings: Training) -> tuple[Vocabulary, Training]:
        paths = paths_in(source)
        if not paths or STDIN in paths or kind_of_stage(source):
            raise SettingsError(
                "with --cluster, the corpus must be files of text that the workers can read."
            )
        self._cluster = cluster = Cluster(settings)
        cluster.check_versions()
        self._actors = ActorPool(cluster)
        note(
            f"cluster ready: {cluster.workers} workers x {cluster.threads} threads", settings.quiet
        )
        self._actor_memory, self._task_memory = cluster.memory_shares(cast(int, settings.memory))
        given = self._for_workers(settings, self._task_memory).given
        reading = Reading.from_options({name: given.get(name) for name in options_of(Reading)})
        return encode_on(cluster, paths, reading, int(settings.window) + 1), settings

    def identity(self, settings: Training) -> dict[str, int]:
        assert self._cluster
        return {} if settings.method == "glove" else {"workers": self._cluster.workers}

    def trainer(
        self, data: Vocabulary, settings: Training, initial: InitialVectors | None
    ) -> Trainer:
        assert self._cluster
        assert isinstance(data, SpreadCorpus)
        own = self._for_workers(settings, self._actor_memory)
        if settings.method != "glove":
            return ClusterWord2VecTrainer(data, own, initial, self._actors)
        layout = layout_for(data, int(settings.window), is_flat=False)
        counts = count_on(self._cluster, data, layout, own.replace(memory=self._task_memory))
        return ClusterGloveTrainer(counts, layout, data.tokens, own, initial, self._actors)

    def _for_workers(self, settings: Training, memory: int) -> Training:
        """Without what exists only here."""
        assert self._cluster
        local = dict.fromkeys(("output", "resume", "callback", "init", "freeze"))
        return settings.replace(**local, threads=self._cluster.threads, memory=memory)
