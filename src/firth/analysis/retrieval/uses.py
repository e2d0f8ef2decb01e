"""A corpus's uses of chosen words: where they are, their vectors, and their passages."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from firth._runtime.arrays import Floats, Longs
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth._runtime.threads import ThreadPool
from firth.analysis.bins import Slicing
from firth.cooccurrence.contexts import context_moments
from firth.corpus.corpus import Corpus
from firth.corpus.encoding.encode import encode_documents, reader_for, tokenizer_for
from firth.corpus.options import CorpusSettings
from firth.corpus.stages import open_corpus, stage_of
from firth.corpus.vocabulary import SourceOrStage
from firth.corpus.windows import CONTEXT_REACH, context_map, mean_contexts
from firth.model.model import Model
from firth.model.search import unit
from firth.text.quoting.concordance import Concordance, Passage
from firth.text.quoting.transcript import Transcript
from firth.text.sources.reader import CorpusReader

MOST_USES = 20_000  # Of one word. More are thinned out evenly.
_MOST_TOKENS_TO_FIT = 20_000_000
_POSITIONS_AT_ONCE = 1 << 23
_SHARE_OF_MEMORY = 0.1


def reader_with_fields(
    settings: CorpusSettings, resources: ResourceOptions, by: Iterable[str]
) -> CorpusReader:
    # A field's own name may look like a field with bins, as 2020/21 does.
    fields = [name for typed in by for name in (typed, Slicing.of(typed).field)]
    return reader_for(settings, resources, keeps_fields=True, slice_fields=fields)


def new_transcript(settings: CorpusSettings, budget: Budget) -> Transcript:
    return Transcript(budget.spool(_SHARE_OF_MEMORY), tokenizer_for(settings.tokenizing))


def read_with_text(
    source: SourceOrStage,
    settings: CorpusSettings,
    resources: ResourceOptions,
    budget: Budget,
    by: Iterable[str],
) -> tuple[Corpus, Transcript | None]:
    """Encode a corpus, and keep its text for quoting. One that is encoded already has none."""
    if stage_of(source):
        return open_corpus(source, settings, resources, budget), None
    reader = reader_with_fields(settings, resources, by)
    transcript = new_transcript(settings, budget)
    name, documents = reader.open(source)  # type: ignore[arg-type]
    corpus = encode_documents(
        name, transcript.recording(documents), reader, settings, resources, budget
    )
    return corpus, transcript


def not_found(typed: str, spelled: str, known: Iterable[object], with_phrases: bool) -> str:
    """The word as a message names it, with a hint if there is one."""
    if " " in typed and with_phrases:
        return f'"{typed}"; --phrases did not join these words: it joins only strong collocations'
    if " " in typed:
        return f'"{typed}"; for phrases, pass --phrases'
    close = difflib.get_close_matches(spelled, list(map(str, known)), cutoff=0.8)
    return f'"{typed}"; did you mean {", ".join(close)}?' if close else f'"{typed}"'


def ids_of(corpus: Corpus, words: Iterable[str]) -> list[int]:
    """Give the id of each word, which must be spelled as the vocabulary has it."""
    ids = {str(word): word_id for word_id, word in enumerate(corpus.words)}
    return [ids[word] for word in words]


def positions_of(corpus: Corpus, word_ids: Sequence[int]) -> Iterator[Longs]:
    """Yield the positions of each word in turn. One pass over the corpus serves many words."""
    if not word_ids:
        return
    ids = np.array(word_ids, np.int64)
    batch_of_word = np.cumsum(corpus.counts[ids]) // _POSITIONS_AT_ONCE
    for batch in np.split(ids, np.flatnonzero(np.diff(batch_of_word)) + 1):
        is_wanted = np.zeros(len(corpus.words) + 1, bool)  # A break looks at the last.
        is_wanted[batch] = True
        done, found = 0, []
        for chunk in corpus.ids.chunks(np.int32):
            places = np.flatnonzero(is_wanted[chunk])
            # With the word in the high digits, one sort orders by word and then by position.
            found.append(chunk[places].astype(np.int64) * corpus.size + done + places)
            done += len(chunk)
        keys = np.sort(np.concatenate(found))
        for lowest_key in (batch * corpus.size).tolist():
            start, stop = np.searchsorted(keys, [lowest_key, lowest_key + corpus.size])
            yield keys[start:stop] - lowest_key


def evenly_spaced(count: int, most: int) -> Longs:
    """Choose up to `most` of the numbers below `count`."""
    chosen = min(count, most)
    return np.arange(chosen, dtype=np.int64) * count // max(chosen, 1)


class Uses(NamedTuple):
    """The uses of one word, each with its document and its vector.

    A use without a context is left out.
    """

    numbers: Longs  # Among all of the word's uses, in the corpus's order.
    documents: Longs
    vectors: Floats

    def subset(self, chosen: Any) -> "Uses":
        return Uses._make(part[chosen] for part in self)

    def best(self, scores: np.ndarray, count: int) -> list[int]:
        """The numbers of those that score highest, from different documents as far as may be."""
        order = np.argsort(-scores, kind="stable")
        is_first = np.zeros(len(order), bool)
        is_first[np.unique(self.documents[order], return_index=True)[1]] = True
        return list(self.numbers[order[np.argsort(~is_first, kind="stable")][:count]].tolist())

    def typical(self, count: int) -> list[int]:
        """Those nearest to the mean of them all."""
        return self.best(unit(self.vectors) @ self.vectors.sum(axis=0), count)


class UseVectors:
    """Gives each use of a word an à la carte vector, from its context and any model."""

    def __init__(self, corpus: Corpus, model: Model, pool: ThreadPool) -> None:
        self._corpus = corpus
        self.ids = {str(word): word_id for word_id, word in enumerate(corpus.words)}
        rows = np.array([-1 if row is None else row for row in map(model.find, corpus.words)])
        self.has_vector = rows >= 0
        self._matrix: Floats = model.matrix[rows] * self.has_vector[:, None]
        self._map = context_map(context_moments(corpus, self._matrix, pool, _MOST_TOKENS_TO_FIT))

    def positions(self, words: Collection[str]) -> dict[str, Longs]:
        """Where in the corpus each of these words stands."""
        ids = [self.ids[word] for word in words]
        return dict(zip(words, positions_of(self._corpus, ids), strict=True))

    def at(self, positions: Longs) -> Uses:
        """The uses at these positions, which are those of one word."""
        numbers = evenly_spaced(len(positions), MOST_USES)
        windows = self._corpus.stretches(positions[numbers] - CONTEXT_REACH, 2 * CONTEXT_REACH + 1)
        means = mean_contexts(windows, self._matrix)
        documents = np.searchsorted(self._corpus.document_ends, positions[numbers], side="right")
        return Uses(numbers, documents, means @ self._map).subset(means.any(axis=1))


def quoted(
    transcript: Transcript, corpus: Corpus, numbers: Mapping[str, Collection[int]], width: int
) -> dict[tuple[str, int], Passage]:
    """The passages of these uses of each word."""
    seen, passages = Counter[str](), {}
    wanted = {(word, number) for word in numbers for number in numbers[word]}
    for passage in Concordance(numbers, corpus.tokenizer, width).find(transcript):
        if (key := (passage.word, seen[passage.word])) in wanted:
            passages[key] = passage
        seen[passage.word] += 1
    return passages
