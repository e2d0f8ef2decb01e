"""TEI editions, plain or tokenised, as running text.

`markup/tei_elements.py` says what each element does to the text.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from firth._io.archives import Member
from firth.errors import InputError
from firth.text.cleaning.hyphens import WRAP
from firth.text.documents import Document
from firth.text.fields.cells import fields_of
from firth.text.readers.markup import tei_elements as elements
from firth.text.readers.markup import tei_header
from firth.text.readers.markup.marks import PARAGRAPH_END, WORD_END, set_off_superscript
from firth.text.readers.markup.tei_text import LOST_LETTERS, NAME_END, NO_BREAK, running_text
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.batches import Batch, batched_documents
from firth.text.readers.support.lemmas import first_lemma
from firth.text.readers.support.scope import Scope
from firth.text.readers.support.xml_stream import XmlStream, attribute, local_name, pairs

_BATCH_SIZE = 1 << 22  # Characters. It is large, as a batch is the evidence on broken words.

# The marks that an element leaves where it starts and where it ends.
_MARKS = (
    dict.fromkeys(elements.BLOCKS, (PARAGRAPH_END, PARAGRAPH_END))
    | dict.fromkeys(elements.INLINE, ("", ""))
    | dict.fromkeys(elements.NAMES, (WORD_END, NAME_END))
    | dict.fromkeys(elements.LINE_ENDS, (WRAP, ""))
    | {"milestone": (WORD_END, ""), "space": (" ", "")}
)
_OTHER_MARKS = (WORD_END, WORD_END)


def read_tei(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    """Read each `<TEI>` element of a file as a document."""
    return batched_documents(file.origin, _TeiParser(file, settings).batches())


@dataclass
class _Choice:
    """An open `<choice>` or `<app>`."""

    name: str
    preference: int = 0  # Of the best reading so far.


class _TeiParser(XmlStream):
    """Gathers pieces of text and marks, and turns them into a batch from time to time."""

    def __init__(self, file: Member, settings: ReaderSettings) -> None:
        super().__init__(file, settings.reading.encoding, knows_html_entities=True)
        self._wants_lemmas = settings.reading.token == "lemma"
        self._saw_lemma = False
        self._scope = Scope(settings, elements.DOCUMENTS, elements.BLOCKS - {"text"})
        # The attributes of the commonest elements are looked at only if an option names a field.
        self._without_fields = elements.LINE_ENDS
        if not settings.asked_fields:
            self._without_fields |= elements.INLINE | elements.NAMES
        self._header = tei_header.TeiHeader()
        # Each open element's name and attributes, and how many pieces came before it.
        self._open: list[tuple[str, list[str], int]] = []
        self._skipped_depth = 0  # Of the outermost open element that is not text, or 0.
        self._is_in_header = False
        self._edition_subtype: str | None = None  # Once this document has had an EpiDoc edition.
        self._choices: list[_Choice] = []
        self._word_depth = 0  # How many <w> are open.
        self._inner_lemmas: list[str] = []  # Of the <w> inside a contraction's <w>.
        self._pieces: list[str] = []
        self._size = 0  # Characters in the pieces.
        self._document = 0
        self._ready: list[Batch] = []

    def batches(self) -> Iterator[Batch]:
        for _ in self.steps():
            yield from self._ready
            self._ready.clear()
        if self._wants_lemmas and not self._saw_lemma:
            raise InputError(f"{self.origin} has no lemmas. Use --token word.")

    def needs_text(self) -> bool:
        return not self._skipped_depth

    def start(self, name: str, attributes: list[str]) -> None:
        if self.text:
            self._take_text()
        name = local_name(name)
        is_text = not self._skipped_depth and self._admit(name, attributes)
        if is_text and name == "w" and attribute(attributes, "part") not in ("M", "F"):
            self._pieces.append(" ")
        self._open.append((name, attributes, len(self._pieces)))
        self.check_depth(len(self._open))
        if not is_text:
            self._start_skipped(name)
        elif name == "w":
            self._word_depth += 1
        else:
            if name not in self._without_fields:
                self._enter_scope(name, attributes)
            if name in elements.ALTERNATIVES:
                self._choices.append(_Choice(name))
            elif name == "supplied" and self._follows_gap() and elements.restores_gap(attributes):
                self._pieces[-1] = ""
            self._pieces.append(self._start_mark(name, attributes))

    def end(self, _: str) -> None:
        if self.text:
            self._take_text()
        name, attributes, first_piece = self._open.pop()
        if self._skipped_depth:
            self._end_skipped(name, attributes)
        elif name == "w":
            self._end_word(attributes, first_piece)
        elif name not in elements.LINE_ENDS:
            if name in elements.ALTERNATIVES:
                self._choices.pop()
            elif name == "hi" and elements.is_superscript(attributes):
                raised = "".join(self._pieces[first_piece:])
                self._pieces[first_piece:] = [set_off_superscript(raised)]
            self._pieces.append(_MARKS.get(name, _OTHER_MARKS)[1])
            if name not in self._without_fields:
                self._leave_scope(name)
            largest_batch = _BATCH_SIZE if name in elements.BLOCKS else 2 * _BATCH_SIZE
            if self._size > largest_batch:
                self._finish_batch(ends_document=False)

    def _take_text(self) -> None:
        text = "".join(self.text)
        self.text.clear()
        if self._is_in_header:
            self._header.add_text(text)
        elif self._open and not self._skipped_depth:
            parent = self._open[-1][0]
            if parent not in elements.WITHOUT_TEXT or (parent == "subst" and not text.isspace()):
                self._pieces.append(text)
                self._size += len(text)

    def _admit(self, name: str, attributes: list[str]) -> bool:
        """Decide whether an element's content is read. If not, leave a mark in its place."""
        parent = self._open[-1][0] if self._open else ""
        is_reading = self._choices and parent in ("choice", "app", "rdgGrp") and name != "rdgGrp"
        if is_reading and not self._choose_reading(name):
            return False
        if name in elements.NOT_THE_TEXT:
            if name == "gap" and elements.lacks_letters(attributes):
                self._pieces.append(LOST_LETTERS)
            elif name not in elements.INLINE:
                self._pieces.append(WORD_END)
            return False
        if name == "div":
            return self._admit_division(attributes)
        if name == "app":  # One that points into the text repeats its words.
            return attribute(attributes, "from") is None
        return name != "am" or all(ancestor != "expan" for ancestor, _, _ in self._open)

    def _admit_division(self, attributes: list[str]) -> bool:
        if self._edition_subtype is not None:
            return not elements.accompanies_edition(attributes, self._edition_subtype)
        if attribute(attributes, "type") == "edition":
            self._edition_subtype = attribute(attributes, "subtype") or ""
        return True

    def _choose_reading(self, name: str) -> bool:
        """Put this reading in place of the choice's earlier one, if it is preferred."""
        choice = self._choices[-1]
        preference = elements.preference(choice.name, name)
        if preference <= choice.preference:
            return False
        choice.preference = preference
        for ancestor, _, first_piece in reversed(self._open):
            if ancestor == choice.name:
                del self._pieces[first_piece:]
                break
        return True

    def _follows_gap(self) -> bool:
        return self._pieces[-1:] == [LOST_LETTERS]

    def _start_mark(self, name: str, attributes: list[str]) -> str:
        if name in elements.LINE_ENDS or name == "milestone":
            if self._word_depth or elements.is_inside_word(attributes):
                return NO_BREAK
        elif name == "g" and elements.is_line_end_hyphen(attributes):
            return NO_BREAK
        return _MARKS.get(name, _OTHER_MARKS)[0]

    def _start_skipped(self, name: str) -> None:
        if not self._skipped_depth:
            self._skipped_depth = len(self._open)
            self._is_in_header = name in tei_header.SECTIONS
        if self._is_in_header:
            self._header.start(name)

    def _end_skipped(self, name: str, attributes: list[str]) -> None:
        if self._is_in_header:
            self._header.end(name, attributes)
        if len(self._open) < self._skipped_depth:
            self._skipped_depth = 0
            self._is_in_header = False

    def _end_word(self, attributes: list[str], first_piece: int) -> None:
        self._word_depth -= 1
        if self._wants_lemmas:
            self._replace_with_lemma(attribute(attributes, "lemma"), first_piece)
        if attribute(attributes, "part") not in ("I", "M"):
            self._pieces.append(" ")

    def _replace_with_lemma(self, lemmas: str | None, first_piece: int) -> None:
        """Replace the word that has just ended, if it or a `<w>` inside it has a lemma.

        A contraction, such as Spanish del, has a `<w>` inside it for each of its lemmas.
        """
        word = "".join(self._pieces[first_piece:]).strip()
        if lemmas:
            self._saw_lemma = True
            word = first_lemma(lemmas, word).partition("|")[0]
            self._pieces[first_piece:] = [word]
        if self._word_depth:
            self._inner_lemmas.append(word)
        elif self._inner_lemmas:
            if not lemmas and any(self._inner_lemmas):
                self._pieces[first_piece:] = [" ".join(self._inner_lemmas)]
            self._inner_lemmas.clear()

    def _enter_scope(self, name: str, attributes: list[str]) -> None:
        fields = self._scope.fields_of_element(name, pairs(attributes))
        if self._scope.is_boundary(name, fields):
            self._finish_batch(ends_document=True)
        self._scope.enter(name, fields)
        if name in elements.DOCUMENTS:
            self._header = tei_header.TeiHeader()
            self._edition_subtype = None

    def _leave_scope(self, name: str) -> None:
        if self._scope.ends_document() or not self._open:
            self._finish_batch(ends_document=True)
        self._scope.leave(name)

    def _finish_batch(self, ends_document: bool) -> None:
        fields = {**fields_of(self._header.fields.items()), **self._scope.fields}
        self._ready.append(Batch(self._document, fields, running_text("".join(self._pieces))))
        self._pieces = []
        self._size = 0
        self._open = [(name, attributes, 0) for name, attributes, _ in self._open]
        if ends_document:
            self._document += 1
