"""Embedding regression: whether the contexts of a word differ with its documents' fields."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from firth._io.messages import some_of, warn
from firth._runtime.blas import one_thread
from firth.analysis.change.options import RegressionOptions
from firth.analysis.change.terms import Design, Term
from firth.analysis.records import Records
from firth.analysis.retrieval.options import PASSAGE_WIDTH
from firth.analysis.retrieval.passages import frequent
from firth.analysis.retrieval.uses import Uses, UseVectors, quoted, read_with_text
from firth.analysis.statistics.clustered import estimate
from firth.analysis.statistics.control import FALSE_DISCOVERY_RATE, adjusted
from firth.config.options import group_of
from firth.errors import InputError
from firth.methods.declarations import MethodOptions
from firth.model.loading import as_model
from firth.model.model import Model
from firth.text.quoting.concordance import Passage
from firth.training.backend import Backend
from firth.training.checkpoints import Checkpoints
from firth.training.resampling import generator
from firth.training.run import Run
from firth.training.settings import Settings

FEWEST_USES, FEWEST_DOCUMENTS = 20, 3  # The second: for each of a term's two groups.
_NEIGHBOURS = 8
_LEAST_SHARE_KNOWN = 0.5  # Of the corpus's tokens, in a model that is given.


@dataclass(frozen=True)
class Effect:
    """Of one term on one word."""

    word: str
    term: str
    effect: float  # A squared distance, free of noise's bias. The word's mean use has length 1.
    low: float  # The 95% interval.
    high: float
    p_value: float
    q_value: float  # The lowest false discovery rate at which it counts, among this run's tests.
    significant: bool
    uses: int
    documents: int
    neighbours: dict[str, list[Any]]  # For each of the two groups.
    passages: list[Passage]  # Those that weigh most, with their group as their `slice`.

    def rows(self) -> list[dict[str, Any]]:
        row = {name: own for name, own in vars(self).items() if not isinstance(own, list | dict)}
        for side, (group, near) in zip(("base", "other"), self.neighbours.items(), strict=True):
            row |= {side: group, f"near_{side}": " ".join(map(str, near))}
        return [row]


class Regression(Records[Effect]):
    """An `Effect` for each word and term."""

    def __init__(
        self,
        effects: Iterable[Effect],
        model: Model,
        corpus: dict[str, Any],
        asked: RegressionOptions,
    ) -> None:
        super().__init__(effects)
        self.model, self.corpus = model, corpus  # The second holds its facts.
        self.by, self.adjust = list(asked.by or ()), list(asked.adjust or ())


def regress_words(
    source: Any, words: Sequence[str], asked: RegressionOptions, settings: Settings
) -> Regression:
    by, adjust = asked.by or (), asked.adjust or ()
    given = None if asked.model is None else as_model(asked.model)
    with Backend(settings.choice, settings.resources) as backend:
        context = settings.corpus, settings.resources, backend.budget
        corpus, transcript = read_with_text(source, *context, [*by, *adjust])
        design, spelled = Design(corpus, by, adjust), frequent(words, corpus)
        model = given or Run(corpus, settings, backend, Checkpoints()).train()
        vectors = UseVectors(corpus, model, backend.pool)
    if (share := corpus.counts @ vectors.has_vector / corpus.tokens) < _LEAST_SHARE_KNOWN:
        raise InputError(
            f"--model has only {share:.0%} of the tokens of {corpus.name}. Leave it out."
        )
    seed = group_of(MethodOptions, settings.choice.values).seed
    effects, chosen, faults = list[Effect](), [], []
    with one_thread():
        for word, positions in vectors.positions(spelled).items():
            uses = vectors.at(positions)
            uses = uses.subset(design.is_complete[uses.documents])
            for term in design.terms:
                if fault := _fault(uses, term, design):
                    faults.append(f'"{word}" ({fault})')
                    continue
                effect, numbers = _effect(word, uses, term, design, model, seed, asked.passages)
                effects.append(effect)
                chosen.append(numbers if transcript else [])
    if not effects:
        raise InputError(f"nothing can be tested: {some_of(list(dict.fromkeys(faults)), 10)}.")
    if faults:
        warn(f"not tested: {some_of(list(dict.fromkeys(faults)), 10)}.")
    wanted = {word: list[int]() for word in spelled}
    for effect, numbers in zip(effects, chosen, strict=True):
        wanted[effect.word] += [number for number, _ in numbers]
    passages = (
        quoted(transcript, corpus, wanted, PASSAGE_WIDTH) if transcript and any(chosen) else {}
    )
    q_values = adjusted(np.array([own.p_value for own in effects])).tolist()
    finished = (
        dataclasses.replace(
            own,
            q_value=q_value,
            significant=q_value <= FALSE_DISCOVERY_RATE,
            passages=[
                dataclasses.replace(passages[own.word, at], slice=group) for at, group in numbers
            ],
        )
        for own, q_value, numbers in zip(effects, q_values, chosen, strict=True)
    )
    return Regression(finished, model, corpus.facts, asked)


def _fault(uses: Uses, term: Term, design: Design) -> str | None:
    if len(uses.numbers) < FEWEST_USES:
        return f"too few uses: {len(uses.numbers)}, and it takes {FEWEST_USES}"
    documents = np.unique(uses.documents)
    if term.is_compared is not None:
        sizes = np.bincount(term.column[documents[term.is_compared[documents]]] > 0, minlength=2)
        if sizes.min() < FEWEST_DOCUMENTS:
            group = term.groups[sizes.argmin()]
            return f"in {sizes.min()} of the documents of {group}, and it takes {FEWEST_DOCUMENTS}"
    elif len(documents) < 2 * FEWEST_DOCUMENTS:
        return f"in {len(documents)} documents, and it takes {2 * FEWEST_DOCUMENTS}"
    if design.residuals(term, uses.documents) is None:
        return f"where it occurs, {term.name} follows from the other fields"
    return None


def _effect(
    word: str, uses: Uses, term: Term, design: Design, model: Model, seed: int, passages: int
) -> tuple[Effect, list[tuple[int, str]]]:
    """Also the numbers of the uses that weigh most, with their groups."""
    residuals = design.residuals(term, uses.documents)
    assert residuals
    x, basis = residuals
    vectors = uses.vectors.astype(np.float64)
    vectors /= np.linalg.norm(vectors.mean(axis=0)) or 1
    y = vectors - basis @ (basis.T @ vectors)
    result = estimate(x, y, uses.documents, generator(seed, "regress", word, term.name))
    coefficient, column = x @ y / (x @ x), term.column[uses.documents]
    is_compared = (
        np.ones(len(x), bool) if term.is_compared is None else term.is_compared[uses.documents]
    )
    # The two groups' vectors, with all else held where it is on average.
    ends = np.quantile(column, [0.1, 0.9]) if term.is_compared is None else np.array([0, 1])
    middle = column[is_compared].mean()
    groups = vectors[is_compared].mean(axis=0) + np.outer(ends - middle, coefficient)
    neighbours = dict(zip(term.groups, _neighbours(word, groups, model), strict=True))
    weights, numbers = x * (y @ coefficient), []
    for group, is_own in zip(term.groups, (column < middle, column >= middle), strict=True):
        own = is_own & is_compared
        numbers += [(number, group) for number in uses.subset(own).best(weights[own], passages)]
    sizes = int(is_compared.sum()), len(np.unique(uses.documents[is_compared]))
    return Effect(word, term.name, *result, 1.0, False, *sizes, neighbours, []), numbers


def _neighbours(word: str, groups: Any, model: Model) -> list[list[Any]]:
    rankings = model.most_similar_batch(groups.astype(np.float32), _NEIGHBOURS + 1)
    return [[near for near, _ in own if str(near) != word][:_NEIGHBOURS] for own in rankings]
