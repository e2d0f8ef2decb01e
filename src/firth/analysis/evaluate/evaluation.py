"""Scoring a model on a test set: analogies, rated pairs of words or sentences, or baskets."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.files import StrPath
from firth._runtime.arrays import Floats
from firth.analysis.evaluate.options import EvaluationOptions, HitRateOptions, ScoringOptions
from firth.analysis.evaluate.sets import Analogy, Pair, read_set
from firth.config.options import Given, flag, group_of, options_of
from firth.config.signatures import takes_options
from firth.errors import InputError, SettingsError
from firth.model.loading import as_model
from firth.model.model import Model
from firth.model.search import nearest, unit
from firth.text.options import is_grouped

_SENTENCES = "spearman of sentences"
_FEWEST_SPACES = 5  # A set is of sentences if its median pair has so many.
_ADVICE_FOR_ITEMS = (
    "This is a model of items. To score it on baskets, give --baskets if each line is a basket, "
    "or --column and --group-by if each row is an item."
)


@dataclass(frozen=True)
class Section:
    """A model's score on one part of a test set.

    Attributes:
        name: The part's name, as the file gives it.
        score: The score, or None if too few questions could be answered.
        answered: The number of questions whose words are all among the model's top words.
        total: The number of questions.
    """

    name: str
    score: float | None
    answered: int
    total: int


@dataclass(frozen=True)
class Score(Section):
    """The result of `firth.evaluate`: a model's score on one test set.

    Attributes:
        name: The file's name.
        score: The share of right answers, Spearman's correlation or the hit rate. It is None if
            too few questions could be answered.
        answered: The number of questions whose words are all among the model's top words.
        total: The number of questions.
        measure: "accuracy", "spearman", "spearman of sentences" or "hit rate at 10".
        top: How many of the model's words were used.
        case_sensitive: Whether letter case was heeded.
        sections: The score on each section of analogies. For baskets, these are the NDCG and
            the scores of the baselines of `hit_rate`.

    Example:
        >>> lines = [": plurals", "law laws treaty treaties", "law laws wug wugs"]
        >>> with open("analogies.txt", "w") as file:
        ...     print(*lines, sep="\\n", file=file)
        >>> score = firth.evaluate(model, "analogies.txt")
        >>> [(section.name, section.answered, section.total) for section in score.sections]
        [('plurals', 1, 2)]
    """

    measure: str
    top: int
    case_sensitive: bool
    sections: list[Section]

    @property
    def protocol(self) -> str:
        """The conditions of the test, to report beside the score."""
        if self.measure == _SENTENCES:
            return "the cosine of two sentences is that of `embed`, or 0 if one has no known word."
        if self.measure.startswith("hit"):
            return (
                "a known item of each basket is held out at random, or the last item of each "
                "sequence, which is a miss if the model lacks it."
            )
        case = "case counts" if self.case_sensitive else "case is ignored"
        return f"the top {self.top:,} words; {case}; a question with another word is left out."

    def shown(self, score: float | None) -> str:
        """Format this score or a section's: an accuracy as a percentage, and None as a dash."""
        if score is None:
            return "-"
        return f"{score:.1%}" if self.measure == "accuracy" else f"{score:.3f}"


@dataclass(frozen=True)
class _EvaluateParameters(ScoringOptions):
    model: Model | StrPath
    path: StrPath


