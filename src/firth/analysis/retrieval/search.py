"""Searching a corpus by the cosine between its documents' vectors and a query's."""

import itertools
from dataclasses import KW_ONLY, dataclass
from pathlib import PurePath

import numpy as np

from firth._io.files import StrPath
from firth._io.messages import some_of, warn
from firth._runtime.arrays import Floats
from firth.analysis.records import Records
from firth.config.options import Given, group_of
from firth.config.signatures import takes_options
from firth.errors import InputError, SettingsError
from firth.model.embedding import DocumentVectors
from firth.model.loading import as_model
from firth.model.model import NEIGHBOURS, Model, check_topn
from firth.model.options import TextOptions, WeightOptions
from firth.model.search import best, unit
from firth.model.text_sources import resolve_source
from firth.text.documents import Source


@dataclass(frozen=True)
class Match:
    """A document that `firth.search` found.

    Attributes:
        document: Its name, such as that of its file.
        cosine: The cosine between its vector and the query's.
        excerpt: The start of its text.
        fields: What else is known of it, such as the other cells of its row.
    """

    document: str
    cosine: float
    excerpt: str
    fields: dict[str, str]


@dataclass(frozen=True)
class _SearchParameters(TextOptions):
    model: Model | StrPath
    corpus: Source
    query: str | None = None
    _: KW_ONLY
    like: str | None = None
    topn: int | None = NEIGHBOURS


@takes_options(_SearchParameters)
def search(
    model: Model | StrPath,
    corpus: Source,
    query: str | None,
    *,
    like: str | None,
    topn: int | None,
    given: Given,
) -> Records[Match]:
    """Find the documents whose vectors are nearest to a query's, or to one document's.

    Args:
        model: A model, or its path.
        corpus: A file, folder or pattern; a list of `Path`s; a table; or an iterable of texts.
            The strings in a list are texts, unless `column` is given.
        query: The text to search for. Any words of it that the model lacks are named in a warning.
        like: Instead of a query: a document's name, the end of it, or the value of a field.
        topn: How many documents to return, or None for all that have a known word.

    Returns:
        The matches, nearest first.

    Example:
        >>> texts = ["The navy needs more ships.", "Schools need more teachers."]
        >>> firth.search(model, texts, "education")[0].excerpt
        'Schools need more teachers.'
    """
    if (query is None) == (like is None):
        raise SettingsError("give a query or --like, and not both.")
    check_topn(topn)
    model = as_model(model)
    if query is not None:
        target = _query_vector(model, query, given)
    vectors = DocumentVectors(model, resolve_source(corpus, given), given, keeps_labels=True)
    vectors.report_empty()
    if like is not None:
        like_index = _find_document(like, vectors)
        all_vectors = itertools.chain.from_iterable(vectors.batches())
        target = next(itertools.islice(all_vectors, like_index, None))
        if not target.any():
            raise InputError(f"the model has no word of {like}.")
    cosines = _cosines(vectors, target)
    if like is not None:
        cosines[like_index] = -np.inf
    count = min(topn or len(cosines), int(np.isfinite(cosines).sum()))
    nearest = dict.fromkeys(best(cosines, count).tolist() if count else [])
    labels = {index: label for index, label in enumerate(vectors.labels()) if index in nearest}
    matches = Records[Match]()
    for index in nearest:
        label, cosine = labels[index], min(float(cosines[index]), 1)
        matches.append(Match(label.document, cosine, label.excerpt, label.fields))
    return matches


def _query_vector(model: Model, query: str, given: Given) -> Floats:
    weights = group_of(WeightOptions, given).weights
    vector: Floats = model.embed([query], weights=weights, quiet=True)[0]
    if not vector.any():
        raise InputError(f"the model has no word of {query!r:.60}.")
    words = model.tokenizer.tokenize(query) if isinstance(query, str) else query
    if unknown := dict.fromkeys(str(word) for word in words if word not in model):
        warn(f"the model lacks these words of the query, which are skipped: {some_of(unknown)}")
    return vector


def _cosines(vectors: DocumentVectors, target: Floats) -> Floats:
    """A document with no known word gets minus infinity."""
    parts = [np.empty(0, np.float32)]
    for batch in vectors.batches():
        parts.append(np.where(batch.any(axis=1), unit(batch) @ unit(target), -np.inf))
    return np.concatenate(parts)


def _find_document(like: str, vectors: DocumentVectors) -> int:
    """By the document's name, or the end of that; or else by a field's value, such as an id."""
    by_name, by_field = dict[int, str](), dict[int, str]()
    for index, label in enumerate(vectors.labels()):
        path = PurePath(label.document)
        short_names = label.document, path.name, path.stem, path.name.rpartition(", ")[2]
        if like in short_names or path.as_posix().endswith(f"/{like}"):
            by_name[index] = label.document
        elif like in label.fields.values():
            by_field[index] = label.document
    found = by_name or by_field
    if len(found) == 1:
        return next(iter(found))
    if found:
        raise InputError(f"--like {like} fits several documents: {some_of(found.values(), 3)}.")
    examples = (PurePath(label.document).name for label in itertools.islice(vectors.labels(), 2))
    raise InputError(
        f"no document is called {like}. Their names are such as: {'; '.join(examples)}."
    )
