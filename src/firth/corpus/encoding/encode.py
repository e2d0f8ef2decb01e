"""From a source to a corpus, with one pass over the text.

The `Encoder` gives each word a provisional id, in the order in which words first appear. Once all
are counted, the vocabulary is chosen, and the ids are rewritten in order of frequency.
"""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from firth._io.lines import LineWriter
from firth._io.spool import Spool
from firth._runtime.arrays import Ids, Longs
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth.corpus.corpus import ID_BYTES, Corpus, sum_of_ids
from firth.corpus.encoding.encoder import Encoder
from firth.corpus.encoding.phrases import apply_phrases, join_phrases
from firth.corpus.encoding.validation import refuse_non_words
from firth.corpus.field_store import FIELDS_SHARE_OF_MEMORY, keep_only
from firth.corpus.id_kernels import renumber
from firth.corpus.options import CorpusSettings, VocabularyOptions
from firth.corpus.sentinels import DOCUMENT_END, DROPPED
from firth.corpus.vocabulary import Vocabulary, corpus_facts
from firth.errors import InputError, SettingsError
from firth.text.documents import Document, Source, Word
from firth.text.options import is_grouped
from firth.text.sources.reader import CorpusReader
from firth.text.words.options import TokenizerOptions
from firth.text.words.segmenter import segmenter_name
from firth.text.words.tokenizer import Tokenizer


@dataclasses.dataclass(frozen=True, kw_only=True)
class UpdateLimits(VocabularyOptions):
    """The limits of an update. They apply only to the words that the earlier model lacks."""

    known_words: frozenset[Word]
    has_items: bool  # Whether the model's are the items of baskets or sequences.


def encode(
    source: Source,
    settings: CorpusSettings,
    resources: ResourceOptions,
    budget: Budget,
    keeps_fields: bool,
) -> Corpus:
    """Read a source. With `keeps_fields`, the corpus has each document's fields."""
    reader = reader_for(settings, resources, keeps_fields)
    name, documents = reader.open(source)
    return encode_documents(name, documents, reader, settings, resources, budget)


def reader_for(
    settings: CorpusSettings,
    resources: ResourceOptions,
    keeps_fields: bool = False,
    slice_fields: Iterable[str] = (),
) -> CorpusReader:
    return CorpusReader(
        settings.reading,
        settings.selecting,
        resources,
        pretokenized=settings.tokenizing.pretokenized,
        keeps_fields=keeps_fields,
        slice_fields=slice_fields,
    )


def _writing_fields(documents: Iterable[Document], writer: LineWriter) -> Iterator[Document]:
    for document in documents:
        writer.add(document.fields)
        yield document


def encode_documents(
    name: str,
    documents: Iterable[Document],
    reader: CorpusReader,
    settings: CorpusSettings,
    resources: ResourceOptions,
    budget: Budget,
) -> Corpus:
    """Encode the documents that `reader` has opened. `name` is what messages call them."""
    field_writer = None
    if reader.settings.keeps_fields:
        field_writer = LineWriter(budget.spool(FIELDS_SHARE_OF_MEMORY))
        documents = _writing_fields(documents, field_writer)
    encoder = read_documents(documents, settings, resources.threads, budget)
    reader.report(name, is_whole=encoder.tokens != settings.limits.max_tokens)
    tokenizer = tokenizer_for(settings.tokenizing, encoder.saw_text, encoder.has_segmented)
    if inherited := settings.inherited_tokenizer:
        tokenizer = dataclasses.replace(inherited, segmenter=tokenizer.segmenter)
    if settings.tokenizing.phrases and encoder.tokens:
        if not all(isinstance(word, str) for word in encoder.word_ids.by_word):
            raise SettingsError("--phrases applies to words, not to integers.")
        phrases = join_phrases(encoder, settings.limits.min_count, budget)
        tokenizer = dataclasses.replace(tokenizer, phrases=tokenizer.phrases + phrases)

    seen = encoder.word_ids.words()
    check_words(name, seen, encoder.counts, encoder.saw_text, reader)
    kept = choose_words(name, seen, encoder.counts, settings.limits)
    all_words = Vocabulary(name, seen, encoder.counts, tokenizer, {}, settings.recorded())
    corpus = keep_words(all_words, kept, encoder.ids, field_writer)
    return dataclasses.replace(corpus, types_before_selection=reader.selection.field_types())


def keep_words(
    all_words: Vocabulary, kept: list[int], ids: Spool, field_writer: LineWriter | None
) -> Corpus:
    """The corpus of the `kept` words, and of the documents that have any of them.

    `ids` are indexes into `all_words`, with a mark at each document's end. They are rewritten.
    """
    new_ids = np.full(len(all_words.words), DROPPED, np.int32)
    new_ids[kept] = np.arange(len(kept))
    ends = renumber_in_place(ids, new_ids)
    has_words = np.diff(ends, prepend=1) > 0
    field_lines = field_writer.finished() if field_writer else None
    if field_lines:
        keep_only(field_lines, has_words)
    words = _as_builtin([all_words.words[index] for index in kept])
    counts = all_words.counts[kept]
    facts = corpus_facts(
        words,
        tokens=int(counts.sum()),
        tokens_read=all_words.tokens,
        size=ids.size // ID_BYTES,
        documents=int(has_words.sum()),
        ids_sum=sum_of_ids(ids.chunks(np.int32)),
    )
    return Corpus(
        name=all_words.name,
        words=words,
        counts=counts,
        tokenizer=all_words.tokenizer,
        facts=facts,
        made_with=all_words.made_with,
        ids=ids,
        document_ends=ends[has_words],
        field_lines=field_lines,
    )


