"""The design matrix of a regression: the fields as columns of numbers, a row for each document."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from firth._io.messages import some_of, warn
from firth._runtime.arrays import Doubles
from firth.analysis.bins import (
    MOST_SLICES,
    FieldValues,
    Slicing,
    certain_numbers,
    read_field,
    sliced,
)
from firth.corpus.corpus import Corpus
from firth.errors import InputError
from firth.text.fields.field_types import Kind

_MOST_KNOTS, _DOCUMENTS_FOR_A_KNOT = 4, 15
_LEAST_NUMERIC_SHARE = 0.9  # Of a field's distinct values.
_MICROSECONDS_IN_YEAR = 365.25 * 86_400e6
NEGLIGIBLE = 1e-6  # Of a column's variance.


class Term(NamedTuple):
    """One column: a standardised number, or an indicator of a group against the baseline group."""

    name: str
    column: Doubles  # NaN for a document that lacks the field.
    groups: tuple[str, str]  # What its low values and its high ones stand for.
    is_compared: np.ndarray | None = None  # For a category: the documents of those two groups.


def terms_of(corpus: Corpus, typed: str, option: str) -> list[Term]:
    values = read_field(corpus, typed)
    field = values.slicing.field
    if (numbers := _as_numbers(values)) is None:
        return _category_terms(corpus, typed, option, values.slicing)
    if lacking := int(np.isnan(numbers).sum()):
        warn(f"{lacking:,} documents have no {field} that is a number, and are left out.")
    deviation = np.nanstd(numbers)
    column = (numbers - np.nanmean(numbers)) / deviation
    return [Term(f"{field} +{deviation:.3g}", column, (f"low {field}", f"high {field}"))]


def _as_numbers(values: FieldValues) -> Doubles | None:
    """None for a field of categories. Two values are two groups, whatever they are."""
    slicing, cells, field = values
    if slicing.has_bins or field.kind is Kind.TEXT:
        return None
    distinct = sorted(set(cells) - {""})
    numbers = {cell: float(n) for cell, n in certain_numbers(distinct, field, True).items()}
    if field.kind is Kind.TIME and len(set(numbers.values())) <= 2 and len(numbers) > MOST_SLICES:
        numbers = {}  # Whole years are too coarse for these times, so fractions count too.
        for cell in distinct:
            if len(keys := field.sort_keys(cell)) > 1:
                raise field.ambiguity(cell)
            if keys:
                numbers[cell] = float(keys[0]) / _MICROSECONDS_IN_YEAR
    if len(set(numbers.values())) <= 2 or len(numbers) < _LEAST_NUMERIC_SHARE * len(distinct):
        return None
    return np.array([numbers.get(cell, np.nan) for cell in cells])


def _category_terms(corpus: Corpus, typed: str, option: str, slicing: Slicing) -> list[Term]:
    names, labels = sliced(corpus, typed, option)
    sizes = np.bincount(labels[labels >= 0])
    lone = [name for name, size in zip(names, sizes, strict=True) if size == 1]
    if lone and option == "--by":
        fault = (
            f"only one document has the {slicing.field} {some_of(lone)}, so chance cannot be judged"
        )
        if len(names) - len(lone) < 2:
            raise InputError(f"{fault}. Each group needs several documents.")
        warn(f"{fault} there. Such groups are left out.")
        labels = np.where(sizes[labels] == 1, -1, labels)
    # Periods are compared with the first, and other groups with the largest.
    baseline = int(np.argmax(sizes > 1 if slicing.has_bins else sizes))
    return [
        Term(
            f"{slicing.field}: {name} v {names[baseline]}",
            np.where(labels < 0, np.nan, labels == group),
            (names[baseline], name),
            np.isin(labels, (baseline, group)),
        )
        for group, name in enumerate(names)
        if group != baseline and group in labels
    ]


class Design:
    """The terms that are tested (`--by`), and the covariates that are held constant."""

    def __init__(self, corpus: Corpus, by: Sequence[str], adjust: Sequence[str]) -> None:
        tested = [terms_of(corpus, name, "--by") for name in by]
        self.terms = [term for terms in tested for term in terms]
        self._covariates = [term for name in adjust for term in terms_of(corpus, name, "--adjust")]
        columns = [term.column for term in (*self.terms, *self._covariates)]
        self.is_complete: Any = ~np.isnan(columns).any(axis=0)
        if not self.is_complete.any():
            raise InputError(f"no document has all of {', '.join([*by, *adjust])}.")
        documents = np.flatnonzero(self.is_complete)
        for index, (name, terms) in enumerate(zip(by, tested, strict=True)):
            others = [*by[:index], *by[index + 1 :], *adjust]
            is_repeated = Slicing.of(name).field in {Slicing.of(other).field for other in others}
            if is_repeated or all(self.residuals(term, documents) is None for term in terms):
                raise InputError(
                    f"{name} cannot be told apart from {' and '.join(others)}: in these documents, "
                    "one follows from the other. Leave one out."
                )

    def others(self, term: Term, documents: np.ndarray) -> Doubles:
        """An orthonormal basis of the intercept and all the other terms, for these documents."""
        columns = [np.ones(len(documents))]
        for other in (*self.terms, *self._covariates):
            if other is not term:
                columns.append(other.column[documents])
        # Language does not change along a straight line, and what a line misses would pass for an
        # effect. So a numeric covariate enters as a linear spline, with knots at its quantiles.
        distinct = np.unique(documents)
        knot_count = min(_MOST_KNOTS, len(distinct) // _DOCUMENTS_FOR_A_KNOT)
        quantiles = np.arange(1, knot_count + 1) / (knot_count + 1)
        for covariate in self._covariates:
            if covariate.is_compared is None:
                for knot in np.quantile(covariate.column[distinct], quantiles):
                    columns.append(np.maximum(covariate.column[documents] - knot, 0))
        basis, singular_values, _ = np.linalg.svd(np.transpose(columns), full_matrices=False)
        return np.asarray(basis[:, singular_values > NEGLIGIBLE * singular_values[0]])

    def residuals(self, term: Term, documents: np.ndarray) -> tuple[Doubles, Doubles] | None:
        """The term's column less its fit by the others, and their basis. None for an exact fit."""
        basis, column = self.others(term, documents), term.column[documents]
        residual = column - basis @ (basis.T @ column)
        return (residual, basis) if residual @ residual > NEGLIGIBLE * (column @ column) else None
