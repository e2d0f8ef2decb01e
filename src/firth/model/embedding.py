"""A vector for each document of a corpus, as a stream."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from firth._io.lines import LineWriter, lines_in
from firth._io.messages import counted, note
from firth._kernels.rows import Table
from firth._kernels.sparse import Links, sum_rows
from firth._runtime.arrays import Floats
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth._runtime.threads import ThreadPool
from firth.config.options import Given, flag, group_of, options_of
from firth.corpus.corpus import Corpus, batches_of, piece_edges
from firth.corpus.encode import encoded_by, renumber_in_place
from firth.corpus.phrases import apply_phrases
from firth.corpus.sentinels import DROPPED
from firth.corpus.stages import opened_stage
from firth.corpus.vocabulary import Vocabulary
from firth.errors import InputError, SettingsError
from firth.model.data import ModelData
from firth.model.options import WeightOptions
from firth.text.documents import Annotated, Document, Part, Texts
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.sources.paths import are_existing_paths
from firth.text.sources.reader import CorpusReader
from firth.text.tables.values import texts_in

_LONGEST_SUM = 4096  # Ids that are added in float32.
_EXCERPT = 200  # Characters.


class Named(NamedTuple):
    document: str
    fields: dict[str, str]
    excerpt: str


class Embedded:
    """It holds the documents' ids, and makes their vectors when asked."""

    def __init__(
        self, model: ModelData, source: Any, given: Given, keeps_names: bool = False
    ) -> None:
        self._model, self._resources = model, group_of(ResourceOptions, given)
        self._weights = (
            None if group_of(WeightOptions, given).weights == "none" else model.text_weights
        )
        self._budget = Budget(self._resources.memory, given.get("output"))
        self._names = LineWriter(self._budget.spool(0.02)) if keeps_names else None
        words = self._read(source, given)
        rows = [-1 if row is None else row for row in map(model.find, words)]
        self._rows = np.array([row for row in rows if row >= 0], np.intp)
        if not len(self._rows) and (
            text := next((w for w in words if str(w).count(" ") > 1), None)
        ):
            raise InputError(
                f"the token {text!r:.60} is a whole text. Give each text as a string, "
                "not inside a list."
            )
        is_known = np.array(rows, np.intp) >= 0
        places = np.where(is_known, np.cumsum(is_known) - 1, DROPPED).astype(np.int32)
        self._ends = renumber_in_place(self._ids, places)[:-1]
        self.empty = int(np.sum(np.diff(self._ends, prepend=1) == 0))

    def __len__(self) -> int:
        return len(self._ends)

    def _read(self, source: Any, given: Given) -> list[Any]:
        """Returns the words that the ids stand for."""
        if isinstance(source, Texts):
            documents, reader = _as_they_are(source), None
        elif corpus := opened_stage(source):
            for name in given.keys() & {*options_of(ReadingOptions), *options_of(SelectionOptions)}:
                raise SettingsError(
                    f"{flag(name)} cannot be applied to {corpus.name}, which is encoded."
                )
            return self._copy(corpus)
        else:
            selecting, is_plain = (
                group_of(SelectionOptions, given),
                self._model.tokenizer.pretokenized,
            )
            keeps_fields = bool(self._names or selecting.where)
            reader = CorpusReader(
                group_of(ReadingOptions, given),
                selecting,
                self._resources,
                pretokenized=is_plain,
                keeps_fields=keeps_fields,
                keeps_empty=True,
            )
            name, documents = reader.open(source)
        documents = self._naming(documents, self._names) if self._names else documents
        tokenizer = self._model.tokenizer
        encoder = encoded_by(tokenizer, documents, self._resources.threads, self._budget)
        if reader:
            reader.report(name)
            reader.refuse_unused_options(name)
        if encoder.saw_text:
            apply_phrases(encoder, tokenizer.phrases)
        self._ids = encoder.ids
        return encoder.word_ids.words()

    def _copy(self, corpus: Corpus) -> list[Any]:
        self._ids = corpus.with_document_ends(self._budget.spool(0.25))
        for at, fields in enumerate(corpus.fields() if self._names else (), 1):
            assert self._names
            self._names.add([fields.get("file", f"document {at}"), fields, ""])
        return corpus.words

    @staticmethod
    def _naming(documents: Iterable[Document], names: LineWriter) -> Iterator[Document]:
        def parts(document: Document) -> Iterator[Part]:
            excerpt = ""
            for part in document.parts:
                if len(excerpt) < _EXCERPT:
                    tokens = part.tokens if isinstance(part, Annotated) else part
                    tokens = (
                        part[: 2 * _EXCERPT].split() if isinstance(part, str) else tokens[:_EXCERPT]
                    )
                    excerpt += "".join(f"{own} " for own in tokens if own is not None)
                yield part
            names.add([document.origin, dict(document.fields), excerpt[:_EXCERPT].strip()])

        return (document._replace(parts=parts(document)) for document in documents)

    def names(self) -> Iterator[Named]:
        assert self._names
        return (Named(*json.loads(line)) for line in lines_in(self._names.finished()))

    def tell_empty(self) -> None:
        text = f"{self.empty:,} of {counted(len(self), 'texts')} had no known word, and got zeros"
        note(text, self._resources.quiet or not self.empty)

    def batches(self) -> Iterator[Floats]:
        """A text's sums are cut from its own start, so its bytes owe nothing to its neighbours."""
        if not len(self):
            return
        matrix, dim = self._model.matrix, self._model.dim
        rows = Table(len(self._rows) + 1, dim + 1)  # A break has the first. The last column counts.
        rows.values[1:, :dim] = (
            self._weights.rows(matrix, self._rows) if self._weights else matrix[self._rows]
        )
        rows.values[1:, dim] = 1
        edges = piece_edges(self._ends, _LONGEST_SUM)
        pieces = np.maximum(-(-np.diff(self._ends, prepend=1) // _LONGEST_SUM), 1)
        lasts = np.cumsum(pieces)
        held = np.zeros((0, dim + 1))  # The sums of a text that goes on in the next batch.
        with ThreadPool(self._resources.threads) as pool:
            for first, ids, own in batches_of(self._ids, edges):
                sums = Table(len(own) - 1, dim + 1)
                sum_rows(
                    pool, Links(own, ids + 1, np.ones(len(ids), np.float32)), rows, sums, False
                )
                start, held = first - len(held), np.concatenate([held, sums.values])
                done = slice(*np.searchsorted(lasts, [start, start + len(held)], side="right"))
                if len(stops := lasts[done] - start):
                    totals = np.add.reduceat(held[: stops[-1]], stops - pieces[done])
                    held = held[stops[-1] :]
                    yield (totals[:, :dim] / np.maximum(totals[:, dim:], 1)).astype(np.float32)

    def matrix(self) -> Floats:
        matrix, done = np.empty((len(self), self._model.dim), np.float32), 0
        for batch in self.batches():
            matrix[done : done + len(batch)], done = batch, done + len(batch)
        return matrix


def _as_they_are(texts: Texts) -> Iterator[Document]:
    for index, text in enumerate(texts):
        yield Document(
            f"item {index}", [text.replace("\0", " ") if isinstance(text, str) else text]
        )


def embed_texts(model: ModelData, texts: Any, given: Given) -> Floats:
    has_files = (
        isinstance(texts, Vocabulary)
        or are_existing_paths(texts)
        or bool(given.keys() & {*options_of(ReadingOptions), *options_of(SelectionOptions)})
    )
    is_one = isinstance(texts, str) and not has_files
    source = texts if has_files else Texts(texts_in([texts] if is_one else texts))
    embedded = Embedded(model, source, given)
    embedded.tell_empty()
    return np.array(embedded.matrix()[0]) if is_one else embedded.matrix()
