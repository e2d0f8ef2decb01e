"""Keeping the documents that `--where` asks for.

A field's type is known only when all of its values have been seen, but a corpus may be readable
only once. So each document is judged at once if every possible type would judge it alike. From the
first one in doubt on, those that might be kept are put aside, and judged at the end.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from firth._io.messages import counted, note, some_of, warn
from firth._runtime.memory import Budget
from firth.errors import InputError
from firth.text.documents import Document
from firth.text.fields.cells import Fields
from firth.text.fields.conditions import Condition, Match
from firth.text.fields.field_types import FieldType, Kind
from firth.text.fields.survey import Survey
from firth.text.fields.times import LARGEST_YEAR
from firth.text.spooling import DocumentSpool
from firth.text.tables.layout import folded

_EXAMPLES = 8
_REMEMBERED_CELLS = 1 << 12
_SHARE_OF_MEMORY = 0.05


@dataclass
class _Tally:
    """What one condition has met."""

    values: int = 0  # Documents that have the field.
    matches: int = 0  # Those that match, or may.
    whole_matches: int = 0  # Those whose value is all of a typed list, commas included.
    unreadable: int = 0
    examples: dict[str, None] = field(default_factory=dict)
    unreadable_examples: dict[str, None] = field(default_factory=dict)

    def merge(self, other: "_Tally") -> None:
        self.values += other.values
        self.matches += other.matches
        self.whole_matches += other.whole_matches
        self.unreadable += other.unreadable
        self.examples |= other.examples
        self.unreadable_examples |= other.unreadable_examples


class _Prospect(NamedTuple):
    """What may yet happen to a document, once the types of its fields are known."""

    may_be_kept: bool
    may_be_dropped: bool


class Selection:
    """The conditions of one reading of a corpus, and what they have met so far."""

    def __init__(
        self, where: Iterable[str], typed_fields: Iterable[str], memory: int | str | None
    ) -> None:
        """`typed_fields` are others whose types should be learned from all the documents."""
        self.conditions = list(map(Condition, where))
        names = [condition.name for condition in self.conditions if condition.needs_type]
        names += map(folded, typed_fields) if self.conditions else ()
        self._surveys = {name: Survey(name) for name in names}
        self._memory = memory
        self._tallies = [_Tally() for _ in self.conditions]
        self._possible: dict[tuple[int, str], list[Match]] = {}
        self._field_names: set[str] = set()
        self._seen = self._kept = 0

    def field_types(self) -> dict[str, FieldType]:
        """By the documents so far, including those that were left out."""
        return {name: survey.field_type() for name, survey in self._surveys.items()}

    def apply(self, documents: Iterator[Document]) -> Iterator[Document]:
        return self._selected(documents) if self.conditions else documents

    def _selected(self, documents: Iterator[Document]) -> Iterator[Document]:
        put_aside: DocumentSpool | None = None
        for document in documents:
            prospect = self._observe(document.fields)
            if not prospect.may_be_kept:
                continue
            if not prospect.may_be_dropped and put_aside is None:
                self._kept += 1
                yield document
            else:
                put_aside = put_aside or DocumentSpool(Budget(self._memory).spool(_SHARE_OF_MEMORY))
                put_aside.add(document)
        types = self._checked_types()
        for document in put_aside or ():
            if self._judge(document.fields, types):
                yield document

    def verdicts(self, read_fields: Callable[[], Iterable[Fields]]) -> Iterator[bool]:
        """Whether to keep each document, for a corpus whose fields can be read twice."""
        for fields in read_fields():
            self._observe(fields)
        types = self._checked_types()
        return (self._judge(fields, types) for fields in read_fields())

    def _observe(self, fields: Fields) -> _Prospect:
        """Learn from a document, and tell which verdicts it may get in the end."""
        self._seen += 1
        self._field_names.update(fields)
        for name, survey in self._surveys.items():
            if name in fields:
                survey.add(fields[name])
        may_be_kept, may_be_dropped = True, False
        for index, condition in enumerate(self.conditions):
            cell = fields.get(condition.name)
            matches = [Match.NO] if cell is None else self._observe_cell(index, cell)
            may_be_kept &= any(map(condition.may_keep, matches))
            may_be_dropped |= any(map(condition.may_drop, matches))
        return _Prospect(may_be_kept, may_be_dropped)

    def _observe_cell(self, index: int, cell: str) -> list[Match]:
        """How the cell matches a condition, under the types that its field may have."""
        condition, tally = self.conditions[index], self._tallies[index]
        if (index, cell) not in self._possible:
            if len(self._possible) == _REMEMBERED_CELLS:
                self._possible.clear()
            distinct = {condition.match(cell, type_) for type_ in condition.possible_types}
            self._possible[index, cell] = list(distinct)
        matches = self._possible[index, cell]
        tally.values += 1
        if Match.YES in matches or Match.AMBIGUOUS in matches:
            tally.matches += 1
        if condition.whole and folded(cell) == condition.whole:
            tally.whole_matches += 1
        if len(tally.examples) < _EXAMPLES:
            tally.examples[cell] = None
        if matches == [Match.UNREADABLE]:
            tally.unreadable += 1
            if len(tally.unreadable_examples) < _EXAMPLES:
                tally.unreadable_examples[cell] = None
        return matches

    def _checked_types(self) -> dict[str, FieldType]:
        types = self.field_types()
        for condition, tally in zip(self.conditions, self._tallies, strict=True):
            if condition.needs_type:
                condition.check_against(types[condition.name])
                _refuse_coded_dates(condition, types[condition.name], tally)
        return types

    def _judge(self, fields: Fields, types: dict[str, FieldType]) -> bool:
        """The final verdict."""
        doubt = None
        for condition in self.conditions:
            cell = fields.get(condition.name)
            field_type = types.get(condition.name) or FieldType(condition.name, Kind.TEXT)
            match = Match.NO if cell is None else condition.match(cell, field_type)
            if not condition.may_keep(match):
                return False
            if cell and match is Match.AMBIGUOUS:
                doubt = field_type.ambiguity(cell)
        if doubt:
            raise doubt
        self._kept += 1
        return True

    def merge(self, other: "Selection") -> None:
        """Take in what another process has met in other files."""
        self._seen += other._seen
        self._kept += other._kept
        self._field_names |= other._field_names
        for tally, more in zip(self._tallies, other._tallies, strict=True):
            tally.merge(more)

    def report(self, corpus: str, quiet: bool) -> None:
        if not self._seen:
            return
        told: set[str] = set()
        for condition, tally in zip(self.conditions, self._tallies, strict=True):
            if not tally.values:
                raise no_such_field(condition.name, corpus, self._field_names)
            for message in self._warnings(condition, tally):
                if message not in told:  # Two conditions may be on one field.
                    told.add(message)
                    warn(message)
        if not self._kept:
            asked = " --where ".join(condition.typed for condition in self.conditions)
            examples = dict.fromkeys(
                f"{condition.name}={cell}"
                for condition, tally in zip(self.conditions, self._tallies, strict=True)
                for cell in tally.examples
            )
            raise InputError(
                f"--where {asked} selects nothing. {corpus} has, for example, {some_of(examples)}."
            )
        note(f"--where keeps {self._kept:,} of {counted(self._seen, 'documents')}", quiet)

    def _warnings(self, condition: Condition, tally: _Tally) -> Iterator[str]:
        name = condition.name
        unreadable = some_of([repr(cell) for cell in tally.unreadable_examples], 3)
        if 2 * tally.unreadable > tally.values:
            raise InputError(
                f"--where {condition.typed}: most values of {name} cannot be compared with that "
                f"range, such as {unreadable}. Write numbers as 1200.5, and dates as 2011-10-15."
            )
        if 0 < tally.whole_matches < tally.matches:
            raise InputError(
                f"--where {condition.typed}: {name} has that as one value, and also has its parts. "
                """Put quotation marks round each value, as in 'country="Korea, South"'."""
            )
        action = "keeps" if condition.is_negated else "leaves out"
        if tally.unreadable:
            yield (
                f"--where {action} {counted(tally.unreadable, 'documents')} whose {name} "
                f"cannot be compared with a range, such as {unreadable}."
            )
        if (lacking := self._seen - tally.values) and not condition.is_negated:
            yield f"--where leaves out {counted(lacking, 'documents')} with no {name}."
        if condition.is_negated and not tally.matches:
            yield (
                f"--where {condition.typed} leaves nothing out. The values are such as "
                f"{some_of(tally.examples)}."
            )


def _refuse_coded_dates(condition: Condition, field_type: FieldType, tally: _Tally) -> None:
    """Years must not be compared with 201603, or with a spreadsheet's own numbers for days."""
    if field_type.kind is Kind.TIME or not condition.is_about_years():
        return
    for cell in tally.examples:
        if any(number > LARGEST_YEAR for number in field_type.numbers(cell)):
            raise InputError(
                f"--where {condition.typed}: the {condition.name} {cell} is a number, and its year "
                "cannot be told. Write that column's dates as 2011-10-15, or give the range in "
                "the column's own numbers."
            )


def no_such_field(name: str, corpus: str, fields: Iterable[str]) -> InputError:
    return InputError(
        f'{corpus} has no field or column "{name}". Its fields are: '
        f"{some_of(sorted(fields)) or 'none'}. --names and --metadata add others."
    )
