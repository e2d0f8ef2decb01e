"""What a user passes as a corpus, as a stream of documents."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any

import numpy as np

from firth.corpus.document import Document, Source
from firth.corpus.files import find_files, read_file
from firth.errors import InputError
from firth.settings import Reading

_STRINGS_TO_SAMPLE = 20
_EXPECTED = "Give paths, or an iterable of texts or of token lists."


def open_source(source: Source, settings: Reading) -> tuple[str, Iterator[Document]]:
    """A name for messages, and the documents. Missing files are refused at once."""
    if isinstance(source, str | os.PathLike):
        source = [Path(source)] if source else []
    if isinstance(source, bytes | Mapping | Set) or not isinstance(source, Iterable):
        raise InputError(f"a corpus cannot be a {type(source).__name__}. {_EXPECTED}")
    sample, items = _sampled(iter(source))
    if not _are_paths(sample):
        return "the corpus", map(_document, items, itertools.count())
    paths = [_path(item) for item in items]
    name = str(paths[0]) if len(paths) == 1 else f"{paths[0]} and {len(paths) - 1:,} more"
    files = find_files(paths)
    return name, (document for file in files for document in read_file(file, settings))


def _sampled(items: Iterator[Any]) -> tuple[list[Any], Iterator[Any]]:
    sample = []
    for item in items:
        sample.append(item)
        # A generator may hand out one list again and again, refilled.
        if not isinstance(item, str) or len(sample) == _STRINGS_TO_SAMPLE:
            break
    return sample, itertools.chain(sample, items)


def _are_paths(sample: list[Any]) -> bool:
    """Strings are paths when they name files, as the result of `glob.glob` does."""
    if any(isinstance(item, os.PathLike) for item in sample):
        return True
    existing = [
        item
        for item in sample
        if isinstance(item, str) and any(map(str.isalnum, item)) and os.path.exists(item)
    ]
    # A one-word text may share its name with a file by chance.
    unmistakable = any("." in item or os.sep in item for item in existing)
    return unmistakable or 0 < len(existing) == len(sample)


def _path(item: Any) -> Path:
    if not isinstance(item, str | os.PathLike):
        raise InputError(f"the corpus mixes paths with a {type(item).__name__}. {_EXPECTED}")
    return Path(item)


def _document(item: Any, position: int) -> Document:
    origin = f"item {position} of the corpus"
    if isinstance(item, np.ndarray):
        item = item.tolist()
    if isinstance(item, str | list | tuple):
        return Document(origin, (item,))
    if isinstance(item, bytes | Mapping | Set) or not isinstance(item, Iterable):
        raise InputError(f"{origin} is a {type(item).__name__}. {_EXPECTED}")
    return Document(origin, (list(item),))
