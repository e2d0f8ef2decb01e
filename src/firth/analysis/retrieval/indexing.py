"""Making the index of a corpus, or opening one that was made before."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.files import StrPath
from firth._io.folders import check_output_folder, kind_of
from firth._io.lines import lines_in
from firth._io.messages import note
from firth._io.options import OutputOptions
from firth._runtime.options import ResourceOptions
from firth.analysis.retrieval.index import INDEX, Index, fingerprint_of, open_index, save_index
from firth.analysis.retrieval.keywords import Keywords
from firth.analysis.retrieval.options import IndexOptions, KeywordOptions
from firth.analysis.retrieval.terms import AUTO, NO_LANGUAGE, check_language
from firth.config.options import Given, differences, flag, group_of, options_of, recorded
from firth.config.paths import usable_path
from firth.config.signatures import takes_options
from firth.errors import InputError, SettingsError
from firth.model.embedding import DocumentVectors
from firth.model.loading import as_model
from firth.model.model import Model
from firth.model.options import WeightOptions
from firth.model.search import unit
from firth.model.text_sources import resolve_source
from firth.text.documents import Source
from firth.text.options import ReadingOptions, SelectionOptions

_RECORDED_GROUPS = (ReadingOptions, WeightOptions, KeywordOptions)


@dataclass(frozen=True)
class _IndexParameters(OutputOptions, IndexOptions):
    model: Model | StrPath
    corpus: Source


@takes_options(_IndexParameters)
def make_index(model: Model | StrPath, corpus: Source, *, given: Given) -> Index:
    """Read a corpus once, so that any number of searches need not.

    Args:
        model: A model, or its path. Searches must use the same one.
        corpus: The documents, in any form that `search` takes.

    Returns:
        The index, which `search` takes in place of the corpus. With `output`, it is also saved in
        that folder, whose path `search` takes too.

    Example:
        >>> index = firth.make_index(model, ["The navy needs ships.", "Schools need teachers."])
        >>> firth.search(model, index, "education")[0].excerpt
        'Schools need teachers.'
    """
    destination = group_of(OutputOptions, given)
    if destination.folder:
        check_output_folder(destination.folder, INDEX, destination.overwrite)
    if isinstance(corpus, Index):
        raise InputError("the corpus is an index already. Give the documents themselves.")
    index = _index_corpus(as_model(model), resolve_source(corpus, given), given, has_keywords=True)
    if not len(index):
        raise InputError("there are no documents to index.")
    assert index.keywords
    if group_of(KeywordOptions, given).language == AUTO:
        message = f"the keywords' language is {index.keywords.language}; --language sets another"
        if index.keywords.language == NO_LANGUAGE:
            message = "cannot tell the language, so keywords keep their endings; see --language"
        note(message, group_of(ResourceOptions, given).quiet)
    if destination.folder:
        save_index(index, destination.folder, destination.overwrite)
    return index


def index_to_search(model: Model, corpus: Any, given: Given, needs_keywords: bool) -> Index:
    """The index that `corpus` is or names, or else a new one of its documents."""
    if isinstance(corpus, Index):
        index = corpus
    else:
        source = resolve_source(corpus, given)
        folder = _saved_index_in(source)
        if folder is None:
            return _index_corpus(model, source, given, needs_keywords)
        index = open_index(folder)
    if index.model_fingerprint != fingerprint_of(model):
        raise InputError(
            f"{index.name} was made with another model, or with this one before an update. Search "
            "it with that model, or make it again with firth embed."
        )
    _refuse_other_options(index, given)
    return index


def _saved_index_in(source: Any) -> Path | None:
    if not isinstance(source, list):
        return None
    paths = [usable_path(os.fspath(path)) for path in source]
    folders = [path for path in paths if kind_of(path) == INDEX]
    if folders and len(paths) > 1:
        raise InputError(
            f"{folders[0]} is an index, so it cannot be searched with other paths. If the query "
            "has several words, put quotation marks round it."
        )
    return folders[0] if folders else None


def _refuse_other_options(index: Index, given: Given) -> None:
    """An index cannot obey an option that would have made another index."""
    for name in options_of(SelectionOptions):
        if name in given:
            raise SettingsError(
                f"{flag(name)} cannot be applied to {index.name}. Give it when you make that."
            )
    names = [name for group in _RECORDED_GROUPS for name in options_of(group) if name in given]
    asked = {name: given[name] for name in names if given[name] not in (AUTO, False)}
    if changes := differences({name: index.made_with.get(name) for name in asked}, asked):
        raise SettingsError(f"{index.name} was made with {changes}. Make it again, or do without.")


def _index_corpus(model: Model, source: Any, given: Given, has_keywords: bool) -> Index:
    language = group_of(KeywordOptions, given).language
    check_language(language)
    made_with = recorded(*(group_of(group, given) for group in _RECORDED_GROUPS))
    documents = DocumentVectors(model, source, given, keeps_labels=True, keeps_tokens=has_keywords)
    keywords = None
    if documents.tokens:
        keywords = Keywords.of(documents.tokens, model.tokenizer, language)
        made_with["language"] = keywords.language
        documents.tokens = None
    else:
        documents.report_empty()
    documents.require_memory(2 * len(documents) * model.matrix[0].nbytes, "the documents' vectors")
    line_sizes = [len(line) + 1 for line in lines_in(documents.label_lines())]
    return Index(
        name="the index",
        vectors=unit(documents.matrix()),
        keywords=keywords,
        label_lines=documents.label_lines(),
        label_starts=np.cumsum([0, *line_sizes], dtype=np.int64),
        model_fingerprint=fingerprint_of(model),
        made_with=made_with,
    )
