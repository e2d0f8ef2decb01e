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
    periods,
    read_field,
    sliced,
)
from firth.corpus.corpus import Corpus
from firth.corpus.groups import find_groups
from firth.errors import InputError
from firth.text.fields.field_types import Kind

FEWEST_UNITS = 4  # Documents or groups of them, on each side of a term.
_MOST_KNOTS = 4
_DOCUMENTS_FOR_A_KNOT = 15
_GROUPS_FOR_A_KNOT = 6
_LEAST_NUMERIC_SHARE = 0.9  # Of a field's distinct values.
_MICROSECONDS_IN_YEAR = 365.25 * 86_400e6
NEGLIGIBLE = 1e-6  # Of a column's variance.


class Term(NamedTuple):
    """One column: a standardised number, or an indicator of a group against the baseline group."""

    name: str
    column: Doubles  # NaN for a document that lacks the field.
    groups: tuple[str, str]  # What its low values and its high ones stand for.
    is_compared: np.ndarray | None = None  # For a category: the documents of those two groups.
    notes: tuple[str, ...] = ()  # On how its field was put in bins.


def terms_of(corpus: Corpus, typed: str, option: str) -> list[Term]:
    values = read_field(corpus, typed)
    field = values.slicing.field
    if (numbers := _as_numbers(values)) is None:
        return _category_terms(corpus, typed, option, values.slicing)
    if lacking := int(np.isnan(numbers).sum()):
        warn(f"{lacking:,} documents have no {field} that is a number, and are left out.")
    deviation = np.nanstd(numbers)
    column = (numbers - np.nanmean(numbers)) / deviation
    unit = " years" if values.type.kind is Kind.TIME and field != "year" else ""
    return [Term(f"{field} +{deviation:.3g}{unit}", column, (f"low {field}", f"high {field}"))]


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
    notes: list[str] = []
    if option == "--by":
        names, labels, notes = periods(corpus, typed)
    else:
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
            tuple(notes),
        )
        for group, name in enumerate(names)
        if group != baseline and group in labels
    ]


class Residuals(NamedTuple):
    """A term's column less its fit by the other terms, for weighted documents."""

    column: Doubles
    others: Doubles  # An orthonormal basis of the intercept and the other terms.


class Design:
    """The terms that are tested (`--by`), and the covariates that are held constant.

    Attributes:
        terms: The terms to test.
        is_complete: For each document, whether it has all the fields.
        groups: The independent units.
        notes: Sentences on the units and the bins.
    """

    def __init__(
        self, corpus: Corpus, by: Sequence[str], adjust: Sequence[str], cluster_by: str | None
    ) -> None:
        tested = [terms_of(corpus, name, "--by") for name in by]
        self.terms = [term for terms in tested for term in terms]
        self._covariates = [term for name in adjust for term in terms_of(corpus, name, "--adjust")]
        self._all_terms = [*self.terms, *self._covariates]
        self.is_complete: Any = ~np.isnan([term.column for term in self._all_terms]).any(axis=0)
        if not self.is_complete.any():
            raise InputError(f"no document has all of {', '.join([*by, *adjust])}.")
        self.groups = find_groups(
            corpus,
            cluster_by,
            [_values_of(terms) for terms in tested],
            tested_fields=[Slicing.of(name).field for name in by],
            constant_fields=[Slicing.of(name).field for name in adjust],
        )
        bin_notes = dict.fromkeys(note for term in self.terms for note in term.notes)
        self.notes = [self.groups.describe(), *bin_notes]

        documents = np.flatnonzero(self.is_complete)
        weights = np.ones(len(documents))
        for index, (name, terms) in enumerate(zip(by, tested, strict=True)):
            others = [*by[:index], *by[index + 1 :], *adjust]
            is_repeated = Slicing.of(name).field in {Slicing.of(other).field for other in others}
            if is_repeated or not any(self.residuals(term, documents, weights) for term in terms):
                raise InputError(
                    f"{name} cannot be told apart from {' and '.join(others)}: in these documents, "
                    "one follows from the other. Leave one out."
                )
        if self.groups.field:
            self._drop_terms_of_few_groups(documents)

    def lack_of_units(self, term: Term, documents: np.ndarray) -> str | None:
        """Say that these documents make too few units to test a term, or return None."""
        units, plural = self.groups.labels[documents], self.groups.plural
        if term.is_compared is None:
            if (count := len(np.unique(units))) < 2 * FEWEST_UNITS:
                return f"too few {plural}: {count}, where a test needs {2 * FEWEST_UNITS}"
            return None
        for value, side in enumerate(term.groups):
            is_on_side = term.is_compared[documents] & (term.column[documents] == value)
            if (count := len(np.unique(units[is_on_side]))) < FEWEST_UNITS:
                return f"too few {plural} in {side}: {count}, where a test needs {FEWEST_UNITS}"
        return None

    def residuals(self, term: Term, documents: np.ndarray, weights: Doubles) -> Residuals | None:
        """Regress the other terms out of this one, or return None if they fit it exactly.

        Each document's row is multiplied by its weight.
        """
        columns = np.transpose(self._other_columns(term, documents)) * weights[:, None]
        basis, singular_values, _ = np.linalg.svd(columns, full_matrices=False)
        basis = basis[:, singular_values > NEGLIGIBLE * singular_values[0]]
        column = term.column[documents] * weights
        residual = column - basis @ (basis.T @ column)
        if residual @ residual <= NEGLIGIBLE * (column @ column):
            return None
        return Residuals(residual, basis)

    def _other_columns(self, term: Term, documents: np.ndarray) -> list[Doubles]:
        columns = [np.ones(len(documents))]
        columns += [other.column[documents] for other in self._all_terms if other is not term]
        # Language does not change along a straight line, and what a line misses would pass for an
        # effect. So a numeric covariate enters as a linear spline, with knots at its quantiles.
        for covariate in self._covariates:
            if covariate.is_compared is None:
                values = covariate.column[documents]
                for knot in np.quantile(values, self._knot_quantiles(documents)):
                    columns.append(np.maximum(values - knot, 0))
        return columns

    def _knot_quantiles(self, documents: np.ndarray) -> Doubles:
        groups = len(np.unique(self.groups.labels[documents]))
        count = min(
            _MOST_KNOTS, len(documents) // _DOCUMENTS_FOR_A_KNOT, groups // _GROUPS_FOR_A_KNOT
        )
        return np.arange(1, count + 1) / (count + 1)

    def _drop_terms_of_few_groups(self, documents: np.ndarray) -> None:
        """Leave out the terms that no word could be tested on. They are still held constant."""
        lacks = [self.lack_of_units(term, documents) for term in self.terms]
        self.terms = [term for term, lack in zip(self.terms, lacks, strict=True) if not lack]
        reasons = "; ".join(dict.fromkeys(filter(None, lacks)))
        field = self.groups.field
        if not self.terms:
            raise InputError(
                f"nothing can be tested ({reasons}). Documents with the same {field} are alike, so "
                f"with so few, a difference between the sides cannot be told from one between "
                f"values of {field}. To ask only whether these very texts differ, pass "
                "--cluster-by none."
            )
        if reasons:
            warn(f"some comparisons are left out ({reasons}).")


def _values_of(terms: list[Term]) -> np.ndarray:
    """Give each document's value of the field that these terms share, as `find_groups` takes it."""
    if terms[0].is_compared is None:
        return terms[0].column
    labels = np.where(np.isnan(terms[0].column), -1, 0)
    for number, term in enumerate(terms, 1):
        labels[term.column == 1] = number
    return labels
