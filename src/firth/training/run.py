"""From a source to a model."""

import copy
import dataclasses
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.files import refuse_existing
from firth._io.folders import check_output_folder, kind_of
from firth._io.messages import note, warn
from firth._kernels.counter_rng import key_for
from firth.corpus.corpus import Corpus
from firth.corpus.subwords import Subwords
from firth.corpus.vocabulary import SourceOrStage, Vocabulary
from firth.errors import DivergenceError, InputError
from firth.methods.choice import Setup
from firth.methods.declarations import GradientOptions
from firth.methods.initial import InitialVectors
from firth.methods.trainer import Trainer
from firth.model.folder import MODEL
from firth.model.loading import load
from firth.model.model import Model
from firth.model.search import read_only
from firth.training import resampling
from firth.training.backend import Backend
from firth.training.callbacks import Callback
from firth.training.checkpoints import Checkpoints, sole_run
from firth.training.dominance import evened
from firth.training.feasibility import check_context, check_room, has_pairs
from firth.training.history import History
from firth.training.loop import run_epochs
from firth.training.settings import Settings
from firth.training.statistics import add_statistics
from firth.version import __version__


def train_model(source: SourceOrStage, settings: Settings, backend: Backend) -> Model:
    output, overwrite = settings.destination.folder, settings.destination.overwrite
    resume, quiet = settings.watching.resume, settings.resources.quiet
    with sole_run(output, quiet):
        if output:
            check_output_folder(output, MODEL, overwrite or resume)
        checkpoints = Checkpoints(output, resume, quiet)
        data = backend.prepare(source, settings.corpus, needs_documents=bool(settings.resamples))
        run = Run(data, settings, backend, checkpoints)
        note(f"{data.facts['tokens_read']:,} tokens, {len(data.words):,} words kept", quiet)
        if output and kind_of(output) and not overwrite:
            model = run.already_saved(output)
        else:
            with checkpoints.keeping_finished():
                model = run.train()
                if isinstance(data, Corpus):
                    add_statistics(model, data, backend.pool, backend.budget)
                if output:
                    model.save(output, overwrite=overwrite)
        checkpoints.remove()
    return model


