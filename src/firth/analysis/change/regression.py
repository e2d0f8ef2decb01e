"""`regress`: is a word used in other contexts by one group of documents than by another?

This is embedding regression (Rodriguez, Spirling and Stewart, 2023). It needs one model for the
whole corpus, and none for each group. The steps are:

1. Give each use of the word a vector, from the words around it (`retrieval/uses.py`).
2. Turn the documents' fields into terms, such as "party: whig v democratic" (`terms.py`).
3. Regress the uses' vectors on the terms. A term's coefficient is the vector from one group's mean
   use to the other's, with the other terms held constant.
4. Take its squared length as the effect, and test that against zero (`statistics/clustered.py`).
   The independent units are the documents, or groups of them such as an author's.
5. Control the false discovery rate over all the words and terms, and place each effect among those
   of words of like frequency (`screening.py`).
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from firth._io.messages import note
from firth._runtime.blas import one_thread
from firth.analysis.change.fitting import Fit
from firth.analysis.change.options import RegressionOptions
from firth.analysis.change.screening import Finding, Screen
from firth.analysis.change.terms import Design
from firth.analysis.records import Records
from firth.analysis.retrieval.options import PASSAGE_WIDTH
from firth.analysis.retrieval.passages import frequent
from firth.analysis.retrieval.uses import UseVectors, quoted
from firth.analysis.shared_space import SharedSpace
from firth.analysis.statistics.false_discovery import FALSE_DISCOVERY_RATE
from firth.analysis.statistics.placebo import describe_verdicts, stands_out, verdict_of
from firth.analysis.word_tests import neighbours_by_group, place_in_list
from firth.config.options import Given, group_of
from firth.corpus.corpus import Corpus
from firth.model.model import Model
from firth.text.quoting.concordance import Passage
from firth.text.quoting.transcript import Transcript

_MOST_QUOTED_IN_A_SCREEN = 100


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
        percentile: Where the effect stands among those of words of like frequency, from 0 to 100.
            It is None if too few of them can be tested.
        stands_out: Whether the effect is significant, and its percentile is 95 or more.
        verdict: "stands out", "differs, but not unusually" or "no difference found".
        cluster_by: The field whose documents count as one unit, or None if each counts by itself.
        units: How many independent units the uses are in.
        carried_by: The value of that field, such as an author, that gives most of the difference
            by itself. It is None if none does, or if the effect is not above 0.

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
    percentile: float | None
    stands_out: bool
    verdict: str
    cluster_by: str | None
    units: int
    carried_by: str | None

    def rows(self) -> list[dict[str, Any]]:
        """Flatten the effect into one row, without its passages, as `--csv` prints it."""
        names = list(vars(self))
        row = {name: getattr(self, name) for name in names[: names.index("neighbours")]}
        for role, (group, near) in zip(("base", "other"), self.neighbours.items(), strict=True):
            row[role] = group
            row[f"near_{role}"] = " ".join(map(str, near))
        return [row | {name: getattr(self, name) for name in names[names.index("percentile") :]}]


class Regression(Records[Effect]):
    """The result of `firth.regress`: a list with an `Effect` for each word and term.

    It also has `to_pandas()` and `to_polars()`.

    Attributes:
        model: The model that gave the uses their vectors.
        corpus: The corpus's sizes and fingerprint.
        by: The fields that were tested.
        adjust: The fields that were held constant.
        cluster_by: The field whose documents count as one unit, or None if each counts by itself.
        notes: Sentences on those units, and on any bins that were joined.
        is_screen: Whether the whole vocabulary was tested. If so, the list is `ranked()` already,
            and only its first 100 effects have passages.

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
        design: Design,
        is_screen: bool,
    ) -> None:
        super().__init__(effects)
        self.model = model
        self.corpus = corpus
        self.by = list(options.by or ())
        self.adjust = list(options.adjust or ())
        self.cluster_by = design.groups.field
        self.notes = design.notes
        self.is_screen = is_screen

    def ranked(self) -> Records[Effect]:
        """Sort the effects: those that stand out, then the other significant ones, then the rest.

        Returns:
            The effects. The significant ones go by their size, and the rest by their p-value.

        Example:
            >>> result = firth.regress(
            ...     speeches, words="war,energy", names="{year:d}{}", by="year:1900", model=model
            ... )
            >>> [effect.word for effect in result.ranked()]
            ['energy', 'war']
        """
        return Records(sorted(self, key=_place_in_list))

    def summary(self) -> str:
        """State the finding in plain words.

        Returns:
            How many words differ and how many stand out, and then a line for each of the `notes`.

        Example:
            >>> result = firth.regress(
            ...     speeches, words="economy", names="{year:d}{}", by="year:1900", model=model
            ... )
            >>> result.summary().splitlines()[-1]
            'Each document counts as independent.'
        """
        has_one_term = len({effect.term for effect in self}) == 1
        verdicts = [effect.verdict for effect in self]
        finding = describe_verdicts(verdicts, "words" if has_one_term else "comparisons")
        return "\n".join([finding, *self.notes])


