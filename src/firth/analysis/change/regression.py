"""`regress`: is a word used in other contexts by one group of documents than by another?

This is embedding regression (Rodriguez, Spirling and Stewart, 2023). It needs one model for the
whole corpus, and none for each group. The steps are:

1. Give each use of the word a vector, from the words around it (`retrieval/uses.py`).
2. Turn the documents' fields into terms, such as "party: whig v democratic" (`terms.py`).
3. Regress the uses' vectors on the terms. A term's coefficient is the vector from one group's mean
   use to the other's, with the other terms held constant.
4. Take its squared length as the effect, and test that against zero, with documents as the
   independent units (`statistics/clustered.py`).
5. Control the false discovery rate over all the words and terms.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from firth._io.messages import some_of, warn
from firth._runtime.blas import one_thread
from firth.analysis.change.fitting import Fit, fit_term, reason_not_to_test
from firth.analysis.change.options import RegressionOptions
from firth.analysis.change.terms import Design
from firth.analysis.records import Records
from firth.analysis.retrieval.options import PASSAGE_WIDTH
from firth.analysis.retrieval.passages import frequent
from firth.analysis.retrieval.uses import UseVectors, quoted, read_with_text
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE, benjamini_hochberg
from firth.config.options import group_of
from firth.corpus.corpus import Corpus
from firth.errors import InputError
from firth.methods.declarations import MethodOptions
from firth.model.loading import as_model
from firth.model.model import Model
from firth.text.quoting.concordance import Passage
from firth.text.quoting.transcript import Transcript
from firth.training.backend import Backend
from firth.training.checkpoints import Checkpoints
from firth.training.run import Run
from firth.training.settings import Settings

_NEIGHBOURS = 8
_LEAST_SHARE_KNOWN = 0.5  # Of the corpus's tokens, by a model that the user gives.
_MOST_REASONS_SHOWN = 10


@dataclass(frozen=True)
class Effect:
    """How much the contexts of one word differ between the two groups of one term.

    Attributes:
        word: The word, as training spells it.
        term: What is compared: two groups, or a rise of one standard deviation in a number.
        effect: The squared distance between the groups' mean vectors, on a scale where the word's
            mean vector has length 1. What noise adds has been taken out, so it can be negative.
        low: The lower end of the effect's 95% interval.
        high: The upper end.
        p_value: The probability of so large a difference by chance.
        q_value: The lowest false discovery rate, over this run's tests, at which it is a finding.
        significant: Whether `q_value` is 5% or less.
        uses: How many uses of the word were compared.
        documents: How many documents they are in.
        neighbours: The words nearest to each group's mean vector, the base group first.
        passages: The uses that add most to the effect. The `slice` of each is its group.

    Example:
        >>> (effect,) = firth.regress(
        ...     speeches, words="economy", names="{year:d}{}", by="year:1900", model=model
        ... )
        >>> effect.significant, effect.low < effect.effect < effect.high
        (True, True)
        >>> "retrenchment" in effect.neighbours["1790-1899"]
        True
    """

    word: str
    term: str
    effect: float
    low: float
    high: float
    p_value: float
    q_value: float
    significant: bool
    uses: int
    documents: int
    neighbours: dict[str, list[Any]]
    passages: list[Passage]

    def rows(self) -> list[dict[str, Any]]:
        """Flatten the effect into one row, without its passages, as `--csv` prints it."""
        row = dict(vars(self))
        del row["neighbours"], row["passages"]
        for role, (group, near) in zip(("base", "other"), self.neighbours.items(), strict=True):
            row[role] = group
            row[f"near_{role}"] = " ".join(map(str, near))
        return [row]


class Regression(Records[Effect]):
    """The result of `firth.regress`: a list with an `Effect` for each word and term.

    It also has `to_pandas()` and `to_polars()`.

    Attributes:
        model: The model that gave the uses their vectors.
        corpus: The corpus's sizes and fingerprint.
        by: The fields that were tested.
        adjust: The fields that were held constant.

    Example:
        >>> result = firth.regress(
        ...     speeches, words="economy,war", names="{year:d}{}", by="year:1900", model=model
        ... )
        >>> result.by, [effect.word for effect in result]
        (['year:1900'], ['economy', 'war'])
    """

    def __init__(
        self,
        effects: Iterable[Effect],
        model: Model,
        corpus: dict[str, Any],
        options: RegressionOptions,
    ) -> None:
        super().__init__(effects)
        self.model = model
        self.corpus = corpus
        self.by = list(options.by or ())
        self.adjust = list(options.adjust or ())


def regress_words(
    source: Any, words: Sequence[str], options: RegressionOptions, settings: Settings
) -> Regression:
    """Test each of the words against each term of `options.by`."""
    by, adjust = options.by or (), options.adjust or ()
    given_model = None if options.model is None else as_model(options.model)
    with Backend(settings.choice, settings.resources) as backend:
        corpus, transcript = read_with_text(
            source, settings.corpus, settings.resources, backend.budget, [*by, *adjust]
        )
        design = Design(corpus, by, adjust)
        spellings = frequent(words, corpus)
        model = given_model or Run(corpus, settings, backend, Checkpoints()).train()
        use_vectors = UseVectors(corpus, model, backend.pool)
    _check_coverage(use_vectors, corpus)

    seed = group_of(MethodOptions, settings.choice.values).seed
    with one_thread():
        fits = _fit_all(spellings, use_vectors, design, seed, options.passages)
        neighbours = [_neighbours(fit, model) for fit in fits]
    q_values = benjamini_hochberg(np.array([fit.estimate.p_value for fit in fits])).tolist()
    effects = map(_effect, fits, q_values, neighbours, _passages(fits, transcript, corpus))
    return Regression(effects, model, corpus.facts, options)


def _check_coverage(use_vectors: UseVectors, corpus: Corpus) -> None:
    share_known = corpus.counts @ use_vectors.has_vector / corpus.tokens
    if share_known < _LEAST_SHARE_KNOWN:
        raise InputError(
            f"--model has vectors for only {share_known:.0%} of the tokens of {corpus.name}. "
            "Leave it out, and a model is trained on the corpus itself."
        )


def _fit_all(
    words: Sequence[str], use_vectors: UseVectors, design: Design, seed: int, passages: int
) -> list[Fit]:
    """Fit each word and term that has enough data, and name those that do not."""
    fits, untested = [], []
    for word, positions in use_vectors.positions(words).items():
        uses = use_vectors.at(positions)
        uses = uses.subset(design.is_complete[uses.documents])
        reasons_of_word = []
        for term in design.terms:
            reason = reason_not_to_test(uses, term, design)
            if reason:
                reasons_of_word.append(reason)
            else:
                fits.append(fit_term(word, uses, term, design, seed, passages))
        why = "; ".join(list(dict.fromkeys(reasons_of_word))[:_MOST_REASONS_SHOWN])
        if len(reasons_of_word) == len(design.terms):
            untested.append(f'"{word}" ({why})')
        elif reasons_of_word:
            tested = len(design.terms) - len(reasons_of_word)
            warn(f'"{word}" is tested in only {tested} of {len(design.terms)} comparisons: {why}.')

    reasons = some_of(untested, _MOST_REASONS_SHOWN)
    if not fits:
        raise InputError(f"nothing can be tested: {reasons}.")
    if untested:
        warn(f"not tested: {reasons}.")
    return fits


def _neighbours(fit: Fit, model: Model) -> dict[str, list[Any]]:
    """Find the words nearest to each group's mean vector, other than the word itself."""
    rankings = model.most_similar_batch(fit.group_means.astype(np.float32), _NEIGHBOURS + 1)
    return {
        group: [near for near, _ in ranking if str(near) != fit.word][:_NEIGHBOURS]
        for group, ranking in zip(fit.term.groups, rankings, strict=True)
    }


def _passages(
    fits: list[Fit], transcript: Transcript | None, corpus: Corpus
) -> list[list[Passage]]:
    """Quote each fit's most influential uses, in one pass over the text."""
    wanted: dict[str, list[int]] = {}
    for fit in fits:
        wanted.setdefault(fit.word, []).extend(use.number for use in fit.influential_uses)
    if not transcript or not any(wanted.values()):
        return [[] for _ in fits]
    passages = quoted(transcript, corpus, wanted, PASSAGE_WIDTH)
    return [
        [replace(passages[fit.word, use.number], slice=use.group) for use in fit.influential_uses]
        for fit in fits
    ]


def _effect(
    fit: Fit, q_value: float, neighbours: dict[str, list[Any]], passages: list[Passage]
) -> Effect:
    return Effect(
        word=fit.word,
        term=fit.term.name,
        **fit.estimate._asdict(),
        q_value=q_value,
        significant=q_value <= FALSE_DISCOVERY_RATE,
        uses=fit.uses,
        documents=fit.documents,
        neighbours=neighbours,
        passages=passages,
    )
