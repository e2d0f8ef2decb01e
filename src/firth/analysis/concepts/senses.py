"""`firth.uses`: every use of some words, with its vector, its passage and its fields."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from firth._runtime.arrays import Floats
from firth.analysis.options import QueryOptions
from firth.analysis.records import Records, with_fields
from firth.analysis.retrieval.options import PASSAGE_WIDTH, PassageOptions
from firth.analysis.shared_space import TRAINING_OPTIONS, SharedSpace, SharedSpaceOptions
from firth.config.options import Given, options_of
from firth.config.signatures import takes_options
from firth.corpus.stages import stage_of
from firth.errors import InputError, SettingsError
from firth.text.documents import Source
from firth.text.quoting.concordance import Concordance


@dataclass(frozen=True, eq=False)
class Use:
    """One use of a word.

    Attributes:
        word: The word, as training spells it.
        before: The text before it.
        match: The word, as the text spells it.
        after: The text after it.
        document: The file, or the row, that it is in.
        fields: That document's fields.
        vector: The weighted sum of the vectors of the six words on each side, scaled to length 1.
            It is zeros if none of them has a vector.
    """

    word: str
    before: str
    match: str
    after: str
    document: str
    fields: dict[str, str]
    vector: Floats

    def rows(self) -> list[dict[str, Any]]:
        """Flatten the use into one row, with a column for each field and without the vector."""
        return [with_fields({name: cell for name, cell in vars(self).items() if name != "vector"})]


class UseList(Records[Use]):
    """The result of `firth.uses`: a list with a `Use` for each use, word by word.

    `to_pandas()` and `to_polars()` give the passages and fields, and `matrix` the vectors, in the
    same order.
    """

    @property
    def matrix(self) -> Floats:
        """The vectors, with a row for each use."""
        return np.array([use.vector for use in self], np.float32)


@dataclass(frozen=True, kw_only=True)
class _WidthOptions:
    width: Annotated[int, options_of(PassageOptions)["width"]] = PASSAGE_WIDTH


@dataclass(frozen=True)
class _UsesParameters(SharedSpaceOptions, _WidthOptions, QueryOptions):
    source: Source


@takes_options(_UsesParameters, TRAINING_OPTIONS)
def uses(source: Source, *, given: Given) -> UseList:
    """Give each use of some `words` a vector, so that you can cluster their senses yourself.

    Args:
        source: The corpus, in any form that `train` takes, except an encoded one.

    Returns:
        The uses, each with its vector, its passage and its document's fields.

    Example:
        >>> texts = ["The navy needs more ships.", "Our ships carry our trade."]
        >>> found = firth.uses(texts, words="ships", model=model, min_count=1)
        >>> found.matrix.shape, found[1].after
        ((2, 100), ' carry our trade.')
    """
    from firth.analysis.retrieval.contexts import Contexts
    from firth.analysis.retrieval.passages import frequent
    from firth.analysis.retrieval.uses import ids_of, positions_of

    if "words" not in given:
        raise SettingsError("--words is needed.")
    if stage := stage_of(source):
        raise InputError(f"{stage.name} is encoded, and has no text to quote. Give the texts.")
    with SharedSpace(source, given) as space:
        corpus = space.corpus
        words = frequent(given["words"], corpus)
        contexts = Contexts(corpus, space.model())

    matrices = map(contexts.at, positions_of(corpus, ids_of(corpus, words)))
    vectors = dict(zip(words, matrices, strict=True))
    found: dict[str, list[Use]] = {word: [] for word in words}
    concordance = Concordance(words, corpus.tokenizer, given.get("width", PASSAGE_WIDTH))
    for passage in concordance.find(space.transcript or ()):
        word, number = passage.word, len(found[passage.word])
        if number < len(vectors[word]):  # The text may go on past --max-tokens.
            text = passage.before, passage.match, passage.after
            vector = vectors[word][number]
            found[word].append(Use(word, *text, passage.document, passage.fields, vector))
    return UseList(use for word in words for use in found[word])
