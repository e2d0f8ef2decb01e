"""The fields of a regression, as columns of numbers with a row for each document."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from firth._io.messages import some_of, warn
from firth.analysis.bins import Slicing, sliced, values_of
from firth.analysis.statistics.control import Numbers
from firth.corpus.corpus import Corpus
from firth.errors import InputError
from firth.text.fields.cells import number_in
from firth.text.tables.layout import is_number

_DATE = re.compile(r"[\d\W]*(?:[^\W\d]{1,9}[\d\W]*)?(?<=[\dZ])")
_MOST_BENDS, _DOCUMENTS_FOR_A_BEND = 4, 15
NEGLIGIBLE = 1e-6  # Of a column's variance.


class Term(NamedTuple):
    name: str
    column: Numbers  # NaN for a document that lacks the field.
    groups: tuple[str, str]  # What its low values and its high ones stand for.
    is_compared: np.ndarray | None = None  # For a category: the documents of those two groups.


def _numbers(slicing: Slicing, values: list[str]) -> Numbers | None:
    """Two values are two groups, whatever they are."""
    distinct = set(values) - {""}
    numbers = {
        own: number_in(slicing.field, own)
        for own in distinct
        if is_number(own) or (_DATE.fullmatch(own) and not own.isalnum())
    }
    usable = set(numbers.values()) - {None}
    is_numeric = len(usable) > 2 and len(numbers) >= 0.9 * len(distinct)
    if slicing.width or slicing.starts or not is_numeric:
        return None
    return np.array([numbers.get(own) for own in values], np.float64)


def terms_of(corpus: Corpus, typed: str, option: str) -> list[Term]:
    slicing, values = values_of(corpus, typed)
    field = slicing.field
    if (numbers := _numbers(slicing, values)) is not None:
        if lacking := int(np.isnan(numbers).sum()):
            warn(f"{lacking:,} documents have no {field} that is a number, and are left out.")
        deviation = np.nanstd(numbers)
        column = (numbers - np.nanmean(numbers)) / deviation
        return [Term(f"{field} +{deviation:.3g}", column, (f"low {field}", f"high {field}"))]
    names, labels = sliced(corpus, typed, option)
    sizes = np.bincount(labels[labels >= 0])
    lone = [name for name, size in zip(names, sizes, strict=True) if size == 1]
    if lone and option == "--by":
        fault = f"only one document has the {field} {some_of(lone)}, so chance cannot be judged"
        if len(names) - len(lone) < 2:
            raise InputError(f"{fault}. Each group needs several documents.")
        warn(f"{fault} there. Such groups are left out.")
        labels = np.where(sizes[labels] == 1, -1, labels)
    # Periods are compared with the first, and other groups with the largest.
    is_ordered = slicing.width or slicing.starts
    base = int(np.argmax(sizes > 1 if is_ordered else sizes))
    return [
        Term(
            f"{field}: {name} v {names[base]}",
            np.where(labels < 0, np.nan, labels == at),
            (names[base], name),
            np.isin(labels, (base, at)),
        )
        for at, name in enumerate(names)
        if at != base and at in labels
    ]


class Design:
    def __init__(self, corpus: Corpus, by: Sequence[str], adjust: Sequence[str]) -> None:
        own = [(name, terms_of(corpus, name, "--by")) for name in by]
        others = [(name, terms_of(corpus, name, "--adjust")) for name in adjust]
        self.terms = [term for _, terms in own for term in terms]
        self._held = [term for _, terms in others for term in terms]
        columns = [term.column for term in (*self.terms, *self._held)]
        self.is_complete: Any = ~np.isnan(columns).any(axis=0)
        if not self.is_complete.any():
            raise InputError(f"no document has all of {', '.join([*by, *adjust])}.")
        documents = np.flatnonzero(self.is_complete)
        for at, (name, terms) in enumerate(own):
            rest = [other for other, _ in own[:at] + own[at + 1 :] + others]
            is_twin = Slicing.of(name).field in {Slicing.of(other).field for other in rest}
            if is_twin or all(self.residuals(term, documents) is None for term in terms):
                raise InputError(
                    f"{name} cannot be told apart from {' and '.join(rest)}: in these documents, "
                    "one follows from the other. Leave one out."
                )

    def others(self, term: Term, documents: np.ndarray) -> Numbers:
        """An orthonormal basis of all else that is in the regression, for these rows."""
        columns = [np.ones(len(documents))]
        columns += [own.column[documents] for own in (*self.terms, *self._held) if own is not term]
        distinct = np.unique(documents)
        bends = min(_MOST_BENDS, len(distinct) // _DOCUMENTS_FOR_A_BEND)
        # Language does not change along a straight line, and the rest would pass for an effect.
        for own in (own for own in self._held if own.is_compared is None):
            knots = np.quantile(own.column[distinct], np.arange(1, bends + 1) / (bends + 1))
            columns += [np.maximum(own.column[documents] - knot, 0) for knot in knots]
        basis, strengths, _ = np.linalg.svd(np.transpose(columns), full_matrices=False)
        return np.asarray(basis[:, strengths > NEGLIGIBLE * strengths[0]])

    def residuals(self, term: Term, documents: np.ndarray) -> tuple[Numbers, Numbers] | None:
        """What the others leave of the term's column, if anything; and their basis."""
        basis, column = self.others(term, documents), term.column[documents]
        left = column - basis @ (basis.T @ column)
        return (left, basis) if left @ left > NEGLIGIBLE * (column @ column) else None
