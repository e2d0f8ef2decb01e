"""From a source to a model."""

import warnings
from typing import Any

import numpy as np

from firth._io.files import refuse_existing
from firth._io.folders import check_output_folder, kind_of
from firth._io.messages import note
from firth._runtime.extras import require_extra
from firth._runtime.interrupts import terminating_cleanly
from firth._runtime.memory import Budget
from firth._simd.counter_rng import key_for
from firth.config.settings import Training
from firth.corpus.corpus import Corpus
from firth.corpus.subwords import Subwords
from firth.corpus.vocabulary import Vocabulary
from firth.errors import FirthWarning, InputError
from firth.methods.initial import InitialVectors, open_earlier
from firth.methods.trainer import Trainer
from firth.model.folder import MODEL
from firth.model.loading import load
from firth.model.model import Model
from firth.model.search import read_only
from firth.text.documents import Source
from firth.training import resampling
from firth.training.backend import Backend
from firth.training.checkpoints import Checkpoints, sole_run
from firth.training.history import History
from firth.training.loop import diverged, run_epochs
from firth.training.sizing import check_feasible, has_pairs, sized


def train_model(source: Source, settings: Training) -> Model:
    with terminating_cleanly(), sole_run(settings.output, settings.quiet):
        return _train_and_save(source, settings)


def _train_and_save(source: Source, settings: Training) -> Model:
    output = settings.output
    if output:
        check_output_folder(output, MODEL, settings.overwrite or settings.resume)
    checkpoints = Checkpoints(settings)
    earlier, settings = open_earlier(settings)
    with backend_for(settings) as backend:
        data, settings = backend.prepare(source, settings)
        settings = sized(settings, data.counts)
        check_feasible(data, settings, backend.budget)
        note(
            f"{data.facts['tokens_read']:,} tokens, {len(data.words):,} words kept", settings.quiet
        )
        initial = InitialVectors(earlier, data, settings) if earlier else None
        run = Run(backend, data, settings, checkpoints, initial)
        if output and kind_of(output) and not settings.overwrite:
            model = run.already_saved()
        else:
            with checkpoints.keeping_finished():
                model = run.train()
                if output:
                    model.save(output, overwrite=settings.overwrite)
    checkpoints.remove()
    return model


def backend_for(settings: Training) -> Backend:
    if settings.cluster is None:
        return Backend(settings, Budget(settings))
    require_extra("ray", "--cluster", "ray")
    from firth.cluster.backend import ClusterBackend

    return ClusterBackend(settings, Budget(settings))


class Run:
    def __init__(
        self,
        backend: Backend,
        data: Vocabulary,
        settings: Training,
        checkpoints: Checkpoints,
        initial: InitialVectors | None = None,
    ) -> None:
        self._backend, self._data, self._settings = backend, data, settings
        self._checkpoints, self._initial = checkpoints, initial
        self._recorded: dict[str, Any] = settings.recorded() | backend.identity(settings)
        if initial:
            self._recorded["init"] = initial.fingerprint
        checkpoints.open(self._recorded, data.facts)

    def already_saved(self) -> Model:
        """A run may have been killed after its last write, and then be resumed."""
        model = load(self._settings.output)
        if (model.settings, model.corpus) != (self._recorded, self._data.facts):
            raise refuse_existing(self._settings.output)
        return model

    def train(self) -> Model:
        kept = self._checkpoints.finished
        if "model/matrix" not in kept:
            parts = self._fit(self._data, self._settings)
            kept.update({f"model/{name}": array for name, array in parts.items()})
        parts = {
            name.removeprefix("model/"): kept[name] for name in kept if name.startswith("model/")
        }
        model = self._model(parts)
        if self._settings.resamples:
            model.resamples = self._resamples(self._settings.resamples)
        return model

    def _fit(self, data: Vocabulary, settings: Training) -> dict[str, Any]:
        trainer = self._backend.trainer(data, settings, self._initial)

        def current(history: History) -> Model:
            return self._model(_parts(trainer, history, data))

        parts = _parts(trainer, run_epochs(trainer, settings, self._checkpoints, current), data)
        if not len(parts["loss_curve"]):
            raise InputError(
                f"subsampling left no pair in {data.name}. Pass --subsample 0, or add text."
            )
        if not np.isfinite([parts["matrix"].min(), parts["matrix"].max()]).all():
            raise diverged("the vectors overflowed", settings)
        return parts

    def _model(self, parts: dict[str, Any]) -> Model:
        data = self._data
        vectors = {"words": data.words, "matrix": read_only(parts["matrix"]), "counts": data.counts}
        vectors |= {"tokenizer": data.tokenizer, "subwords": Subwords.from_arrays(parts)}
        return Model(
            **self._initial.merged(parts["matrix"]) if self._initial else vectors,
            settings=self._recorded,
            corpus=data.facts,
            losses=parts["losses"].tolist(),
            loss_curve=parts["loss_curve"].tolist(),
        )

    def _resamples(self, count: int) -> Any:
        corpus, settings, kept = self._data, self._settings, self._checkpoints.finished
        assert isinstance(corpus, Corpus)
        units, are_blocks = resampling.as_units(corpus, corpus.documents)
        if are_blocks:
            message = f"there are too few documents, so {len(units)} blocks of segments are drawn."
            warnings.warn(message, FirthWarning, stacklevel=1)
        for number in range(count):
            if f"resample/{number}" not in kept:
                note(f"resample {number + 1} of {count}", settings.quiet)
                drawn = resampling.resample(
                    corpus, units, settings.seed, number, self._backend.budget
                )
                own = settings.replace(
                    seed=key_for(settings.seed, number), quiet=True, callback=None
                )
                nothing = np.zeros_like(kept["model/matrix"])
                kept[f"resample/{number}"] = (
                    self._fit(drawn, own)["matrix"] if has_pairs(drawn) else nothing
                )
        return np.stack([kept[f"resample/{number}"] for number in range(count)])


def _parts(trainer: Trainer, history: History, data: Vocabulary) -> dict[str, Any]:
    matrix, subwords = trainer.vectors()
    matrix[data.counts == 0] = 0  # A draw of documents may lack a word.
    parts = {"matrix": matrix, "losses": history.losses, "loss_curve": history.loss_curve}
    return parts | (subwords.as_arrays() if subwords else {})
