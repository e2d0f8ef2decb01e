"""From a source to a corpus: read it, choose the vocabulary, and number the words by frequency."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from firth.corpus.corpus import Corpus
from firth.corpus.document import Source, Word
from firth.corpus.encoder import Encoder
from firth.corpus.marks import BREAK, DOCUMENT_END, DROPPED
from firth.corpus.mistakes import refuse_mistaken_words
from firth.corpus.sources import open_source
from firth.corpus.tokenizer import Tokenizer
from firth.errors import InputError
from firth.kernels.cpu.ids import renumber
from firth.settings import Reading


def encode(source: Source, settings: Reading) -> Corpus:
    name, documents = open_source(source, settings)
    tokenizer = Tokenizer(settings.pretokenized, settings.keep_case)
    helper = None if settings.threads == 1 else ThreadPoolExecutor(1)
    encoder = Encoder(tokenizer, settings.max_tokens, helper)
    try:
        encoder.read(documents)
    finally:
        if helper:
            helper.shutdown(wait=False, cancel_futures=True)
    if encoder.tokens == 0:
        raise InputError(f"there are no words in {name}.")

    seen = list(encoder.word_ids)
    if not settings.pretokenized:
        refuse_mistaken_words(name, seen, encoder.counts, encoder.saw_text)
    kept = _most_frequent(seen, encoder.counts, settings)
    if not kept:
        raise InputError(
            f"no word occurs {settings.min_count:,} times in {name} ({encoder.tokens:,} tokens). "
            "Lower --min-count, or add text."
        )
    new_ids = np.full(len(seen), DROPPED, np.int32)
    new_ids[kept] = np.arange(len(kept))
    ids, document_ends = _renumbered(encoder.blocks, new_ids)
    words = [str(word) if isinstance(word, str) else int(word) for word in map(seen.__getitem__, kept)]
    if not encoder.saw_text:
        tokenizer = Tokenizer(pretokenized=True)
    return Corpus(name, words, encoder.counts[kept], ids, document_ends, encoder.tokens, tokenizer)


def _most_frequent(words: list[Word], counts: NDArray[np.int64], settings: Reading) -> list[int]:
    """Ties go by spelling, so the choice does not depend on the order of the documents."""
    candidates = np.flatnonzero(counts >= settings.min_count).tolist()
    try:
        by_spelling = np.array(sorted(candidates, key=words.__getitem__), np.intp)
    except TypeError:
        raise InputError("the tokens mix strings and integers. Use one or the other.") from None
    order = by_spelling[np.argsort(-counts[by_spelling], kind="stable")]
    return order[: settings.max_vocab].tolist()


def _renumbered(
    blocks: list[NDArray[np.int32]], new_ids: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Empties `blocks` as it goes, so that the corpus is in memory only once."""
    ids = np.empty(1 + sum(map(len, blocks)), np.int32)
    ids[0], size = BREAK, 1
    document_ends = [np.array([size])]
    blocks.reverse()
    while blocks:
        block = blocks.pop()
        ends = np.empty(np.count_nonzero(block == DOCUMENT_END), np.int64)
        kept = renumber(block, new_ids, int(ids[size - 1]), ends)
        ids[size : size + kept] = block[:kept]
        document_ends.append(ends + size)
        size += kept
    every_end = np.concatenate(document_ends)
    return ids[:size], every_end[1:][np.diff(every_end) > 0]
