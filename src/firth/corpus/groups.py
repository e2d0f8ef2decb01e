"""Groups of documents, such as an author's, which tests and intervals treat as one unit.

One author's documents are alike. If they also share the tested field, as a president's speeches
share his party, then a test that counts them as independent takes his habits for his party's. So
permutations and bootstraps move whole groups.

Unless `--cluster-by` names the field of the groups, `find_groups` looks for one:

1. It must not be a date, or a field that the analysis uses already. Many authors stay the units
   even if they are held constant, as that allows for an author's mean, but not for its changes.
2. Its groups must *agree* on the tested field. Agreement is the share of that field's variance that
   lies between the groups, beyond what chance gives: the adjusted R squared.
3. A field whose name says that it holds authors comes first, however few they are. Any other needs
   ten groups, as a field with fewer is more likely a category. The one with fewest groups wins.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np

from firth._io.messages import counted
from firth._runtime.arrays import Longs
from firth.config.options import Option
from firth.text.fields.field_types import Kind, is_name_of_time
from firth.text.fields.survey import Survey
from firth.text.sources.selection import no_such_field
from firth.text.tables.layout import folded

if TYPE_CHECKING:
    from firth.corpus.corpus import Corpus

NO_GROUPS = "none"
_MANY_GROUPS = 10
_LEAST_AGREEMENT = 0.5
_LEAST_AGREEMENT_OF_AUTHORS = 0.1  # Even authors who lean to a side lend it their habits.
_MOST_GROUPS_PER_DOCUMENT = 0.9  # With more, the field all but numbers the documents.
_NAME_OF_AN_AUTHOR = re.compile(
    r"(author|writer|speaker|president|sender|user|reviewer|creator|person|participant|respondent"
    r"|interviewee|informant|artist|poet|judge|member|mp|who|screen|f[öo]rfattare|forfatter|talare"
    r"|autor|autore|auteur|verfasser)s?[ _.-]?(id|name|namn)?"
)
_NAME_OF_A_PERIOD = re.compile(r"decade|century|period|era|month|week|quarter")
_PLACE_FIELDS = ("file", "folder")


@dataclass(frozen=True, kw_only=True)
class GroupOptions:
    """What counts as one independent unit of text."""

    HEADING = "Metadata"

    cluster_by: Annotated[
        str | None,
        Option(
            "The field, such as author, whose documents are permuted and resampled together. By "
            "default it is found from the fields. With none, each document counts by itself.",
            placeholder="FIELD",
        ),
    ] = None


class Groups(NamedTuple):
    """The independent units of a corpus: groups of documents, or else the documents themselves."""

    field: str | None  # None if each document is a unit.
    labels: Longs  # The number of each document's group.
    names: list[str]  # The field's values, by number. A document that lacks one has a later number.
    passed_over: str | None = None  # A field that agrees with the tested one, but has few values.

    @property
    def plural(self) -> str:
        """What a message calls the units, as in "too few groups by author"."""
        return f"groups by {self.field}" if self.field else "documents"

    def name_of(self, group: int) -> str | None:
        """Give the field's value in a group, or None if the group is a document without one."""
        return self.names[group] if group < len(self.names) else None

    def describe(self) -> str:
        """Say which unit is used, in plain sentences that name no value of a field."""
        if self.field:
            groups = counted(len(np.unique(self.labels)), "groups")
            return f"Documents with the same {self.field} count as one unit ({groups})."
        text = "Each document counts as independent."
        if self.passed_over:
            text += (
                f" The field {self.passed_over} goes with the tested one, but has few values. If "
                f"they are authors or sources, pass --cluster-by {self.passed_over}."
            )
        return text

    def members(self) -> list[Longs]:
        """List the documents of each group, in the corpus's order."""
        order = np.argsort(self.labels, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.labels[order])) + 1)

    def shuffled(self, random: np.random.RandomState) -> Longs:
        """Put the groups in a random order, and return their documents in that order."""
        places = random.permutation(self.labels.max() + 1)
        return np.argsort(places[self.labels], kind="stable")

    def drawn(self, random: np.random.RandomState) -> Longs:
        """Draw as many groups as there are, with replacement, and return their documents."""
        if self.field is None:  # There may be millions, which are too many to list one by one.
            return random.randint(len(self.labels), size=len(self.labels))
        members = self.members()
        drawn = random.randint(len(members), size=len(members))
        return np.concatenate([members[group] for group in drawn])


