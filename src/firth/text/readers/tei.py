"""TEI editions, plain or tokenised, as running text."""

from collections.abc import Iterator

from firth._io.archives import Member
from firth.errors import InputError
from firth.text.cleaning.hyphens import HYPHENS, WRAP, rejoined
from firth.text.cleaning.markup import on_one_line
from firth.text.documents import Document
from firth.text.fields.cells import fields_of, year_in
from firth.text.readers.format import Format
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.batches import Batch, batched_documents
from firth.text.readers.support.lemmas import first_lemma
from firth.text.readers.support.scope import Scope
from firth.text.readers.support.xml_stream import XmlStream, attribute, local_name, pairs

_DOCUMENTS = frozenset(("TEI", "TEI.2"))
_BLOCKS = frozenset(
    "ab argument back body byline cell closer dateline div div1 div2 div3 div4 div5 div6 div7 "
    "docAuthor docImprint epigraph front head item l label lg line list opener p postscript row s "
    "salute signed sp speaker stage text titlePart trailer u".split()
)
_NOT_THE_TEXT = frozenset(
    "binaryObject del desc facsimile figDesc formula fs fw gap interpGrp linkGrp listBibl "
    "listPerson metamark note spanGrp standOff surplus teiHeader".split()
)
_ALTERNATIVES = frozenset(("choice", "app", "rdgGrp"))
_SOURCE_READINGS = frozenset(("sic", "orig", "abbr", "am"))  # A choice has the editor's too.
_LINE_ENDS = frozenset(("lb", "pb", "cb"))
_OF_THE_SOURCE = frozenset(("sourceDesc", "creation", "correspAction"))
_NO_BREAK = "\x01"  # XML cannot hold it.
_PARAGRAPH_END = "\x03"
_BLOCK = 1 << 22  # Characters. It is the evidence on broken words.


def read_tei(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    return batched_documents(file.origin, _Tei(file, settings).batches())


def _running_text(pieces: list[str]) -> str:
    text = on_one_line("".join(pieces)).replace(_PARAGRAPH_END, "\n")
    halves = text.split(_NO_BREAK)
    halves[:-1] = [half.rstrip(f" {WRAP}{HYPHENS}") for half in halves[:-1]]
    text = "".join([halves[0], *(half.lstrip(f" {WRAP}") for half in halves[1:])])
    lines = text.split(WRAP)
    return rejoined(WRAP.join(filter(None, (line.strip(" ") for line in lines)))) + " "


class _Tei(XmlStream):
    def __init__(self, file: Member, settings: ReaderSettings) -> None:
        super().__init__(file, settings.reading.encoding)
        self._wants_lemmas, self._saw_lemma = settings.reading.token == "lemma", False
        self._scope = Scope(settings, _DOCUMENTS, _BLOCKS - {"text"})
        self._open: list[tuple[str, list[str]]] = []  # Names and attributes.
        self._skipped_from = 0  # The depth of the outermost open element that is not text.
        self._chosen: set[int] = set()  # The depths of the choices that have had their reading.
        self._header: dict[str, str] = {}
        self._header_text: list[str] = []
        self._pieces: list[str] = []
        self._size = self._word_start = self._document = 0
        self._ready: list[Batch] = []

    def batches(self) -> Iterator[Batch]:
        for _ in self.steps():
            yield from self._ready
            self._ready.clear()
        if self._wants_lemmas and not self._saw_lemma:
            raise InputError(f"{self.origin} has no lemmas. Use --token word.")

    def _take_text(self) -> None:
        text = "".join(self.text)
        self.text.clear()
        if not self._skipped_from:
            if self._open and self._open[-1][0] not in _ALTERNATIVES:
                self._pieces.append(text)
                self._size += len(text)
        elif len(self._header_text) < 100:
            self._header_text.append(text)

    def start(self, name: str, attributes: list[str]) -> None:
        if self.text:
            self._take_text()
        name = local_name(name)
        is_text = not self._skipped_from and self._is_text(name)
        self._open.append((name, attributes))
        self.check_depth(len(self._open))
        if not is_text:
            self._skipped_from = self._skipped_from or len(self._open)
            if name in ("title", "author", "date") and self._open[-2][0] != "author":
                self._header_text.clear()
        elif name == "w":
            self._pieces.append(" " * (attribute(attributes, "part") not in ("M", "F")))
            self._word_start = len(self._pieces)
        elif name in _LINE_ENDS:
            self._pieces.append(_NO_BREAK if attribute(attributes, "break") == "no" else WRAP)
        else:
            own = self._scope.own_fields(name, pairs(attributes))
            if self._scope.is_boundary(name, own):
                self._hand_over(ends_document=True)
            self._scope.enter(name, own)
            self._pieces.append(_PARAGRAPH_END if name in _BLOCKS else " " * (name == "space"))
            if name in _DOCUMENTS:
                self._header = {}

    def _is_text(self, name: str) -> bool:
        if name in _NOT_THE_TEXT:
            return False
        if self._open and self._open[-1][0] in _ALTERNATIVES:
            if name in _SOURCE_READINGS or len(self._open) in self._chosen:
                return False
            self._chosen.add(len(self._open))
        return True

    def end(self, _: str) -> None:
        if self.text:
            self._take_text()
        depth, (name, attributes) = len(self._open), self._open.pop()
        if self._skipped_from:
            if depth > self._skipped_from and self._open[self._skipped_from - 1][0] == "teiHeader":
                self._note_in_header(name, attributes)
            self._skipped_from *= depth != self._skipped_from
        elif name == "w":
            self._end_word(attributes)
        elif name not in _LINE_ENDS:
            self._chosen.discard(depth)
            self._pieces.append(_PARAGRAPH_END * (name in _BLOCKS))
            if self._scope.ends_document(name) or not self._open:
                self._hand_over(ends_document=True)
            elif self._size > _BLOCK and (name in _BLOCKS or self._size > 2 * _BLOCK):
                self._hand_over(ends_document=False)
            self._scope.leave(name)

    def _end_word(self, attributes: list[str]) -> None:
        if self._wants_lemmas and (lemma := attribute(attributes, "lemma")):
            word = "".join(self._pieces[self._word_start :])
            self._pieces[self._word_start :] = [first_lemma(lemma, word).partition("|")[0]]
            self._saw_lemma = True
        self._pieces.append(" " * (attribute(attributes, "part") not in ("I", "M")))

    def _note_in_header(self, name: str, attributes: list[str]) -> None:
        """The date is the source's earliest: the others are those of editions and transcripts."""
        if name not in ("title", "author", "date"):
            return
        text = " ".join("".join(self._header_text).split())
        if name != "date":
            if text:
                self._header.setdefault(name, text)
        elif _OF_THE_SOURCE.intersection(own for own, _ in self._open):
            date = attribute(attributes, "when") or text or attribute(attributes, "notBefore") or ""
            year = year_in(date)
            if year is not None and year < int(self._header.get("year", 10_000)):
                self._header |= {"date": date, "year": str(year)}

    def _hand_over(self, ends_document: bool) -> None:
        fields = {**fields_of(self._header.items()), **self._scope.fields}
        self._ready.append(Batch(self._document, fields, _running_text(self._pieces)))
        self._pieces, self._size = [], 0
        self._document += ends_document


TEI = Format(
    "tei",
    read_tei,
    suffixes=(".tei",),
    root_elements=("tei", "tei.2", "teicorpus"),
    options=("token",),
)
