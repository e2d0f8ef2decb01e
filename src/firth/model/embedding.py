"""A vector for each document of a corpus: the mean of a row for each of its known words."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from firth._io.lines import LineWriter, lines_in
from firth._io.messages import counted, note
from firth._io.spool import Spool
from firth._kernels.rows import Table
from firth._kernels.sparse import Links, sum_rows
from firth._runtime.arrays import Floats, Ids, Longs
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth._runtime.threads import ThreadPool
from firth.config.options import Given, flag, group_of, options_of
from firth.corpus.corpus import ID_BYTES, Corpus, batches_of, piece_edges
from firth.corpus.encoding.encode import encode_for_model, renumber_in_place
from firth.corpus.encoding.phrases import apply_phrases
from firth.corpus.sentinels import DOCUMENT_END, DROPPED
from firth.corpus.stages import opened_stage
from firth.errors import InputError, SettingsError
from firth.model.data import ModelData
from firth.model.options import WeightOptions
from firth.model.text_sources import reader_for_model, resolve_source
from firth.text.documents import Annotated, Document, Part, Texts
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.tables.values import headings_of, texts_in

_LONGEST_SUM = 4096  # So many rows are added in float32. Such sums are then added in float64.
_EXCERPT = 200  # Characters.
_LABELS_SHARE_OF_MEMORY, _IDS_SHARE_OF_MEMORY = 0.02, 0.25
_COPIES_OF_TOKENS = 8  # About what an index of keywords holds while it is made.
_OPTIONS_OF_READING = frozenset({*options_of(ReadingOptions), *options_of(SelectionOptions)})


def embed_texts(model: ModelData, texts: Any, given: Given) -> Floats:
    """What `Model.embed` does. Here a lone string is a text, unless `column` is given."""
    is_one_text = isinstance(texts, str) and "column" not in given
    source = resolve_source([texts] if is_one_text else texts, given)
    is_in_memory = isinstance(source, Texts) or headings_of(source) is not None
    if is_in_memory and not given.keys() & _OPTIONS_OF_READING:
        source = _VerbatimTexts(texts_in(source.texts if isinstance(source, Texts) else source))
    vectors = DocumentVectors(model, source, given)
    vectors.report_empty()
    return np.array(vectors.matrix()[0]) if is_one_text else vectors.matrix()


class _VerbatimTexts(Texts):
    """Texts that go straight to the tokenizer: nothing is unwrapped, or taken for a list."""

    def documents(self) -> Iterator[Document]:
        for index, text in enumerate(self):
            part = text.replace("\0", " ") if isinstance(text, str) else text
            yield Document(f"item {index}", [part])


class Label(NamedTuple):
    """What tells a user which document a vector is of."""

    document: str
    fields: dict[str, str]
    excerpt: str
    row: dict[str, str | None]  # See `Document.row`.

    @classmethod
    def from_line(cls, line: bytes) -> "Label":
        return cls(*json.loads(line))


class Tokens(NamedTuple):
    """All the words of a corpus's documents, also those that the model lacks."""

    words: list[Any]
    ids: Ids  # Positions in `words`, for one document after another.
    ends: Longs  # For each document, where its ids end.