def regress_words(source: Any, given: Given) -> Regression:
    """Test each of the given words, or else the whole vocabulary, against each term of `by`."""
    options, words = group_of(RegressionOptions, given), given.get("words")
    by, adjust = options.by or (), options.adjust or ()
    with SharedSpace(source, given, [*by, *adjust]) as space:
        corpus, transcript, seed = space.corpus, space.transcript, space.seed
        design = Design(corpus, by, adjust, options.cluster_by)
        note(" ".join(design.notes), bool(given.get("quiet")))
        spellings = None if words is None else frequent(words, corpus)
        model = space.model()
        use_vectors = UseVectors(corpus, model, space.pool)

    with one_thread():
        findings = Screen(corpus, use_vectors, design, seed, options.passages).findings(spellings)
        neighbours = _neighbours([finding.fit for finding in findings], model)
    effects = [
        _effect(finding, near, design) for finding, near in zip(findings, neighbours, strict=True)
    ]
    order = list(range(len(effects)))
    if words is None:
        order.sort(key=lambda index: _place_in_list(effects[index]))
    to_quote = order[:_MOST_QUOTED_IN_A_SCREEN] if words is None else order
    passages = _passages([findings[index].fit for index in to_quote], transcript, corpus)
    for index, quotations in zip(to_quote, passages, strict=True):
        effects[index].passages.extend(quotations)
    in_order = (effects[index] for index in order)
    return Regression(in_order, model, corpus.facts, options, design, is_screen=words is None)


def _place_in_list(effect: Effect) -> tuple[int, float, float]:
    return place_in_list(effect.verdict, effect.effect, effect.p_value, effect.significant)


def _neighbours(fits: list[Fit], model: Model) -> list[dict[str, list[Any]]]:
    words, groups = [fit.word for fit in fits], [fit.term.groups for fit in fits]
    return neighbours_by_group(model, words, groups, [fit.group_means for fit in fits])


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


def _effect(finding: Finding, neighbours: dict[str, list[Any]], design: Design) -> Effect:
    fit, q_value, percentile = finding
    is_significant = q_value <= FALSE_DISCOVERY_RATE
    return Effect(
        word=fit.word,
        term=fit.term.name,
        effect=fit.effect,
        low=fit.effect - fit.margin,
        high=fit.effect + fit.margin,
        p_value=fit.p_value,
        q_value=q_value,
        significant=is_significant,
        uses=fit.uses,
        documents=fit.documents,
        neighbours=neighbours,
        passages=[],
        percentile=percentile,
        stands_out=stands_out(is_significant, percentile),
        verdict=verdict_of(is_significant, percentile),
        cluster_by=design.groups.field,
        units=fit.units,
        carried_by=fit.carried_by if fit.effect > 0 else None,
    )
