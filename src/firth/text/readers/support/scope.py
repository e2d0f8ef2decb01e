"""The fields that the open elements of an XML or VRT file give to the text inside them."""

from collections.abc import Iterable

from firth.text.fields.cells import Fields, fields_of
from firth.text.readers.settings import ReaderSettings


class Scope:
    """It takes all attributes down to a document's element, and below only those asked for."""

    def __init__(
        self, settings: ReaderSettings, documents: frozenset[str], inner: frozenset[str]
    ) -> None:
        self._settings, self._documents, self._inner = settings, documents, inner
        self._asked = settings.asked_fields
        self._open: list[tuple[str, Fields]] = []
        self._depth_inside = 0

    @property
    def fields(self) -> Fields:
        return {name: value for _, own in self._open for name, value in own.items()}

    def own_fields(self, name: str, attributes: Iterable[tuple[str, str]]) -> Fields:
        is_inner = name not in self._documents and (self._depth_inside or name in self._inner)
        if not self._settings.keeps_fields or (is_inner and not self._asked):
            return {}
        fields = fields_of(own for own in attributes if not own[0].startswith("xmlns"))
        fields = {key.removeprefix("xml:"): value for key, value in fields.items()} | {
            key: value for key, value in fields.items() if key in self._asked
        }
        return {key: own for key, own in fields.items() if not is_inner or key in self._asked}

    def is_boundary(self, name: str, own: Fields) -> bool:
        """Whether a document ends where this element starts or ends. Ask from outside it."""
        if name in self._documents:
            return True
        asked = self._asked & own.keys()
        return bool(asked) and any(own[key] != self.fields.get(key) for key in asked)

    def enter(self, name: str, own: Fields) -> None:
        self._open.append((name, own))
        self._depth_inside += name in self._documents or name in self._inner

    def ends_document(self, name: str) -> bool:
        """Whether leaving the innermost element, which has this name, would."""
        own = self._open.pop()
        is_boundary = self.is_boundary(name, own[1])
        self._open.append(own)
        return is_boundary

    def leave(self, name: str) -> bool:
        """Returns whether a document ends. In VRT, elements may overlap or be missing."""
        for at in reversed(range(len(self._open))):
            if self._open[at][0] == name:
                self._depth_inside -= name in self._documents or name in self._inner
                return self.is_boundary(*self._open.pop(at))
        return name in self._documents

    def __len__(self) -> int:
        return len(self._open)
