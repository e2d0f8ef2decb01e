"""Words in their contexts: every use of them, or the most typical uses in each slice."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from firth._io.messages import some_of, warn
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth.analysis.bins import sliced
from firth.analysis.retrieval.options import PassageOptions
from firth.analysis.retrieval.uses import (
    UseVectors,
    not_found,
    quoted,
    read_with_text,
    reader_with_fields,
)
from firth.config.options import Given, group_of
from firth.corpus.corpus import Corpus
from firth.corpus.encoding.encode import tokenizer_for
from firth.corpus.options import CorpusSettings
from firth.corpus.stages import stage_of
from firth.errors import InputError, SettingsError
from firth.text.quoting.concordance import Concordance, Passage
from firth.text.quoting.passage_store import PassageStore
from firth.text.quoting.transcript import Transcript, quotable
from firth.text.words.tokenizer import Tokenizer

TYPICAL = 5  # Passages for each slice.
_SHARE_OF_MEMORY = 0.1


def find_passages(source: Any, given: Given) -> Iterable[Passage]:
    """The passages, word by word. They may be on disk, and can be gone through several times."""
    if "words" not in given:
        raise SettingsError("--words is needed.")
    if stage := stage_of(source):
        raise InputError(f"{stage.name} is encoded, and has no text to quote. Give the texts.")
    words, options = given["words"], group_of(PassageOptions, given)
    if options.by:
        return _typical_by_slice(source, options.by, given)
    settings, resources = CorpusSettings.of(given), group_of(ResourceOptions, given)
    # Which pairs are phrases, and where a limit on tokens falls, is known only after a reading.
    needs_encoding = settings.tokenizing.phrases or settings.limits.max_tokens
    search = _search_after_encoding if needs_encoding else _search_while_reading
    name, tokenizer, passages = search(source, words, options.width, settings, resources)
    store = PassageStore(Budget(resources.memory).spool(_SHARE_OF_MEMORY))
    for passage in passages:
        if store.count(passage.word) != options.top:
            store.add(passage)
    spellings = {word: word if store.count(word) else tokenizer.spelled(word) for word in words}
    missing = [
        not_found(word, spelling, (), bool(settings.tokenizing.phrases or tokenizer.phrases))
        for word, spelling in spellings.items()
        if not store.count(spelling)
    ]
    _report_missing(missing, len(spellings), f"not in {name}")
    return store.by_word(spellings.values())


def _search_while_reading(
    source: Any,
    words: Sequence[str],
    width: int,
    settings: CorpusSettings,
    resources: ResourceOptions,
) -> tuple[str, Tokenizer, Iterable[Passage]]:
    reader = reader_with_fields(settings, resources, ())
    tokenizer = tokenizer_for(settings.tokenizing)
    name, documents = reader.open(source)

    def passages() -> Iterator[Passage]:
        yield from Concordance(words, tokenizer, width).find(quotable(documents, tokenizer))
        reader.report(name)
        reader.refuse_unused_options(name)

    return name, tokenizer, passages()


def _search_after_encoding(
    source: Any,
    words: Sequence[str],
    width: int,
    settings: CorpusSettings,
    resources: ResourceOptions,
) -> tuple[str, Tokenizer, Iterable[Passage]]:
    limits = dataclasses.replace(settings.limits, max_vocab=None)
    if not settings.tokenizing.phrases:
        limits = dataclasses.replace(limits, min_count=1)
    corpus, transcript = read_with_text(
        source, settings._replace(limits=limits), resources, Budget(resources.memory), ()
    )
    uses_left = Counter(dict(zip(map(str, corpus.words), corpus.counts.tolist(), strict=True)))
    spellings = [corpus.tokenizer.spelled(word) for word in words]

    def passages() -> Iterator[Passage]:
        for passage in Concordance(spellings, corpus.tokenizer, width).find(transcript or ()):
            uses_left[passage.word] -= 1
            if uses_left[passage.word] >= 0 or not limits.max_tokens:
                yield passage

    return corpus.name, corpus.tokenizer, passages()


def _report_missing(missing: list[str], asked: int, fault: str) -> None:
    if len(missing) == asked:
        raise InputError(f"{fault}: {some_of(missing)}")
    if missing:
        warn(f"{fault}: {some_of(missing)}")


def frequent(words: Sequence[str], corpus: Corpus) -> list[str]:
    """Those of the words that are in the vocabulary, as it spells them. The others are named."""
    known = set(map(str, corpus.words))
    with_phrases = bool(corpus.made_with.get("phrases") or corpus.tokenizer.phrases)
    spellings = {word: corpus.tokenizer.spelled(word) for word in words}
    missing = [
        not_found(word, spelling, corpus.words, with_phrases)
        for word, spelling in spellings.items()
        if spelling not in known
    ]
    fault = f"too few uses in {corpus.name} (under --min-count {corpus.made_with['min_count']})"
    _report_missing(missing, len(spellings), fault)
    return [spelling for spelling in dict.fromkeys(spellings.values()) if spelling in known]


def _typical_by_slice(source: Any, by: str, given: Given) -> list[Passage]:
    """Only this needs vectors, so only this trains a model."""
    from firth.methods.registry import DEFAULT_FOR_COMPARING
    from firth.training.backend import Backend
    from firth.training.checkpoints import Checkpoints
    from firth.training.run import Run
    from firth.training.settings import resolve

    settings, options = resolve(given, DEFAULT_FOR_COMPARING), group_of(PassageOptions, given)
    with Backend(settings.choice, settings.resources) as backend:
        corpus, transcript = read_with_text(
            source, settings.corpus, settings.resources, backend.budget, [by]
        )
        assert transcript
        names, labels = sliced(corpus, by)
        words = frequent(given["words"], corpus)
        model = Run(corpus, settings, backend, Checkpoints()).train()
        vectors = UseVectors(corpus, model, backend.pool)
    count = options.top or TYPICAL
    return typical_passages(words, names, labels, vectors, transcript, corpus, count, options.width)


def typical_passages(
    words: Sequence[str],
    names: Sequence[str],
    labels: np.ndarray,
    vectors: UseVectors,
    transcript: Transcript,
    corpus: Corpus,
    count: int,
    width: int,
) -> list[Passage]:
    """For each word and slice, the uses nearest to the mean use.

    `labels` has the number of each document's slice, and `names` the name of each slice.
    """
    chosen, numbers = [], {word: list[int]() for word in words}
    for word, positions in vectors.positions(words).items():
        uses = vectors.at(positions)
        for label, name in enumerate(names):
            for number in uses.subset(labels[uses.documents] == label).typical(count):
                chosen.append((word, number, name))
                numbers[word].append(number)
    passages = quoted(transcript, corpus, numbers, width)
    return [
        dataclasses.replace(passages[word, number], slice=name) for word, number, name in chosen
    ]
