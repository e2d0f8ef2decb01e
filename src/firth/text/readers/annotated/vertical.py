"""Formats with a token on each line: VRT and CoNLL-U."""

import html
import re
from collections.abc import Iterator

from firth._io.archives import Member
from firth._io.decoding import as_text
from firth.errors import InputError, SettingsError
from firth.text.documents import Annotated, Document
from firth.text.readers.annotated.korp import SEGMENTS
from firth.text.readers.settings import ReaderSettings
from firth.text.readers.support.batches import Batch, batched_documents
from firth.text.readers.support.lemmas import first_lemma
from firth.text.readers.support.scope import Scope
from firth.text.readers.support.xml_stream import DEEPEST_ELEMENT
from firth.text.tables.columns import find_column
from firth.text.tables.layout import bounded_lines, folded

_TOKENS_IN_BATCH = 1 << 14
_CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_WORD_NAMES = ("word", "form", "token")
_LEMMA_NAMES = ("lemma", "baseform")
_COLUMN_NAMES = re.compile(r"<!--\s*(?:#vrt\s+)?positional[- ]attributes:(.*)-->", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([\w:.-]+|[!?])")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]++)=(["'])([^\n]{0,2000}?)\2""")
_DOCUMENTS = frozenset(("text", "doc", "document"))
_ENTITY = re.compile(r"&#?\w{1,10};")


def read_conllu(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    return batched_documents(file.origin, _conllu_batches(file, settings))


def read_vrt(file: Member, settings: ReaderSettings) -> Iterator[Document]:
    return batched_documents(file.origin, _vrt_batches(file, settings))


def _lines(file: Member, settings: ReaderSettings) -> Iterator[tuple[int, str]]:
    lines = bounded_lines(file.origin, as_text(file.stream, settings.reading.codec))
    return enumerate((line.rstrip("\n") for line in lines), 1)


def _position_of(names: list[str], wanted: tuple[str, ...]) -> int | None:
    return next((index for index, name in enumerate(names) if folded(name) in wanted), None)


def _columns(origin: str, names: list[str], settings: ReaderSettings) -> tuple[int, int, bool]:
    """The words' column, the one to read, and whether that holds lemmas."""
    reading, word = settings.reading, _position_of(names, _WORD_NAMES) or 0
    if reading.column is not None:
        column = find_column(origin, names, str(reading.column))
        return word, column, reading.token == "lemma" or folded(names[column]) in _LEMMA_NAMES
    if reading.token == "word":
        return word, word, False
    if (lemma := _position_of(names, _LEMMA_NAMES)) is None:
        raise SettingsError(f"{origin} names no lemma column. Give its number with --column.")
    return word, lemma, True


def _conllu_batches(file: Member, settings: ReaderSettings) -> Iterator[Batch]:
    word, column, is_lemma = _columns(file.origin, list(_CONLLU_COLUMNS), settings)
    document = 0
    tokens: list[str | None] = []
    for number, line in _lines(file, settings):
        starts_document = line.startswith("# newdoc")
        if starts_document or len(tokens) >= _TOKENS_IN_BATCH:
            yield Batch(document, {}, Annotated(tokens))
            tokens = []
        if starts_document:
            document += 1
        if not line.strip():
            tokens.append(None)
        elif not line.startswith("#"):
            cells = line.split("\t")
            if len(cells) < len(_CONLLU_COLUMNS) or not cells[0][:1].isdecimal():
                raise InputError(f"{file.origin}, line {number}: expected an id and nine fields.")
            if cells[0].isdecimal():  # Not a range such as 1-2, nor an empty node such as 1.1.
                tokens.append(
                    first_lemma(cells[column], cells[word]) if is_lemma else cells[column]
                )
    yield Batch(document, {}, Annotated(tokens))


class _Structure:
    """What the tags of a VRT file have said so far."""

    def __init__(self, settings: ReaderSettings) -> None:
        self._scope = Scope(settings, _DOCUMENTS, SEGMENTS)
        self.names: list[str] = []
        self.document, self.fields = 0, self._scope.fields

    def read(self, line: str, is_end: bool, name: str) -> bool:
        """Returns whether the tag ends a segment."""
        if declared := _COLUMN_NAMES.match(line):
            self.names = [column.rstrip("/") for column in declared[1].split()]
        scope = self._scope
        is_boundary, attributes = scope.leave(name), {}  # The last one may not have been closed.
        if not is_end and len(scope) < DEEPEST_ELEMENT:
            found = _ATTRIBUTE.finditer(line)
            attributes = dict(
                scope.fields_of_element(name, ((match[1], _unescaped(match[3])) for match in found))
            )
            is_boundary |= scope.is_boundary(name, attributes)
            scope.enter(name, attributes)
        if is_boundary:
            self.document += 1
        if is_boundary or attributes:
            self.fields = scope.fields
        return name in SEGMENTS


def _vrt_batches(file: Member, settings: ReaderSettings) -> Iterator[Batch]:
    structure, columns, indentation = _Structure(settings), None, " "
    tokens: list[str | None] = []
    for number, line in _lines(file, settings):
        document, fields = structure.document, structure.fields  # Before this line's tag.
        bare = line.strip(" \t")
        if bare.endswith(">") and "\t" not in bare and (tag := _TAG.match(bare)):
            if line.startswith("\t"):  # Otherwise a tab ends an empty first column.
                indentation = " \t"
            if structure.read(bare, bool(tag[1]), tag[2]):
                tokens.append(None)
        elif bare:
            cells = line.lstrip(indentation).split("\t")
            if columns is None:
                names = structure.names or ["word", *[""] * (len(cells) - 1)]
                columns = _columns(file.origin, names, settings)
            word, column, is_lemma = columns
            if len(cells) <= (last := max(word, column)):
                raise InputError(f"{file.origin}, line {number}: there is no column {last + 1}.")
            token = _unescaped(cells[column]).strip(" ")
            tokens.append(first_lemma(token, _unescaped(cells[word])) if is_lemma else token)
        if tokens and (len(tokens) >= _TOKENS_IN_BATCH or structure.document != document):
            yield Batch(document, fields, Annotated(tokens))
            tokens = []
    yield Batch(structure.document, structure.fields, Annotated(tokens))


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
