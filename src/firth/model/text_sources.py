"""What the jobs that apply a trained model to texts read, and how they read it.

Such jobs often run in servers, on strangers' texts. So whether a string is a text or the name of a
file follows from types and arguments alone, and never from its spelling or from what is on disk.
"""

import dataclasses
import itertools
import os
from collections.abc import Iterable, Mapping, Set
from typing import Any

from firth._runtime.options import ResourceOptions
from firth.config.options import Given, flag, group_of
from firth.corpus.vocabulary import Vocabulary
from firth.errors import InputError, SettingsError
from firth.model.data import ModelData
from firth.text.documents import Address, Texts
from firth.text.options import ReadingOptions, SelectionOptions, is_grouped
from firth.text.sources.reader import CorpusReader
from firth.text.tables.values import headings_of, values_of

_OPTIONS_OF_FILES = ("encoding", "input_format", "names", "metadata")
HOW_TO_NAME_A_FILE = "To read a file, give it as a pathlib.Path."


def resolve_source(source: Any, given: Given) -> Any:
    """A corpus as a list of paths, as `Texts`, or as the table or encoded corpus that it is.

    A lone string is a path, as a `Path` is. The strings in a list are paths only with `column`.
    """
    if isinstance(source, Vocabulary | Texts) or headings_of(source) is not None:
        return source
    if isinstance(source, str | os.PathLike):
        return [Address(os.fspath(source))]
    if isinstance(source, bytes | Mapping | Set) or not isinstance(source, Iterable):
        raise InputError(f"expected a list of texts, not a {type(source).__name__}.")
    items = values_of(source)
    first = list(itertools.islice(items, 1))
    items = itertools.chain(first, items)
    are_names = "column" in given and isinstance(source, list | tuple)
    path_types = (os.PathLike, str) if are_names else (os.PathLike,)
    if first and isinstance(first[0], path_types):
        paths = list(items)
        if not all(isinstance(path, path_types) for path in paths):
            raise InputError(f"the list mixes files with texts. {HOW_TO_NAME_A_FILE}")
        return [Address(os.fspath(path)) for path in paths]
    for name in _OPTIONS_OF_FILES:
        if name in given:
            raise SettingsError(
                f"{flag(name)} applies to files, and these strings are texts. {HOW_TO_NAME_A_FILE}"
            )
    return Texts(source if isinstance(source, list | tuple) or hasattr(source, "shape") else items)


def reader_for_model(model: ModelData, given: Given, **needs: Any) -> CorpusReader:
    """It reads as the model's own corpus was read. `needs` are `CorpusReader`'s keywords."""
    options = group_of(ReadingOptions, given)
    is_pretokenized = model.tokenizer.pretokenized
    # A model whose items were cut into words by the tokenizer knows only those words.
    has_whole_items = is_pretokenized and given.get("baskets", is_grouped(model.settings))
    options = dataclasses.replace(options, baskets=has_whole_items)
    if has_whole_items:  # The option then only says that spaces are the likelier separator.
        is_pretokenized = bool(model.settings.get("pretokenized"))
    return CorpusReader(
        options,
        group_of(SelectionOptions, given),
        group_of(ResourceOptions, given),
        pretokenized=is_pretokenized,
        **needs,
    )
