"""Words in their contexts."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from firth._io.messages import some_of, warn
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth.analysis.bins import sliced
from firth.analysis.records import Records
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
from firth.corpus.encode import tokenizer_for
from firth.corpus.options import CorpusSettings
from firth.corpus.stages import stage_of
from firth.errors import InputError, SettingsError
from firth.methods.registry import DEFAULT_FOR_COMPARING
from firth.text.quoting.concordance import Concordance, Passage
from firth.text.quoting.transcript import Transcript, quotable
from firth.text.words.tokenizer import Tokenizer
from firth.training.backend import Backend
from firth.training.checkpoints import Checkpoints
from firth.training.run import Run
from firth.training.settings import Settings, resolve

TYPICAL = 5  # For each slice.


def find_passages(source: Any, given: Given) -> Records[Passage]:
    if "words" not in given:
        raise SettingsError("--words is needed.")
    words, quoting = given["words"], group_of(PassageOptions, given)
    if stage := stage_of(source):
        raise InputError(f"{stage.name} is encoded, and has no text to quote. Give the texts.")
    if quoting.by:
        return _typical(source, words, quoting, resolve(given, DEFAULT_FOR_COMPARING))
    name, tokenizer, passages = _every(
        source, words, quoting.width, CorpusSettings.of(given), group_of(ResourceOptions, given)
    )
    by_word: dict[str, list[Passage]] = {}
    for passage in passages:
        if len(own := by_word.setdefault(passage.word, [])) != quoting.top:
            own.append(passage)
    found = {word: word if word in by_word else tokenizer.spelled(word) for word in words}
    missing = [not_found(word, own, ()) for word, own in found.items() if own not in by_word]
    _tell_missing(missing, len(found), f"not in {name}")
    return Records(own for word in dict.fromkeys(found.values()) for own in by_word.get(word, ()))


def _every(
    source: Any,
    words: Sequence[str],
    width: int,
    settings: CorpusSettings,
    resources: ResourceOptions,
) -> tuple[str, Tokenizer, Iterable[Passage]]:
    if not settings.tokenizing.phrases and not settings.limits.max_tokens:
        reader = reader_with_fields(settings, resources, ())
        tokenizer = tokenizer_for(settings.tokenizing)
        name, documents = reader.open(source)

        def in_one_pass() -> Iterator[Passage]:
            yield from Concordance(words, tokenizer, width).find(quotable(documents, tokenizer))
            reader.report(name)
            reader.refuse_unused_options(name)

        return name, tokenizer, in_one_pass()
    # Which pairs are phrases, and where the limit falls, is known only after a reading.
    limits = dataclasses.replace(settings.limits, max_vocab=None)
    if not settings.tokenizing.phrases:
        limits = dataclasses.replace(limits, min_count=1)
    budget = Budget(resources.memory)
    corpus, transcript = read_with_text(
        source, settings._replace(limits=limits), resources, budget, ()
    )
    left = Counter(dict(zip(map(str, corpus.words), corpus.counts.tolist(), strict=True)))
    spelled = [corpus.tokenizer.spelled(word) for word in words]

    def counted() -> Iterator[Passage]:
        for passage in Concordance(spelled, corpus.tokenizer, width).find(transcript or ()):
            left[passage.word] -= 1
            if left[passage.word] >= 0 or not limits.max_tokens:
                yield passage

    return corpus.name, corpus.tokenizer, counted()


def _tell_missing(missing: list[str], asked: int, fault: str) -> None:
    if len(missing) == asked:
        raise InputError(f"{fault}: {some_of(missing)}")
    if missing:
        warn(f"{fault}: {some_of(missing)}")


def frequent(words: Sequence[str], corpus: Corpus) -> list[str]:
    """As the corpus spells them. The others are named."""
    known = set(map(str, corpus.words))
    spelled = {own: corpus.tokenizer.spelled(own) for own in words}
    missing = [
        not_found(word, own, corpus.words) for word, own in spelled.items() if own not in known
    ]
    fault = f"too few uses in {corpus.name} (under --min-count {corpus.made_with['min_count']})"
    _tell_missing(missing, len(spelled), fault)
    return [word for word in dict.fromkeys(spelled.values()) if word in known]


def _typical(
    source: Any, words: Sequence[str], quoting: PassageOptions, settings: Settings
) -> Records[Passage]:
    assert quoting.by
    with Backend(settings.choice, settings.resources) as backend:
        context = settings.corpus, settings.resources, backend.budget
        corpus, transcript = read_with_text(source, *context, [quoting.by])
        assert transcript
        names, labels = sliced(corpus, quoting.by)
        spelled = frequent(words, corpus)
        vectors = UseVectors(
            corpus, Run(corpus, settings, backend, Checkpoints()).train(), backend.pool
        )
    found = typical_passages(
        spelled, names, labels, vectors, transcript, corpus, quoting.top or TYPICAL, quoting.width
    )
    return Records(found)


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
    """For each word and slice. `labels` has the number of each document's slice."""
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
