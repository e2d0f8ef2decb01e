"""À la carte vectors (Khodak et al., 2018): one for a word that a model lacks, from its uses.

The vectors of the words round each use are averaged, and a linear map that was learned in training
turns that average context into a word's vector.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from firth._io.files import StrPath
from firth._runtime.arrays import Floats
from firth.analysis.records import Records
from firth.config.options import Given
from firth.config.signatures import takes_options
from firth.corpus.sentinels import BREAK
from firth.corpus.windows import CONTEXT_REACH, context_map, mean_contexts
from firth.errors import InputError
from firth.model.loading import as_model
from firth.model.model import NEIGHBOURS, Model, check_topn
from firth.model.text_sources import reader_for_model, resolve_source
from firth.text.documents import Source, Word, parse_id
from firth.text.options import ReadingOptions
from firth.text.quoting.transcript import Tokens, quotable
from firth.text.words.tokenizer import Tokenizer

_FARTHEST_CONTEXT = 10 * CONTEXT_REACH  # Tokens, counting those that the model lacks.


@dataclass(frozen=True)
class Near:
    """A word of the model, and its cosine with an inferred vector."""

    word: Word
    cosine: float


class Inferred(NamedTuple):
    """The result of `firth.infer`.

    Attributes:
        vector: The word's estimated vector.
        uses: How many uses of the word it rests on.
        neighbours: The model's words that are nearest to it.
    """

    vector: Floats
    uses: int
    neighbours: Records[Near]


@dataclass(frozen=True)
class _InferParameters(ReadingOptions):
    model: Model | StrPath
    word: Word
    texts: Source
    _: KW_ONLY
    topn: int | None = NEIGHBOURS


@takes_options(_InferParameters)
def infer(
    model: Model | StrPath, word: Word, texts: Source, *, topn: int | None, given: Given
) -> Inferred:
    """Estimate a vector for a word or a phrase from the words round it, with no more training.

    Args:
        model: A model, or its path.
        word: The word, phrase or id. The model need not know it.
        texts: Where it is used: a file, folder or pattern; a list of `Path`s; a table; or an
            iterable of texts or token lists. The strings in a list are texts, unless `column` is
            given.
        topn: How many neighbours to return, or None for all.

    Returns:
        The vector, the number of uses, and the model's nearest words.

    Example:
        >>> texts = ["The wugs of the navy are ships of war.", "Our fleet has ten new wugs."]
        >>> firth.infer(model, "wugs", texts).uses
        2
    """
    check_topn(topn)
    model = as_model(model)
    has_ids = not isinstance(model.words[0], str)
    wanted = model.tokenizer.tokenize(str(word))
    reader = reader_for_model(model, given)
    name, documents = reader.open(resolve_source(texts, given))
    windows = []
    for document in quotable(documents, model.tokenizer):
        for words in _segments(document.parts, model.tokenizer):
            for start, stop in _uses(words, wanted, str(word)):
                windows.append(_window(model, words, start, stop, has_ids))
    if not windows:
        raise InputError(f'"{word}" does not occur in {name}.')
    contexts = mean_contexts(np.array(windows), model.matrix)
    contexts = contexts[contexts.any(axis=1)]
    if not len(contexts):
        raise InputError(f'the model has none of the words round "{word}" in {name}.')
    vector = _as_word_vector(model, contexts.mean(axis=0))
    # One more is asked for, as the word itself may be among them.
    ranking = model.most_similar(vector, topn=None if topn is None else topn + 1)
    neighbours = [Near(*pair) for pair in ranking if [str(pair[0])] not in (wanted, [str(word)])]
    return Inferred(vector, len(contexts), Records(neighbours[:topn]))


def _segments(parts: Iterable[str | Tokens], tokenizer: Tokenizer) -> Iterator[list[str]]:
    """The words of each segment of a document."""
    text = ""
    for part in parts:
        if isinstance(part, str):
            text += part
        elif part.are_as_given and tokenizer.pretokenized and not tokenizer.phrases:
            yield [word for word in part.words if word is not None]  # An item may hold spaces.
        else:
            pairs = zip(part.shown, part.words, strict=True)
            text += "".join(f"{shown if word is None else word} " for shown, word in pairs)
    yield from map(tokenizer.tokenize, text.splitlines())


def _uses(words: list[str], wanted: list[str], typed: str) -> Iterator[tuple[int, int]]:
    """Where each use starts and stops: of the wanted words in a row, or of one item as typed."""
    for start, word in enumerate(words):
        if wanted and word == wanted[0] and words[start : start + len(wanted)] == wanted:
            yield start, start + len(wanted)
        elif word == typed:
            yield start, start + 1


def _window(model: Model, words: list[str], start: int, stop: int, has_ids: bool) -> list[int]:
    """The rows of the words round a use. As in training, unknown words take no place."""

    def known_rows(positions: range) -> list[int]:
        near = (words[position] for position in positions[:_FARTHEST_CONTEXT])
        rows = (model.find(parse_id(word) if has_ids else word) for word in near)
        known = (row for row in rows if row is not None)
        return list(
            itertools.islice(itertools.chain(known, itertools.repeat(BREAK)), CONTEXT_REACH)
        )

    before, after = known_rows(range(start - 1, -1, -1)), known_rows(range(stop, len(words)))
    return [*reversed(before), BREAK, *after]


def _as_word_vector(model: Model, context: Floats) -> Floats:
    if model.context_moments is not None:
        return np.asarray(context @ context_map(model.context_moments))
    # With no map, at least take out what all contexts have in common. Zipf's law stands in for
    # counts that are not known.
    shares = model.counts if model.counts.all() else 1 / np.arange(1, len(model) + 1)
    return np.asarray(context - (shares / shares.sum()).astype(np.float32) @ model.matrix)
