"""The backend of `--cluster`. It gives the training loop a corpus and a trainer that run on Ray."""

from pathlib import Path
from typing import Any

from firth._io.messages import note
from firth._runtime.options import ResourceOptions
from firth.cluster.actors import ActorPool
from firth.cluster.connection import Cluster
from firth.cluster.corpus import ShardedCorpus, encode_on_cluster
from firth.cluster.grid import GridTrainer, count_on_cluster
from firth.cluster.replicas import ReplicaTrainer
from firth.cooccurrence.layout import layout_for
from firth.corpus.options import WHOLE_SEGMENT, CorpusSettings
from firth.corpus.stages import stage_of
from firth.corpus.vocabulary import SourceOrStage, Vocabulary
from firth.errors import SettingsError
from firth.methods.choice import CPU, Choice
from firth.methods.job import Job
from firth.methods.trainer import Trainer
from firth.text.sources.files import STDIN
from firth.text.sources.paths import paths_in
from firth.training.backend import Backend
from firth.training.settings import ClusterOptions


class ClusterBackend(Backend):
    """Encodes, counts and trains on a Ray cluster, which it joins when it is given the corpus."""

    def __init__(
        self,
        choice: Choice,
        resources: ResourceOptions,
        output: Path | None,
        options: ClusterOptions,
    ) -> None:
        super().__init__(choice, resources, output)
        self._options = options
        self._cluster: Cluster | None = None

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self._cluster:
            self._cluster.close()

    def check(self) -> None:
        choice = self.choice
        if choice.method.distribution is None:
            raise _unsupported(f"--method {choice.method.name}")
        if choice.device != CPU:
            raise _unsupported(f"--device {choice.device}")
        if choice.values["window"] == WHOLE_SEGMENT:
            raise _unsupported(f"--window {WHOLE_SEGMENT}")
        if choice.values.get("subwords"):
            raise _unsupported("--subwords")

    def prepare(
        self, source: SourceOrStage, settings: CorpusSettings, needs_documents: bool
    ) -> Vocabulary:
        _check_corpus_settings(settings, needs_documents)
        paths = _paths_of(source)
        cluster = self._connect()
        margin = int(self.choice.values["window"]) + 1
        return encode_on_cluster(cluster, paths, settings, self._task_resources, margin)

    def _connect(self) -> Cluster:
        """Join the cluster, start the actors, and divide each node's memory."""
        quiet = self.resources.quiet
        cluster = self._cluster = Cluster(self._options, self.resources.threads)
        cluster.check_versions()
        self._actors = ActorPool(cluster, __name__)
        threads = cluster.threads
        note(f"cluster ready: {cluster.workers} workers x {threads} threads", quiet)
        actor_memory, task_memory = cluster.memory_shares(self.resources.memory)
        self._actor_resources = ResourceOptions(threads=threads, memory=actor_memory, quiet=quiet)
        self._task_resources = ResourceOptions(threads=threads, memory=task_memory, quiet=quiet)
        return cluster

    @property
    def _has_replicas(self) -> bool:
        return self.choice.method.distribution == "replicas"

    def identity(self) -> dict[str, int]:
        # The number of replicas changes word2vec's result. GloVe's is the same on any cluster.
        return {"workers": self._actors.size} if self._has_replicas else {}

    def trainer(self, job: Job[Any, Any]) -> Trainer:
        assert self._cluster
        assert isinstance(job.data, ShardedCorpus)
        if self._has_replicas:
            return ReplicaTrainer(job, job.data, self._actor_resources, self._actors)
        layout = layout_for(job.data, int(job.options.window), is_flat=False)
        counts = count_on_cluster(self._cluster, job.data, layout, self._task_resources)
        return GridTrainer(job, layout, counts, self._actor_resources, self._actors)


def _check_corpus_settings(settings: CorpusSettings, needs_documents: bool) -> None:
    """Refuse the options that need the whole corpus in one process."""
    options = {
        "--phrases": settings.tokenizing.phrases,
        "--max-tokens": settings.limits.max_tokens,
        "--group-by": settings.reading.group_by,
        "--baskets": settings.reading.baskets,
        "--resamples": needs_documents,
    }
    given = [flag for flag, value in options.items() if value]
    if given:
        raise _unsupported(given[0])


def _paths_of(source: SourceOrStage) -> list[str]:
    """Return the source's paths. Refuse a source that exists only in this process or as a stage."""
    paths = None if isinstance(source, Vocabulary) or stage_of(source) else paths_in(source)
    if not paths or STDIN in paths:
        raise SettingsError(
            "with --cluster, the corpus must be files of text that the workers can read."
        )
    return paths


def _unsupported(option: str) -> SettingsError:
    return SettingsError(f"{option} does not work with --cluster. Leave one of them out.")