class DocumentVectors:
    """It reads a corpus once and holds its word ids, and makes the vectors when they are asked for.

    There is exactly one vector for each document or row, also for one with no text.
    """

    def __init__(
        self,
        model: ModelData,
        source: Any,
        given: Given,
        keeps_labels: bool = False,
        keeps_rows: bool = False,
        keeps_tokens: bool = False,
    ) -> None:
        """`source` is a result of `resolve_source`."""
        self._model, self._resources = model, group_of(ResourceOptions, given)
        is_plain_mean = group_of(WeightOptions, given).weights == "none"
        self._weights = None if is_plain_mean else model.text_weights
        self._budget = Budget(self._resources.memory, given.get("output"))
        self._labels = None
        if keeps_labels:
            self._labels = LineWriter(self._budget.spool(_LABELS_SHARE_OF_MEMORY))
        if corpus := opened_stage(source):
            words = self._copy_ids(corpus, given)
        else:
            words = self._read_ids(source, given, keeps_rows)
        self.tokens = self._all_tokens(words) if keeps_tokens else None
        rows = np.array([-1 if row is None else row for row in map(model.find, words)], np.intp)
        is_known = rows >= 0
        if not is_known.any():
            _refuse_texts_as_tokens(words)
        self._model_rows = rows[is_known]  # The ids become positions in this.
        new_ids = np.where(is_known, np.cumsum(is_known) - 1, DROPPED).astype(np.int32)
        self._ends = renumber_in_place(self._ids, new_ids)[:-1]

    def __len__(self) -> int:
        return len(self._ends)

    def _read_ids(self, source: Any, given: Given, keeps_rows: bool) -> list[Any]:
        """Returns the words that the ids stand for."""
        if isinstance(source, _VerbatimTexts):
            return self._encode(source.documents())
        reader = reader_for_model(
            self._model,
            given,
            keeps_fields=self._labels is not None,
            keeps_empty=True,
            keeps_rows=keeps_rows,
        )
        name, documents = reader.open(source)
        words = self._encode(documents)
        reader.report(name)
        reader.refuse_unused_options(name)
        return words

    def _encode(self, documents: Iterable[Document]) -> list[Any]:
        if labels := self._labels:
            documents = (
                document._replace(parts=_labelled_parts(document, labels)) for document in documents
            )
        tokenizer = self._model.tokenizer
        encoder = encode_for_model(tokenizer, documents, self._resources.threads, self._budget)
        if encoder.saw_text:
            apply_phrases(encoder, tokenizer.phrases)
        self._ids = encoder.ids
        return encoder.word_ids.words()

    def _copy_ids(self, corpus: Corpus, given: Given) -> list[Any]:
        if inapplicable := sorted(given.keys() & _OPTIONS_OF_READING):
            raise SettingsError(
                f"{flag(inapplicable[0])} cannot be applied to {corpus.name}, which is encoded."
            )
        self._ids = corpus.with_document_ends(self._budget.spool(_IDS_SHARE_OF_MEMORY))
        if self._labels:
            for number, fields in enumerate(corpus.fields(), 1):
                name = fields.get("file", f"document {number}")
                self._labels.add(Label(name, dict(fields), "", {}))
        return corpus.words

    def _all_tokens(self, words: list[Any]) -> Tokens:
        self.require_memory(_COPIES_OF_TOKENS * self._ids.size, "the documents' keywords")
        ids = self._ids.read(0, self._ids.size // ID_BYTES, np.int32)
        marks = np.flatnonzero(ids < 0)
        tokens_before = marks - np.arange(len(marks))
        return Tokens(words, ids[ids >= 0], tokens_before[ids[marks] == DOCUMENT_END][:-1])

    def require_memory(self, size: int, what: str) -> None:
        """Refuse to hold `size` more bytes, if --memory leaves no room for them."""
        self._budget.require(size, what, "take a part of the corpus at a time")

    def label_lines(self) -> Spool:
        """A line for each document, which `Label.from_line` reads."""
        assert self._labels
        return self._labels.finished()

    def labels(self) -> Iterator[Label]:
        return map(Label.from_line, lines_in(self.label_lines()))

    def report_empty(self) -> None:
        if empty := int(np.sum(np.diff(self._ends, prepend=1) == 0)):
            message = f"{empty:,} of {counted(len(self), 'texts')} had no known word, and got zeros"
            note(message, self._resources.quiet)

    def matrix(self) -> Floats:
        matrix, done = np.empty((len(self), self._model.dim), np.float32), 0
        for batch in self.batches():
            matrix[done : done + len(batch)] = batch
            done += len(batch)
        return matrix

    def batches(self) -> Iterator[Floats]:
        """The vectors, some rows at a time.

        A long text is summed in pieces, which are cut from its own start. So its bytes do not
        depend on the other texts.
        """
        if not len(self):
            return
        dim = self._model.dim
        lengths = np.diff(self._ends, prepend=1)  # The ids start with a break.
        piece_counts = np.maximum(np.ceil(lengths / _LONGEST_SUM).astype(np.int64), 1)
        last_pieces = np.cumsum(piece_counts)  # How many there are up to each text's end.
        waiting = np.zeros((0, dim + 1))  # The sums of pieces whose text has not been given out.
        texts_done = pieces_done = 0
        for sums in self._piece_sums():
            waiting = np.concatenate([waiting, sums])
            texts_whole = int(
                np.searchsorted(last_pieces, pieces_done + len(waiting), side="right")
            )
            if texts_whole == texts_done:
                continue
            ends = last_pieces[texts_done:texts_whole] - pieces_done  # As rows of `waiting`.
            starts = ends - piece_counts[texts_done:texts_whole]
            totals = np.add.reduceat(waiting[: ends[-1]], starts)
            yield (totals[:, :dim] / np.maximum(totals[:, dim:], 1)).astype(np.float32)
            waiting = waiting[ends[-1] :]
            texts_done, pieces_done = texts_whole, pieces_done + ends[-1]

    def _piece_sums(self) -> Iterator[Floats]:
        """The sum of the words' rows for each piece of each text, some pieces at a time."""
        word_rows = self._word_rows()
        with ThreadPool(self._resources.threads) as pool:
            for _, ids, edges in batches_of(self._ids, piece_edges(self._ends, _LONGEST_SUM)):
                sums = Table(len(edges) - 1, self._model.dim + 1)
                links = Links(edges, ids + 1, np.ones(len(ids), np.float32))
                sum_rows(pool, links, word_rows, sums, False)
                yield sums.values

    def _word_rows(self) -> Table:
        """What each id adds to a sum. Row 0 is for a break, and the last column counts words."""
        matrix, dim = self._model.matrix, self._model.dim
        table = Table(len(self._model_rows) + 1, dim + 1)
        if self._weights:
            table.values[1:, :dim] = self._weights.rows(matrix, self._model_rows)
        else:
            table.values[1:, :dim] = matrix[self._model_rows]
        table.values[1:, dim] = 1
        return table


def _labelled_parts(document: Document, labels: LineWriter) -> Iterator[Part]:
    """The document's parts. Once they have been read, its label is written."""
    excerpt = ""
    for part in document.parts:
        if len(excerpt) < _EXCERPT:
            excerpt += _start_of(part)
        yield part
    excerpt = excerpt[:_EXCERPT].strip()
    labels.add(Label(document.origin, dict(document.fields), excerpt, dict(document.row)))


def _start_of(part: Part) -> str:
    if isinstance(part, str):
        return "".join(f"{word} " for word in part[: 2 * _EXCERPT].split())
    tokens = part.tokens if isinstance(part, Annotated) else part
    return "".join(f"{token} " for token in tokens[:_EXCERPT] if token is not None)


def _refuse_texts_as_tokens(words: list[Any]) -> None:
    for word in words:
        if str(word).count(" ") > 1:
            raise InputError(
                f"the token {word!r:.60} is a whole text. Give each text as a string, "
                "not inside a list."
            )
