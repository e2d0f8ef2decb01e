"""From a source to a model."""

import copy
import dataclasses
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.files import refuse_existing
from firth._io.folders import check_output_folder, kind_of
from firth._io.messages import note
from firth._kernels.counter_rng import key_for
from firth._runtime.arrays import Floats
from firth.corpus.corpus import Corpus
from firth.corpus.vocabulary import SourceOrStage, Vocabulary
from firth.errors import DivergenceError, InputError
from firth.methods.choice import Setup
from firth.methods.declarations import GradientOptions
from firth.methods.trainer import Trainer
from firth.model.folder import MODEL
from firth.model.intervals import RESAMPLED_UNITS
from firth.model.loading import load
from firth.model.model import Model
from firth.model.search import read_only
from firth.text.options import is_grouped
from firth.training import resampling
from firth.training.backend import Backend
from firth.training.callbacks import Callback
from firth.training.checkpoints import Checkpoints, sole_run
from firth.training.dominance import shrink_dominant_directions
from firth.training.feasibility import check_context, check_room, has_pairs
from firth.training.fit import Fit
from firth.training.history import History
from firth.training.loop import run_epochs
from firth.training.pooling.pooler import Pooler
from firth.training.settings import Settings
from firth.training.statistics import add_statistics
from firth.training.updating.joining import join_statistics
from firth.training.updating.merging import Merger
from firth.version import __version__


def train_model(source: SourceOrStage, settings: Settings, backend: Backend) -> Model:
    """Read the source, train a model with its statistics, and save it if there is an output."""
    output, overwrite = settings.output.folder, settings.output.overwrite
    resume = settings.run.resume
    quiet = settings.resources.quiet
    with sole_run(output, quiet):
        if output:
            check_output_folder(output, MODEL, overwrite or resume)
        checkpoints = Checkpoints(output, resume, quiet)
        data = backend.prepare(source, settings.corpus, needs_documents=bool(settings.resamples))
        run = Run(data, settings, backend, checkpoints)
        note(f"{data.facts['tokens_read']:,} tokens, {len(data.words):,} words kept", quiet)
        _note_rare_items(data, quiet)
        if output and kind_of(output) and not overwrite:
            model = run.load_finished(output)
        else:
            with checkpoints.keeping_finished():
                model = run.train()
                run.add_statistics(model)
                if output:
                    model.save(output, overwrite=overwrite)
        checkpoints.remove()
    return model


def _note_rare_items(data: Vocabulary, quiet: bool) -> None:
    """In a small log most items are rare, and one that is left out can never be recommended."""
    share = 1 - data.tokens / data.facts["tokens_read"]
    if is_grouped(data.made_with) and share > 0.2:
        note(f"{share:.0%} of the events are of rare items, left out: see --min-count", quiet)