def tokenizer_for(
    settings: TokenizerOptions, saw_text: bool = True, has_segmented: bool = False
) -> Tokenizer:
    """The tokenizer for queries. A corpus of token lists is taken as it is, so they are too."""
    segmenter = segmenter_name() if has_segmented else None
    pretokenized = settings.pretokenized or not saw_text
    social = settings.social and not pretokenized
    return Tokenizer(pretokenized, settings.keep_case, segmenter=segmenter, social=social)


def read_documents(
    documents: Iterable[Document], settings: CorpusSettings, threads: int | None, budget: Budget
) -> Encoder:
    """Give the words provisional ids, and join the phrases of an earlier model."""
    tokenizer = settings.inherited_tokenizer or tokenizer_for(settings.tokenizing)
    limit = settings.limits.max_tokens

    def make_encoder(helper: Executor | None) -> Encoder:
        if tokenizer.segmenter:
            return Encoder(tokenizer, limit, helper, budget, needs_segmenting=lambda _: True)
        return Encoder(tokenizer, limit, helper, budget)

    encoder = _read(documents, threads, make_encoder)
    apply_phrases(encoder, tokenizer.phrases)
    return encoder


def encode_for_model(
    tokenizer: Tokenizer, documents: Iterable[Document], threads: int | None, budget: Budget
) -> Encoder:
    """Give the words provisional ids by a model's rules, which also say whether to segment."""

    def make_encoder(helper: Executor | None) -> Encoder:
        return Encoder(tokenizer, None, helper, budget, lambda _: bool(tokenizer.segmenter))

    return _read(documents, threads, make_encoder)


def _read(
    documents: Iterable[Document],
    threads: int | None,
    make_encoder: Callable[[Executor | None], Encoder],
) -> Encoder:
    """Encode the documents, with a second thread for scanning unless only one is allowed."""
    helper = None if threads == 1 else ThreadPoolExecutor(1)
    encoder = make_encoder(helper)
    try:
        encoder.read(documents)
    finally:
        if helper:
            helper.shutdown(wait=False, cancel_futures=True)
    return encoder


def check_words(
    name: str, words: list[Word], counts: Longs, from_text: bool, reader: CorpusReader
) -> None:
    """Refuse a corpus that was plainly not read as the user meant."""
    if not counts.any():
        return
    reader.refuse_unused_options(name)
    if not (reader.settings.pretokenized or is_grouped(vars(reader.options))):
        refuse_non_words(name, words, counts, from_text)


def choose_words(
    name: str, words: list[Word], counts: Longs, limits: VocabularyOptions
) -> list[int]:
    """The indexes of the words to keep, most frequent first.

    Ties go by spelling, so the choice does not depend on the order of the documents.
    """
    if not counts.any():
        raise InputError(f"there are no words in {name}.")
    is_known = np.zeros(len(words), bool)
    if isinstance(limits, UpdateLimits):
        is_known = np.array([word in limits.known_words for word in words]) & (counts > 0)
    candidates = np.flatnonzero(is_known | (counts >= limits.min_count)).tolist()
    if not candidates:
        raise InputError(_nothing_kept_message(name, int(counts.sum()), limits))
    try:
        by_spelling = np.array(sorted(candidates, key=words.__getitem__), np.intp)
    except TypeError:
        raise InputError("the tokens mix strings and integers. Use one or the other.") from None
    order = by_spelling[np.argsort(-counts[by_spelling], kind="stable")]
    is_kept = is_known[order]
    is_kept[: limits.max_vocab] = True
    kept: list[int] = order[is_kept].tolist()
    return kept


def _nothing_kept_message(name: str, tokens: int, limits: VocabularyOptions) -> str:
    if isinstance(limits, UpdateLimits) and limits.has_items:
        return (
            f"{name} was read as baskets of items, as the corpus of --init was. None of its "
            f"{tokens:,} items is in that model, or occurs {limits.min_count:,} times. Text cannot "
            "update a model of items; if these are new items, lower --min-count."
        )
    return (
        f"no word occurs {limits.min_count:,} times in {name} ({tokens:,} tokens). "
        "Lower --min-count, or add text."
    )


def _as_builtin(words: list[Word]) -> list[Word]:
    """The words as Python's own `str` and `int`, where some are NumPy's."""
    if set(map(type, words)) == {str}:
        return words
    return [str(word) if isinstance(word, str) else int(word) for word in words]


def renumber_in_place(ids: Spool, new_ids: Ids) -> Longs:
    """Replace each id by `new_ids[id]`, and return the position after each document.

    Dropped words and repeated breaks are left out, and each document's end becomes a break.
    """
    size = 0
    last_id = DROPPED
    document_ends = []
    for chunk in ids.chunks(np.int32):
        ends = np.empty(np.count_nonzero(chunk == DOCUMENT_END), np.int64)
        kept = renumber(chunk, new_ids, last_id, ends)
        ids.write(chunk[:kept], size * ID_BYTES)
        document_ends.append(ends + size)
        size += kept
        if kept:
            last_id = int(chunk[kept - 1])
    ids.truncate(size * ID_BYTES)
    return np.concatenate(document_ends)
