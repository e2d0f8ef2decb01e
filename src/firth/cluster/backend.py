"""A cluster as the backend of a run."""

from pathlib import Path
from typing import Any

from firth._io.messages import note
from firth._runtime.options import ResourceOptions
from firth.cluster.actors import ActorPool
from firth.cluster.connection import Cluster
from firth.cluster.corpus import SpreadCorpus, encode_on
from firth.cluster.grid import GridTrainer, count_on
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
    def __init__(
        self,
        choice: Choice,
        resources: ResourceOptions,
        output: Path | None,
        distributing: ClusterOptions,
    ) -> None:
        super().__init__(choice, resources, output)
        self._distributing = distributing
        self._cluster: Cluster | None = None

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self._cluster:
            self._cluster.close()

    def check(self) -> None:
        choice = self.choice
        _refuse(f"--method {choice.method.name}", choice.method.distribution is None)
        _refuse(f"--device {choice.device}", choice.device != CPU)
        _refuse(f"--window {WHOLE_SEGMENT}", choice.values["window"] == WHOLE_SEGMENT)
        _refuse("--subwords", choice.values.get("subwords"))

    def prepare(
        self, source: SourceOrStage, settings: CorpusSettings, needs_documents: bool
    ) -> Vocabulary:
        _refuse("--phrases", settings.tokenizing.phrases)
        _refuse("--max-tokens", settings.limits.max_tokens)
        _refuse("--group-by", settings.reading.group_by)
        _refuse("--baskets", settings.reading.baskets)
        _refuse("--resamples", needs_documents)
        paths = None if isinstance(source, Vocabulary) or stage_of(source) else paths_in(source)
        if not paths or STDIN in paths:
            raise SettingsError(
                "with --cluster, the corpus must be files of text that the workers can read."
            )
        self._cluster = cluster = Cluster(self._distributing, self.resources.threads)
        cluster.check_versions()
        self._actors, quiet = ActorPool(cluster, __name__), self.resources.quiet
        note(f"cluster ready: {cluster.workers} workers x {cluster.threads} threads", quiet)
        self._for_actors, self._for_tasks = (
            ResourceOptions(threads=cluster.threads, memory=share, quiet=quiet)
            for share in cluster.memory_shares(self.resources.memory)
        )
        margin = int(self.choice.values["window"]) + 1
        return encode_on(cluster, paths, settings, self._for_tasks, margin)

    def identity(self) -> dict[str, int]:
        has_replicas = self.choice.method.distribution == "replicas"
        return {"workers": self._actors.size} if has_replicas else {}

    def trainer(self, job: Job[Any, Any]) -> Trainer:
        assert self._cluster
        assert isinstance(job.data, SpreadCorpus)
        if self.choice.method.distribution == "replicas":
            return ReplicaTrainer(job, job.data, self._for_actors, self._actors)
        layout = layout_for(job.data, int(job.options.window), is_flat=False)
        counts = count_on(self._cluster, job.data, layout, self._for_tasks)
        return GridTrainer(job, layout, counts, self._for_actors, self._actors)


def _refuse(option: str, is_asked: object) -> None:
    if is_asked:
        raise SettingsError(f"{option} does not work with --cluster. Leave one of them out.")