class Run:
    """The training of one model on one corpus, and of its resamples."""

    def __init__(
        self, data: Vocabulary, settings: Settings, backend: Backend, checkpoints: Checkpoints
    ) -> None:
        """Refuse a run that cannot succeed, and load its checkpoint if there is one."""
        self._merger: Merger | None = None
        if settings.inheritance:
            made_with = data.made_with | settings.inheritance.reading
            data = dataclasses.replace(data, made_with=made_with)
            assert settings.choice.method.adaptation
            self._merger = Merger(settings.inheritance, data, settings.choice.method.adaptation)
            data = dataclasses.replace(data, facts=data.facts | self._merger.facts)
        self._data = data
        self._settings = settings
        self._backend = backend
        self._checkpoints = checkpoints
        self._setup = settings.choice.for_data(data)
        self._pools_forms = settings.pool_forms and isinstance(data.words[0], str)
        check_context(data)
        is_saved = bool(checkpoints.folder)
        check_room(len(data.words), self._setup, settings.resamples or 0, is_saved, backend.budget)
        self._units: resampling.Units | None = None
        if settings.resamples:
            assert isinstance(data, Corpus)
            self._units = resampling.units_of(data, settings.cluster_by)
        self._recorded_settings = self._settings_to_record()
        checkpoints.open(self._recorded_settings, data.facts)

    def _settings_to_record(self) -> dict[str, Any]:
        """Every option that shapes the result, as the model's folder has them."""
        recorded = self._data.made_with | self._setup.recorded_settings() | self._backend.identity()
        if self._settings.steps is not None:
            recorded["steps"] = self._settings.steps
        recorded["freeze"] = self._merger is not None and self._merger.is_frozen
        recorded["pool_forms"] = self._pools_forms
        if self._settings.resamples is not None:
            recorded["resamples"] = self._settings.resamples
        if self._units and self._units.groups.field:
            recorded["cluster_by"] = self._units.groups.field
        if self._merger:
            recorded["init"] = self._merger.fingerprint
            if self._merger.earlier.subwords:
                recorded["subwords"] = True
            if self._merger.is_frozen and self._merger.earlier.resamples is not None:
                recorded["resamples"] = len(self._merger.earlier.resamples)
        return recorded

    def load_finished(self, output: Path) -> Model:
        """Open the output of this very run, which was killed after its last write and resumed."""
        model = load(output)
        if model.settings != self._recorded_settings or model.corpus != self._data.facts:
            raise refuse_existing(output)
        return model

    def train(self) -> Model:
        """Train the vectors and their resamples, as far as the checkpoint has not."""
        checkpoints, settings = self._checkpoints, self._settings
        if checkpoints.fit is None:
            quiet = settings.resources.quiet
            checkpoints.fit = self._fit(self._data, self._setup, settings.run.callback, quiet)
        pooler = self._pooler(checkpoints.fit)
        model = self._model(checkpoints.fit, pooler)
        if settings.resamples:
            model.resamples = self._train_resamples(settings.resamples, model.matrix, pooler)
        return model

    def add_statistics(self, model: Model) -> None:
        """Only a corpus on this machine has the documents that they are learned from."""
        if not isinstance(self._data, Corpus):
            return
        pool, budget = self._backend.pool, self._backend.budget
        if self._merger:
            join_statistics(model, self._data, self._merger, pool, budget)
        else:
            add_statistics(model, self._data, pool, budget)

    def _fit(self, data: Vocabulary, setup: Setup, callback: Callback | None, quiet: bool) -> Fit:
        job = self._backend.job(data, setup, self._merger.initial if self._merger else None)
        job = dataclasses.replace(job, precomputed=self._checkpoints.precomputed())
        trainer = self._backend.trainer(job)

        def model_so_far(history: History) -> Model:
            fit = self._result(trainer, history, data)
            return self._model(fit, self._pooler(fit))

        try:
            history = run_epochs(
                trainer, self._checkpoints, model_so_far, self._settings.steps, callback, quiet
            )
            fit = self._result(trainer, history, data)
            matrix = fit.vectors.matrix
            if not np.isfinite([matrix.min(), matrix.max()]).all():
                raise DivergenceError("the vectors overflowed")
        except DivergenceError as symptom:
            rate = getattr(setup.options, "learning_rate", None)
            advice = f" Lower --learning-rate (it is {rate:g})." if rate else ""
            raise DivergenceError(f"training diverged: {symptom}.{advice}") from None
        if not len(fit.loss_curve):
            raise InputError(
                f"subsampling left no pair in {data.name}. Pass --subsample 0, or add text."
            )
        return fit

    def _result(self, trainer: Trainer, history: History, data: Vocabulary) -> Fit:
        vectors = trainer.vectors()
        vectors.matrix[data.counts == 0] = 0  # A bootstrap sample may lack a word.
        options = self._setup.options
        # An update must stay in the earlier model's space, and a recipe as its tutorial has it.
        must_stay_raw = self._merger or self._setup.choice.recipe
        if isinstance(options, GradientOptions) and not options.vectors and not must_stay_raw:
            shrink_dominant_directions(vectors, data.counts, self._backend.pool)
        return Fit(vectors, history.losses, history.loss_curve)

    def _pooler(self, fit: Fit) -> Pooler | None:
        if not self._pools_forms:
            return None
        words = list(map(str, self._data.words))
        matrix, subwords, _ = fit.vectors
        return Pooler(words, matrix, self._data.counts, has_subwords=subwords is not None)

    def _model(self, fit: Fit, pooler: Pooler | None) -> Model:
        matrix, subwords, contexts = fit.vectors
        constants = self._setup.recorded_constants()
        pooling = None
        if pooler:
            matrix, pooling = pooler.pool(matrix, self._data.counts)
            constants["pooling"] = dataclasses.asdict(pooler.constants)
        if self._merger:
            model = self._merger.merge(matrix, self._backend.pool)
            constants |= dataclasses.asdict(self._merger.initial.adaptation)
            if earlier_pooling := self._merger.earlier.pooling:
                pooling = earlier_pooling.moved_to(self._merger.earlier_rows)
        else:
            model = Model(
                self._data.words,
                read_only(matrix),
                counts=self._data.counts,
                tokenizer=self._data.tokenizer,
                subwords=subwords,
                contexts=None if contexts is None else read_only(contexts),
            )
        if self._units:
            constants[RESAMPLED_UNITS] = self._units.effective_count
        elif self._merger and model.resamples is not None:
            earlier = self._merger.earlier.constants
            if RESAMPLED_UNITS in earlier:
                constants[RESAMPLED_UNITS] = earlier[RESAMPLED_UNITS]
        model.settings = dict(self._recorded_settings)
        model.constants = constants
        model.pooling = pooling
        model.corpus = dict(self._data.facts)
        model.trained_by = __version__
        model.losses = fit.losses.tolist()
        model.loss_curve = fit.loss_curve.tolist()
        return model

    def _train_resamples(self, count: int, full_matrix: Floats, pooler: Pooler | None) -> Floats:
        """A matrix for each of `count` bootstrap samples of the documents."""
        corpus = self._data
        assert isinstance(corpus, Corpus)
        seed = self._setup.options.seed
        finished = self._checkpoints.resamples
        units = self._units
        assert units
        units.tell(self._settings.resources.quiet)

        def train_one(backend: Backend, number: int) -> None:
            note(f"resample {number + 1} of {count}", self._settings.resources.quiet)
            sample = resampling.resample(corpus, units, seed, number, backend.budget)
            if not has_pairs(sample):
                finished[number] = np.zeros_like(full_matrix)
                return
            run = copy.copy(self)
            if backend is not self._backend:  # Side by side, only finished resamples are saved.
                run._backend = backend
                run._checkpoints = Checkpoints()
            setup = self._setup.reseeded(key_for(seed, number), sample.counts)
            matrix = run._fit(sample, setup, callback=None, quiet=True).vectors.matrix
            if pooler:
                matrix, _ = pooler.pool(matrix, sample.counts)
            finished[number] = matrix

        missing = [number for number in range(count) if number not in finished]
        with closing(self._backend.side_by_side(train_one, missing, corpus)) as runs:
            for _ in runs:
                self._checkpoints.save_finished_if_due()
        return np.stack([finished[number] for number in range(count)])