@takes_options(_EvaluateParameters)
def evaluate(model: Model | StrPath, path: StrPath, *, given: Given) -> Score:
    """Score a model on a file of analogies, or of pairs that people have rated for similarity.

    An analogy is answered by 3CosAdd. Pairs are scored by Spearman's correlation between their
    ratings and their cosines. A question with a word that the model lacks is left out.

    Args:
        model: A model, or its path.
        path: The test set. Each row has four words, or two words or sentences and a rating.
            Such a set takes the options `max_vocab`, `case_sensitive` and `encoding`. With
            `group_by` or `baskets`, it holds baskets instead, and takes those of `hit_rate`.

    Returns:
        The score, with the number of questions that could be answered.

    Example:
        >>> with open("pairs.txt", "w") as file:
        ...     print("army navy 9", "army tariff 1", "army wug 5", sep="\\n", file=file)
        >>> score = firth.evaluate(model, "pairs.txt")
        >>> score.measure, round(score.score, 2), score.answered, score.total
        ('spearman', 1.0, 2, 3)
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"evaluate takes the path of one test set, not {type(path).__name__}. "
            "For several sets, call it once for each."
        )
    model, path = as_model(model), Path(path)
    given = {name: value for name, value in given.items() if value is not False}
    if is_grouped(given):
        _refuse_others(given, HitRateOptions, "applies to analogies and pairs, not to baskets.")
        return _score_baskets(model, path, given)

    _refuse_others(given, EvaluationOptions, "applies only with --group-by or --baskets.")
    settings = group_of(EvaluationOptions, given)
    try:
        questions = read_set(path, settings.codec)
    except InputError as error:
        if is_grouped(model.settings) and path.is_file():
            raise InputError(f"{error} {_ADVICE_FOR_ITEMS}") from None
        raise
    pairs = [question for question in questions if isinstance(question, Pair)]
    analogies = [question for question in questions if isinstance(question, Analogy)]
    if analogies:
        return _score_analogies(_TopWords(model, settings), path.name, analogies)
    if np.median([" ".join(pair.words).count(" ") for pair in pairs]) >= _FEWEST_SPACES:
        return _score_sentence_pairs(model, path.name, pairs)
    return _score_word_pairs(_TopWords(model, settings), path.name, pairs)


def _refuse_others(given: Given, group: type, reason: str) -> None:
    """Refuse an option that is for another kind of test set than this group is."""
    others = [name for name in given if name not in options_of(group) and name != "quiet"]
    if others:
        raise SettingsError(f"{flag(others[0])} {reason}")


WordRows = list[int]  # The rows of a word's forms, which differ in case. The most frequent first.


class _TopWords:
    """The words that a test may use. Of forms that differ only in case, the commonest is asked."""

    def __init__(self, model: Model, settings: EvaluationOptions) -> None:
        self.case_sensitive = settings.case_sensitive
        self.matrix = model.matrix[: settings.max_vocab]
        self.lengths = model.row_lengths[: settings.max_vocab]
        self._rows: dict[str, WordRows] = {}
        for row, word in enumerate(model.words[: settings.max_vocab]):
            self._rows.setdefault(self._fold(str(word)), []).append(row)

    def _fold(self, word: str) -> str:
        return unicodedata.normalize("NFC", word if self.case_sensitive else word.casefold())

    def find(self, words: Iterable[str]) -> list[WordRows]:
        """Find the rows of each word of a question, or nothing if one of the words is missing."""
        found = [self._rows.get(self._fold(word), []) for word in words]
        return found if all(found) else []

    def vectors(self, questions: list[list[WordRows]], position: int) -> Floats:
        """Give the unit vector of the word at this position in each question."""
        return unit(self.matrix[[question[position][0] for question in questions]])


def _score_analogies(top_words: _TopWords, name: str, analogies: list[Analogy]) -> Score:
    marks = _mark_analogies(top_words, analogies)
    marks_by_section = defaultdict(list)
    for analogy, mark in zip(analogies, marks, strict=True):
        if analogy.section:
            marks_by_section[analogy.section].append(mark)
    return Score(
        **vars(_accuracy(name, marks)),
        measure="accuracy",
        top=len(top_words.matrix),
        case_sensitive=top_words.case_sensitive,
        sections=[_accuracy(section, marks) for section, marks in marks_by_section.items()],
    )


def _mark_analogies(top_words: _TopWords, analogies: list[Analogy]) -> list[bool | None]:
    """Tell for each analogy whether the model is right, or give None if it lacks a word."""
    questions = [top_words.find(analogy.words) for analogy in analogies]
    answerable = [question for question in questions if question]
    a, b, c = (top_words.vectors(answerable, position) for position in range(3))
    excluded = [a_rows + b_rows + c_rows for a_rows, b_rows, c_rows, _ in answerable]
    answers = iter(nearest(top_words.matrix, top_words.lengths, b - a + c, 1, excluded))

    marks: list[bool | None] = []
    for question in questions:
        if question:
            best_rows, _ = next(answers)
            marks.append(any(row in question[3] for row in best_rows))
        else:
            marks.append(None)
    return marks


def _accuracy(name: str, marks: list[bool | None]) -> Section:
    answered = len(marks) - marks.count(None)
    return Section(name, marks.count(True) / answered if answered else None, answered, len(marks))


def _score_word_pairs(top_words: _TopWords, name: str, pairs: list[Pair]) -> Score:
    answerable, ratings = [], []
    for pair in pairs:
        if rows := top_words.find(pair.words):
            answerable.append(rows)
            ratings.append(pair.rating)
    cosines = np.sum(top_words.vectors(answerable, 0) * top_words.vectors(answerable, 1), axis=1)
    return Score(
        name=name,
        score=_spearman(cosines, ratings),
        answered=len(answerable),
        total=len(pairs),
        measure="spearman",
        top=len(top_words.matrix),
        case_sensitive=top_words.case_sensitive,
        sections=[],
    )


def _score_sentence_pairs(model: Model, name: str, pairs: list[Pair]) -> Score:
    first = unit(model.embed((pair.words[0] for pair in pairs), quiet=True))
    second = unit(model.embed((pair.words[1] for pair in pairs), quiet=True))
    return Score(
        name=name,
        score=_spearman(np.sum(first * second, axis=1), [pair.rating for pair in pairs]),
        answered=int(np.sum(first.any(axis=1) & second.any(axis=1))),
        total=len(pairs),
        measure=_SENTENCES,
        top=len(model),
        case_sensitive=model.tokenizer.keep_case,
        sections=[],
    )


def _spearman(cosines: Any, ratings: list[float]) -> float | None:
    from scipy.stats import spearmanr

    if len(set(ratings)) < 2 or len(set(cosines)) < 2:
        return None
    return float(spearmanr(cosines, ratings).statistic)


def _score_baskets(model: Model, path: Path, options: dict[str, Any]) -> Score:
    from firth.analysis.evaluate.hit_rate import hit_rate

    result = hit_rate(model, path, **options)
    other_scores = {
        "NDCG": result.ndcg,
        "popularity, hit rate": result.popularity_hit_rate,
        "popularity, NDCG": result.popularity_ndcg,
        "counts, hit rate": result.counts_hit_rate,
        "counts, NDCG": result.counts_ndcg,
        "item-kNN, hit rate": result.knn_hit_rate,
        "item-kNN, NDCG": result.knn_ndcg,
    }
    return Score(
        name=path.name,
        score=result.hit_rate,
        answered=result.answered,
        total=result.total,
        measure=f"hit rate at {result.topn}",
        top=len(model),
        case_sensitive=True,
        sections=[
            Section(name, score, result.answered, result.total)
            for name, score in other_scores.items()
            if score is not None
        ],
    )