class Run:
    """A model of one corpus, with its resamples."""

    def __init__(
        self, data: Vocabulary, settings: Settings, backend: Backend, checkpoints: Checkpoints
    ) -> None:
        self._data, self._settings, self._backend = data, settings, backend
        self._checkpoints, self._setup = checkpoints, settings.choice.for_corpus(data.counts)
        check_context(data)
        resamples, is_saved = settings.resamples or 0, bool(checkpoints.folder)
        check_room(len(data.words), self._setup, resamples, is_saved, backend.budget)

        own = {"steps": settings.steps, "freeze": settings.freeze, "resamples": settings.resamples}
        self._recorded = data.made_with | self._setup.recorded_settings() | backend.identity()
        self._recorded |= {name: value for name, value in own.items() if value is not None}
        self._constants, self._initial = self._setup.recorded_constants(), None
        if settings.earlier and (adaptation := settings.choice.method.adaptation):
            self._initial = InitialVectors(settings.earlier, data, adaptation, settings.freeze)
            self._recorded["init"] = self._initial.fingerprint
            self._constants |= dataclasses.asdict(adaptation)
        checkpoints.open(self._recorded, data.facts)

    def already_saved(self, output: Path) -> Model:
        """A run may have been killed after its last write, and then be resumed."""
        model = load(output)
        if (model.settings, model.corpus) != (self._recorded, self._data.facts):
            raise refuse_existing(output)
        return model

    def train(self) -> Model:
        kept, settings = self._checkpoints.finished, self._settings
        if "model/matrix" not in kept:
            parts = self._fit(
                self._data, self._setup, settings.watching.callback, settings.resources.quiet
            )
            kept.update({f"model/{name}": array for name, array in parts.items()})
        model = self._model(
            {name.removeprefix("model/"): kept[name] for name in kept if name.startswith("model/")}
        )
        if settings.resamples:
            model.resamples = self._resamples(settings.resamples)
        return model

    def _fit(
        self, data: Vocabulary, setup: Setup, callback: Callback | None, quiet: bool
    ) -> dict[str, Any]:
        job = self._backend.job(data, setup, self._initial)
        trainer = self._backend.trainer(
            dataclasses.replace(job, precomputed=self._checkpoints.precomputed())
        )

        def current(history: History) -> Model:
            return self._model(self._parts(trainer, history, data))

        try:
            history = run_epochs(
                trainer, self._checkpoints, current, self._settings.steps, callback, quiet
            )
            parts = self._parts(trainer, history, data)
            if not np.isfinite([parts["matrix"].min(), parts["matrix"].max()]).all():
                raise DivergenceError("the vectors overflowed")
        except DivergenceError as sign:
            rate = getattr(setup.options, "learning_rate", None)
            advice = f" Lower --learning-rate (it is {rate:g})." if rate else ""
            raise DivergenceError(f"training diverged: {sign}.{advice}") from None
        if not len(parts["loss_curve"]):
            raise InputError(
                f"subsampling left no pair in {data.name}. Pass --subsample 0, or add text."
            )
        return parts

    def _parts(self, trainer: Trainer, history: History, data: Vocabulary) -> dict[str, Any]:
        vectors, options = trainer.vectors(), self._setup.options
        vectors.matrix[data.counts == 0] = 0  # A draw of documents may lack a word.
        is_raw = self._initial or self._setup.choice.recipe or getattr(options, "vectors", None)
        if isinstance(options, GradientOptions) and not is_raw:
            vectors = evened(vectors, data.counts, self._backend.pool)
        matrix, subwords, contexts = vectors
        parts = {"matrix": matrix, "losses": history.losses, "loss_curve": history.loss_curve}
        parts |= {} if contexts is None else {"contexts": contexts}
        return parts | (subwords.as_arrays() if subwords else {})

    def _model(self, parts: dict[str, Any]) -> Model:
        data = self._data
        vectors = {"words": data.words, "matrix": read_only(parts["matrix"]), "counts": data.counts}
        vectors |= {"tokenizer": data.tokenizer, "subwords": Subwords.from_arrays(parts)}
        vectors["contexts"] = read_only(parts["contexts"]) if "contexts" in parts else None
        return Model(
            **self._initial.merged(parts["matrix"], self._backend.pool)
            if self._initial
            else vectors,
            settings=self._recorded,
            constants=self._constants,
            corpus=data.facts,
            trained_by=__version__,
            losses=parts["losses"].tolist(),
            loss_curve=parts["loss_curve"].tolist(),
        )

    def _resamples(self, count: int) -> Any:
        corpus, seed, kept = self._data, self._setup.options.seed, self._checkpoints.finished
        assert isinstance(corpus, Corpus)
        units, are_blocks = resampling.as_units(corpus, corpus.documents)
        if are_blocks:
            warn(f"there are too few documents, so {len(units)} blocks of segments are drawn.")

        def fit(backend: Backend, number: int) -> None:
            note(f"resample {number + 1} of {count}", self._settings.resources.quiet)
            drawn = resampling.resample(corpus, units, seed, number, backend.budget)
            run = copy.copy(self)
            if backend is not self._backend:  # Side by side, only whole models are saved.
                run._backend, run._checkpoints = backend, Checkpoints()
            setup = self._setup.reseeded(key_for(seed, number), drawn.counts)
            kept[f"resample/{number}"] = (
                run._fit(drawn, setup, callback=None, quiet=True)["matrix"]
                if has_pairs(drawn)
                else np.zeros_like(kept["model/matrix"])
            )

        missing = [number for number in range(count) if f"resample/{number}" not in kept]
        with closing(self._backend.side_by_side(fit, missing, corpus)) as runs:
            for _ in runs:
                self._checkpoints.save_finished_if_due()
        return np.stack([kept[f"resample/{number}"] for number in range(count)])