def find_groups(
    corpus: "Corpus",
    cluster_by: str | None,
    tested: Sequence[np.ndarray] = (),
    tested_fields: Iterable[str] = (),
    constant_fields: Collection[str] = (),
) -> Groups:
    """Group the documents as `cluster_by` asks, or else by the field that suits the test.

    Each array of `tested` has a value for each document: a slice's number as an integer, with -1
    for none, or a quantity as a float, with NaN for none. With nothing tested, only a field of
    authors is taken. `constant_fields` are those that the analysis holds constant.
    """
    documents = Groups(None, np.arange(len(corpus.document_ends)), [])
    if cluster_by is not None and folded(cluster_by) == NO_GROUPS:
        return documents
    fields = {name for fields in corpus.fields() for name in fields}
    if cluster_by is not None:
        if folded(cluster_by) not in fields:
            raise no_such_field(folded(cluster_by), corpus.name, fields)
        return _groups_by(corpus, [folded(cluster_by)])[0]

    # Fields that firth adds for its own use have names that cannot be printed.
    names = sorted(name for name in fields - set(tested_fields) if name.isprintable())
    authors = _groups_by(corpus, [name for name in names if _NAME_OF_AN_AUTHOR.fullmatch(name)])
    authors = [
        groups
        for groups in authors
        if _are_authors_to_group(groups, tested)
        and (groups.field not in constant_fields or _count(groups) >= _MANY_GROUPS)
    ]
    if authors or not tested:
        return min(authors, key=_count, default=documents)

    names = [name for name in names if name not in constant_fields and not _is_about_time(name)]
    others = [
        groups
        for groups in _groups_by(corpus, names)
        if _count(groups) <= _MOST_GROUPS_PER_DOCUMENT * len(groups.labels)
        and _best_agreement(groups, tested) >= _LEAST_AGREEMENT
        and not _holds_times(groups)
    ]
    if with_many := [groups for groups in others if _count(groups) >= _MANY_GROUPS]:
        return min(with_many, key=_count)
    with_few = [groups.field for groups in others if groups.field not in _PLACE_FIELDS]
    return documents._replace(passed_over=with_few[0] if with_few else None)


def _groups_by(corpus: "Corpus", names: list[str]) -> list[Groups]:
    """Group the documents by each of these fields, in one pass."""
    if not names:
        return []
    labels = np.full((len(names), len(corpus.document_ends)), -1)
    numbers: list[dict[str, int]] = [{} for _ in names]
    values: list[list[str]] = [[] for _ in names]
    for document, fields in enumerate(corpus.fields()):
        for index, name in enumerate(names):
            if name in fields:
                number = numbers[index].setdefault(folded(fields[name]), len(values[index]))
                if number == len(values[index]):
                    values[index].append(fields[name])
                labels[index, document] = number
    for column, known in zip(labels, values, strict=True):
        is_lacking = column < 0
        column[is_lacking] = len(known) + np.arange(is_lacking.sum())
    return list(map(Groups, names, labels, values))


def _count(groups: Groups) -> int:
    return int(groups.labels.max()) + 1


def _is_about_time(name: str) -> bool:
    return is_name_of_time(name) or bool(_NAME_OF_A_PERIOD.fullmatch(name))


def _holds_times(groups: Groups) -> bool:
    return Survey(groups.field or "", groups.names).field_type().kind is Kind.TIME


def _are_authors_to_group(groups: Groups, tested: Sequence[np.ndarray]) -> bool:
    count = _count(groups)
    if count == 1:  # The study is of that one author.
        return False
    if count == len(groups.labels):  # It matters only if the few documents would be cut in blocks.
        return count < _MANY_GROUPS
    return not tested or _best_agreement(groups, tested) >= _LEAST_AGREEMENT_OF_AUTHORS


def _best_agreement(groups: Groups, tested: Sequence[np.ndarray]) -> float:
    return max(_agreement(groups.labels, values) for values in tested)


def _agreement(labels: Longs, values: np.ndarray) -> float:
    """Give 1 if each group has one value, and about 0 if the groups say nothing of the values."""
    is_category = values.dtype.kind == "i"
    is_known = values >= 0 if is_category else ~np.isnan(values)
    values = values[is_known]
    _, labels, sizes = np.unique(labels[is_known], return_inverse=True, return_counts=True)
    if len(sizes) == len(values):
        return 0
    columns = (values == value for value in np.unique(values)) if is_category else [values]
    within = total = 0.0
    for column in columns:
        means = np.bincount(labels, column) / sizes
        within += np.sum((column - means[labels]) ** 2) / (len(values) - len(sizes))
        total += np.var(column, ddof=1)
    return float(1 - within / total) if total else 0
