"""À la carte vectors: one for a word or a phrase that a model lacks, from texts that use it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from firth._runtime.arrays import Floats
from firth._runtime.options import ResourceOptions
from firth.analysis.records import Records
from firth.config.options import parsed
from firth.corpus.sentinels import BREAK
from firth.corpus.windows import CONTEXT_REACH, context_map, mean_contexts
from firth.errors import InputError
from firth.model.model import NEIGHBOURS, Model
from firth.text.documents import Source, Word
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.quoting.transcript import Tokens, quotable
from firth.text.sources.reader import CorpusReader


@dataclass(frozen=True)
class Near:
    word: Word
    cosine: float


class Inferred(NamedTuple):
    vector: Floats
    uses: int
    neighbours: Records[Near]


def infer(
    model: Model, word: str, texts: Source, *, topn: int = NEIGHBOURS, **reading: Any
) -> Inferred:
    """A vector for a word or a phrase, from the words round it in these texts or files.

    The options are those of reading, such as `column` and `encoding`.
    """
    tokenizer = model.tokenizer
    wanted, windows = tokenizer.tokenize(word), []
    reader = CorpusReader(
        parsed(ReadingOptions, reading),
        SelectionOptions(),
        ResourceOptions(),
        pretokenized=tokenizer.pretokenized,
    )
    name, documents = reader.open(texts)
    for document in quotable(documents, tokenizer):
        for words in _segments(list(document.parts), model):
            starts = (at for at, own in enumerate(words) if [own] == wanted[:1])
            windows += [
                _window(model, words, at, at + len(wanted))
                for at in starts
                if words[at : at + len(wanted)] == wanted
            ]
    if not windows:
        raise InputError(f'"{word}" does not occur in {name}.')
    means = mean_contexts(np.array(windows), model.matrix)
    if not len(means := means[means.any(axis=1)]):
        raise InputError(f'the model has none of the words round "{word}" in {name}.')
    vector = means.mean(axis=0)
    if model.context_moments is not None:
        vector = vector @ context_map(model.context_moments)
    else:  # All contexts have much in common, which the map would take out.
        shares = model.counts if model.counts.any() else 1 / np.arange(1, len(model) + 1)
        vector = vector - (shares / shares.sum()).astype(np.float32) @ model.matrix
    ranking = model.most_similar(vector, topn=topn + 1)
    near = [Near(*own) for own in ranking if [own[0]] != wanted]
    return Inferred(vector, len(means), Records(near[:topn]))


def _segments(parts: list[str | Tokens], model: Model) -> Iterator[list[str]]:
    text = "".join(
        own if isinstance(own, str) else " ".join(map(_spelling, *own[:2])) for own in parts
    )
    return map(model.tokenizer.tokenize, text.splitlines())


def _spelling(shown: str, word: str | None) -> str:
    return shown if word is None else word


def _window(model: Model, words: list[str], start: int, stop: int) -> list[int]:
    """As in training, a word that the model lacks takes no place."""

    def known(places: range) -> list[int]:
        rows = (model.find(words[at]) for at in places[: 10 * CONTEXT_REACH])
        return [*(row for row in rows if row is not None), *[BREAK] * CONTEXT_REACH][:CONTEXT_REACH]

    return [*known(range(start - 1, -1, -1))[::-1], BREAK, *known(range(stop, len(words)))]
