"""From a source to a model."""

import numpy as np

from firth.corpus.corpus import Corpus
from firth.corpus.document import Source
from firth.corpus.encode import encode
from firth.errors import InputError
from firth.kernels.cpu.team import Team
from firth.model.model import Model
from firth.progress import note
from firth.settings import Training
from firth.training.glove import GloveTrainer
from firth.training.loop import diverged, run_epochs
from firth.training.trainer import Trainer
from firth.training.word2vec import Word2VecTrainer


def train_model(source: Source, settings: Training) -> Model:
    corpus = encode(source, settings)
    _refuse_without_pairs(corpus)
    note(f"{corpus.tokens_read:,} tokens, {len(corpus.words):,} words kept", settings.quiet)
    with Team(settings.threads) as team:
        trainer = trainer_for(corpus, settings, team)
        history = run_epochs(trainer, settings)
    if not history.loss_curve:
        raise InputError(
            f"subsampling left no pair of words in {corpus.name}. Pass --subsample 0, or add text."
        )
    vectors = trainer.vectors()
    if not np.isfinite(vectors).all():
        raise diverged("the vectors overflowed", settings)
    return Model(
        corpus.words,
        vectors,
        counts=corpus.counts,
        tokenizer=corpus.tokenizer,
        settings=settings.recorded(),
        corpus=corpus.facts(),
        losses=history.losses,
        loss_curve=history.loss_curve,
    )


def trainer_for(corpus: Corpus, settings: Training, team: Team) -> Trainer:
    kind = GloveTrainer if settings.method == "glove" else Word2VecTrainer
    return kind(corpus, settings, team)


def _refuse_without_pairs(corpus: Corpus) -> None:
    if corpus.segments == corpus.tokens:
        raise InputError(
            f"no two words of the vocabulary share a line in {corpus.name}, so there is nothing "
            "to learn from. Give lines, texts or token lists of several words each."
        )
