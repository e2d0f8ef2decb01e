"""Scoring a model on analogies (3CosAdd) and on rated word pairs (Spearman's correlation)."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.files import StrPath
from firth.analysis.evaluate.options import EvaluationOptions
from firth.analysis.evaluate.sets import Analogy, Pair, read_set
from firth.config.options import parsed
from firth.model.loading import as_model
from firth.model.model import Model
from firth.model.search import nearest, unit
from firth.text.options import is_grouped

_SENTENCES = "spearman of sentences"
_FEWEST_SPACES = 5  # In a typical pair of sentences.


@dataclass(frozen=True)
class Section:
    name: str
    score: float | None  # None if too few questions could be answered.
    answered: int  # Questions whose words are all among the model's top words.
    total: int


@dataclass(frozen=True)
class Score(Section):
    measure: str  # "accuracy", "spearman", "spearman of sentences" or "hit rate at 10".
    top: int
    case_sensitive: bool
    sections: list[Section]

    @property
    def protocol(self) -> str:
        if self.measure == _SENTENCES:
            return "the cosine of two sentences is that of `embed`, or 0 if one has no known word."
        if self.measure.startswith("hit"):
            return "unknown items are dropped, and one of each basket's others is held out."
        case = "case counts" if self.case_sensitive else "case is ignored"
        return f"the top {self.top:,} words; {case}; a question with another word is left out."

    def shown(self, score: float | None) -> str:
        """This score or a section's, for a reader."""
        if score is None:
            return "-"
        return f"{score:.1%}" if self.measure == "accuracy" else f"{score:.3f}"


class _Candidates:
    """The top words. Of those that differ only in case, the most frequent stands for all."""

    def __init__(self, model: Model, settings: EvaluationOptions) -> None:
        self._case_sensitive = settings.case_sensitive
        self.matrix = model.matrix[: settings.top]
        self.lengths = model.row_lengths[: settings.top]
        self._rows: dict[str, list[int]] = {}
        for row, word in enumerate(model.words[: settings.top]):
            self._rows.setdefault(self._fold(str(word)), []).append(row)

    def _fold(self, word: str) -> str:
        return unicodedata.normalize("NFC", word if self._case_sensitive else word.casefold())

    def rows(self, words: Iterable[str]) -> list[list[int]]:
        """Each word's rows; or nothing, if one of the words is missing."""
        found = [self._rows.get(self._fold(word), []) for word in words]
        return found if all(found) else []


def evaluate(model: Model | StrPath, path: StrPath, **options: Any) -> Score:
    """Score a model on one file. The options are `top`, `case_sensitive` and `encoding`.

    With `group_by` or `baskets`, the file holds baskets, and the options are those of `hit_rate`.
    """
    model = as_model(model)
    options = {name: own for name, own in options.items() if own is not None}
    if is_grouped(options):
        return _on_baskets(model, Path(path), options)
    settings = parsed(EvaluationOptions, options)
    items = read_set(Path(path), settings.codec)
    if (
        isinstance(items[0], Pair)
        and np.median([" ".join(own.words).count(" ") for own in items]) >= _FEWEST_SPACES
    ):
        return _on_sentences(model, Path(path).name, items)
    candidates = _Candidates(model, settings)
    if isinstance(items[0], Pair):
        measure, sections = "spearman", []
        score, answered = _correlation(candidates, items)
    else:
        questions = items
        verdicts = _verdicts(candidates, questions)
        by_section = defaultdict(list)
        for question, verdict in zip(questions, verdicts, strict=True):
            by_section[question.section].append(verdict)
        sections = [Section(name, *_accuracy(v), len(v)) for name, v in by_section.items() if name]
        measure, (score, answered) = "accuracy", _accuracy(verdicts)
    protocol = len(candidates.matrix), settings.case_sensitive
    return Score(Path(path).name, score, answered, len(items), measure, *protocol, sections)


def _verdicts(candidates: _Candidates, questions: list[Analogy]) -> list[bool | None]:
    """For each question, whether the model is right, or None if it lacks a word."""
    rows = [candidates.rows(question.words) for question in questions]
    known = [found for found in rows if found]
    a, b, c = (unit(candidates.matrix[[found[at][0] for found in known]]) for at in range(3))
    given = [[*found[0], *found[1], *found[2]] for found in known]
    best = iter(nearest(candidates.matrix, candidates.lengths, b - a + c, 1, given))
    return [any(row in found[3] for row in next(best)[0]) if found else None for found in rows]


def _accuracy(verdicts: list[bool | None]) -> tuple[float | None, int]:
    answered = len(verdicts) - verdicts.count(None)
    return (verdicts.count(True) / answered if answered else None), answered


def _correlation(candidates: _Candidates, pairs: list[Pair]) -> tuple[float | None, int]:
    known = [(rows, pair.rating) for pair in pairs if (rows := candidates.rows(pair.words))]
    a, b = (unit(candidates.matrix[[rows[at][0] for rows, _ in known]]) for at in range(2))
    return _spearman(np.sum(a * b, axis=1), [rating for _, rating in known]), len(known)


def _spearman(cosines: Any, ratings: list[float]) -> float | None:
    from scipy.stats import spearmanr

    if len(set(ratings)) < 2 or len(set(cosines)) < 2:
        return None
    return float(spearmanr(cosines, ratings).statistic)


def _on_sentences(model: Model, name: str, pairs: list[Any]) -> Score:
    a, b = (unit(model.embed((own.words[at] for own in pairs), quiet=True)) for at in range(2))
    score = _spearman(np.sum(a * b, axis=1), [own.rating for own in pairs])
    answered = int(np.sum(a.any(axis=1) & b.any(axis=1)))
    return Score(
        name, score, answered, len(pairs), _SENTENCES, len(model), model.tokenizer.keep_case, []
    )


def _on_baskets(model: Model, path: Path, options: dict[str, Any]) -> Score:
    from firth.analysis.evaluate.hit_rate import hit_rate

    found = hit_rate(model, path, **options)
    sizes = found.answered, found.total
    parts = {
        "NDCG": found.ndcg,
        "popularity, hit rate": found.popularity_hit_rate,
        "popularity, NDCG": found.popularity_ndcg,
    }
    sections = [Section(name, score, *sizes) for name, score in parts.items()]
    return Score(
        path.name, found.hit_rate, *sizes, f"hit rate at {found.topn}", len(model), True, sections
    )
