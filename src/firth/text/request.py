"""What a reader is asked for."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from firth.config.groups import Reading
from firth.config.options import flag
from firth.errors import InputError, SettingsError
from firth.text.documents import Annotated, Document
from firth.text.table_layout import Expected, folded
from firth.text.values import TEXT_HEADINGS, listed, text_column

_NO_LEMMA = ("", "_", "__UNDEF__", "<unknown>")  # As CoNLL-U, CWB and TreeTagger write it.


@dataclass
class Request:
    reading: Reading
    pretokenized: bool = False
    quiet: bool = False
    by: str | None = None  # The column or attribute that labels each document.
    used: set[str] = field(default_factory=set)  # The options that some reader has looked at.

    def refuse_unused(self, name: str) -> None:
        asked = vars(self.reading) | {"by": self.by}
        for option in ("column", "token", "segment", "by"):
            is_idle = (option, asked[option]) in (("token", "word"), ("segment", "line"))
            if asked[option] is not None and not is_idle and option not in self.used:
                raise SettingsError(
                    f"{flag(option)} does not apply to {name}. If its name hides its format, "
                    "pass --input-format."
                )

    def columns(self, origin: str, headings: Sequence[object]) -> tuple[int, int | None]:
        """Where a table has its text, and its label."""
        self.used.update(("column", "by"))
        label = None if self.by is None else find_column(origin, headings, self.by)
        if self.reading.column is not None:
            return find_column(origin, headings, str(self.reading.column)), label
        if (text := text_column(headings)) is not None:
            return text, label
        raise InputError(f"choose the text of {origin} with --column. {listed(headings)}")

    @property
    def expected(self) -> Expected:
        return Expected(self.is_wanted, is_named=self.reading.column is not None)

    def is_wanted(self, heading: object) -> bool:
        column = self.reading.column
        names = TEXT_HEADINGS if column is None else [folded(column)]
        return folded(heading) in names and not str(column).isdecimal()


def find_column(origin: str, headings: Sequence[object], name: str) -> int:
    exact = [at for at, heading in enumerate(headings) if heading == name]
    found = exact or [at for at, heading in enumerate(headings) if folded(heading) == folded(name)]
    if len(found) == 1:
        return found[0]
    if not found and name.isdecimal() and 1 <= int(name) <= len(headings):
        return int(name) - 1
    fault = "several columns" if found else "no column"
    raise InputError(f'{origin} has {fault} "{name}". {listed(headings)}')


Batch = tuple[int, str | None, list[str | None]]  # A document's number and label; some tokens.


def annotated_documents(origin: str, batches: Iterable[Batch]) -> Iterator[Document]:
    for (_, label), own in itertools.groupby(batches, key=lambda batch: batch[:2]):
        yield Document(origin, (Annotated(tokens) for *_, tokens in own), label)


def first_lemma(lemmas: str, word: str) -> str:
    """Korp writes a set, such as |a|b c:04|. A phrase in it belongs to several tokens."""
    if lemmas.startswith("|"):
        return next((lemma for lemma in lemmas.split("|") if lemma and " " not in lemma), word)
    return word if lemmas in _NO_LEMMA else lemmas
