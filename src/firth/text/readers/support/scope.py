"""The fields that the open elements of an XML or VRT file give to the text inside them."""

from collections.abc import Iterable

from firth.text.fields.cells import Fields, fields_of
from firth.text.readers.settings import ReaderSettings


class Scope:
    """The open elements, with the fields that each takes from its attributes.

    A document's element and those around it give all their attributes. An element inside a
    document gives only those that an option names, and where such a field changes, a new document
    starts.

    Args:
        settings: They say which fields are wanted.
        documents: The names of the elements that are documents.
        inner: The names of those that count as inside a document, even where none is open.
    """

    def __init__(
        self, settings: ReaderSettings, documents: frozenset[str], inner: frozenset[str]
    ) -> None:
        self._keeps_fields = settings.keeps_fields
        self._asked = settings.asked_fields
        self._documents = documents
        self._documents_and_inner = documents | inner
        self._open: list[tuple[str, Fields]] = []
        self._depth_inside = 0  # How many of the open elements are documents or inner ones.

    @property
    def fields(self) -> Fields:
        """The fields of the text at this point. An inner element's value replaces an outer's."""
        return {name: value for _, fields in self._open for name, value in fields.items()}

    def fields_of_element(self, name: str, attributes: Iterable[tuple[str, str]]) -> Fields:
        """Return the fields that an element would add, before it is entered."""
        if not self._keeps_fields:
            return {}
        is_inner = name not in self._documents and (
            self._depth_inside or name in self._documents_and_inner
        )
        if is_inner and not self._asked:
            return {}
        written = fields_of(
            (key, value) for key, value in attributes if not key.startswith("xmlns")
        )
        # xml:lang is the field lang, but an option may also name it in full.
        fields = {key.removeprefix("xml:"): value for key, value in written.items()}
        fields |= {key: value for key, value in written.items() if key in self._asked}
        if is_inner:
            return {key: value for key, value in fields.items() if key in self._asked}
        return fields

    def is_boundary(self, name: str, fields: Fields) -> bool:
        """Tell whether a document ends where an element starts or ends. Ask while it is closed."""
        if name in self._documents:
            return True
        if not fields:
            return False
        return any(fields[key] != self.fields.get(key) for key in self._asked & fields.keys())

    def enter(self, name: str, fields: Fields) -> None:
        """Open an element, with the fields that `fields_of_element` gave for it."""
        self._open.append((name, fields))
        if name in self._documents_and_inner:
            self._depth_inside += 1

    def ends_document(self) -> bool:
        """Tell whether leaving the innermost element would end a document."""
        element = self._open.pop()
        is_boundary = self.is_boundary(*element)
        self._open.append(element)
        return is_boundary

    def leave(self, name: str) -> bool:
        """Close an element, and tell whether a document ends there.

        In VRT, elements may overlap, and an end tag may have no start.
        """
        for index in reversed(range(len(self._open))):
            if self._open[index][0] == name:
                if name in self._documents_and_inner:
                    self._depth_inside -= 1
                return self.is_boundary(*self._open.pop(index))
        return name in self._documents

    def __len__(self) -> int:
        return len(self._open)
