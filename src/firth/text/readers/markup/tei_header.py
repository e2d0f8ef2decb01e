"""The title, author and date that a TEI file gives for its work."""

import re

from firth.text.readers.markup.tei_elements import INLINE
from firth.text.readers.support.xml_stream import attribute

SECTIONS = frozenset(("teiHeader", "standOff"))

_DATES = frozenset(("date", "origDate"))
_ELEMENTS_WITH_TEXT = _DATES | {"title", "author"}
# Inside a title or an author's name, these are not part of it.
_ASIDES = frozenset("affiliation birth death del email floruit idno note".split())
# A date inside one of these is the work's or a source's, unless it is a person's or a remark's.
_ABOUT_THE_WORK = frozenset(("sourceDesc", "creation", "correspAction"))
_ABOUT_OTHER_THINGS = frozenset(
    "author editor listOrg listPerson listPlace person persName provenance respStmt series "
    "seriesStmt title".split()
)
_EVENTS_OF_THE_WORK = ("written", "premiere", "print")  # As DraCor names them.
_YEAR = re.compile(r"^-\d{4}(?!\d)|(?<!\d)\d{4}(?!\d)")  # Years BC have a minus sign.
_MOST_WORDS_IN_DATE = 3
_MOST_PIECES = 100  # Of one field's text. A longer text is no field.


class TeiHeader:
    """Gathers `fields` from the elements of `<teiHeader>` and `<standOff>`.

    The title and the author are the first that are named. The date is the earliest of the work
    and its sources, since a work is older than its editions.
    """

    def __init__(self) -> None:
        self.fields: dict[str, str] = {}
        self._open: list[str] = []
        self._field_depth = 0  # Of the element whose text is being gathered, or 0.
        self._pieces: list[str] = []
        self._has_name = False  # An author's further <persName>s are that name in other languages.

    def start(self, name: str) -> None:
        self._open.append(name)
        if not self._field_depth and name in _ELEMENTS_WITH_TEXT:
            self._field_depth = len(self._open)
            self._pieces = []
            self._has_name = False
        elif name not in INLINE and self._pieces and self._pieces[-1][-1:].isalnum():
            self.add_text(" ")

    def add_text(self, text: str) -> None:
        has_room = self._field_depth and len(self._pieces) < _MOST_PIECES
        is_second_name = self._has_name and "persName" in self._open
        if has_room and not is_second_name and _ASIDES.isdisjoint(self._open[self._field_depth :]):
            self._pieces.append(text)

    def end(self, name: str, attributes: list[str]) -> None:
        if len(self._open) == self._field_depth:
            self._field_depth = 0
            self._end_field(name, attributes, " ".join("".join(self._pieces).split()))
        elif name == "persName" and self._field_depth and self._open[-2:-1] == ["author"]:
            self._has_name = len(self._open) == self._field_depth + 1
        elif name == "event" and attribute(attributes, "type") in _EVENTS_OF_THE_WORK:
            self._keep_if_earliest(attributes, "")
        self._open.pop()

    def _end_field(self, name: str, attributes: list[str], text: str) -> None:
        if name not in _DATES:
            if text and self._open[0] == "teiHeader":
                self.fields.setdefault(name, text)
        elif _ABOUT_THE_WORK.intersection(self._open) and _ABOUT_OTHER_THINGS.isdisjoint(
            self._open
        ):
            self._keep_if_earliest(attributes, text)

    def _keep_if_earliest(self, attributes: list[str], text: str) -> None:
        exact, *bounds = (
            attribute(attributes, name) or attribute(attributes, f"{name}-custom")
            for name in ("when", "from", "notBefore", "to", "notAfter")
        )
        # A longer text is a remark, and its year may be that of a paper that it cites.
        is_plain_date = len(text.split()) <= _MOST_WORDS_IN_DATE and "BC" not in text
        for date in filter(
            None, [exact, text, *bounds] if is_plain_date else [exact, *bounds, text]
        ):
            if match := _YEAR.search(date):
                year = int(match[0])
                if "year" not in self.fields or year < int(self.fields["year"]):
                    self.fields |= {"date": date, "year": str(year)}
                return
