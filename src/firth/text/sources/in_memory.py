"""A corpus that is a Python object: a data frame, or an iterable of texts, lists or records."""

import itertools
import numbers
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

from firth.errors import InputError
from firth.text.documents import Document, Source, Texts
from firth.text.readers.records import RowReader, read_values
from firth.text.readers.settings import ReaderSettings
from firth.text.sources.non_text import refuse_listed_paths
from firth.text.sources.paths import HOW_TO_PASS_A_CORPUS, SAMPLE, name_files
from firth.text.tables.values import headings_of, values_of

OPTIONS = ("column", "segment")  # Those that it obeys, as a `Format` lists them.


def with_paths_listed(source: Source) -> Source:
    """The source; or a list of its items if they name files, as those of `Path.glob` do."""
    is_other_iterable = isinstance(source, Iterable) and not isinstance(
        source, str | bytes | Mapping | Set | Texts | list | tuple
    )
    if not is_other_iterable or headings_of(source) is not None:
        return source
    sample, items = _peek(values_of(source))  # type: ignore[arg-type]
    return list(items) if name_files(sample) else items


def read(source: Any, settings: ReaderSettings) -> tuple[str, Iterator[Document]]:
    """A name for messages, and the documents."""
    if isinstance(source, Texts):
        numbered = ((f"item {index}", text) for index, text in enumerate(values_of(source.texts)))
        return "the texts", read_values("the texts", numbered, settings)
    if (headings := headings_of(source)) is not None:
        name, documents = "the table", _read_table(source, headings, settings)
    else:
        name, documents = "the corpus", _read_iterable(source, settings)
    return name, documents if settings.pretokenized else refuse_listed_paths(documents)


def _read_table(table: Any, headings: list[Any], settings: ReaderSettings) -> Iterator[Document]:
    reader = RowReader("the table", headings, settings)
    columns = [values_of(table[headings[position]]) for position in reader.positions]
    return reader.read_all(zip(*columns, strict=True))


def _read_iterable(source: Any, settings: ReaderSettings) -> Iterator[Document]:
    if isinstance(source, bytes | Mapping | Set) or not isinstance(source, Iterable):
        raise InputError(f"a corpus cannot be a {type(source).__name__}. {HOW_TO_PASS_A_CORPUS}")
    sample, items = _peek(values_of(source))
    if sample and isinstance(sample[0], numbers.Integral):
        items = iter([items])  # One long sequence of ids.
    numbered = ((f"item {index} of the corpus", item) for index, item in enumerate(items))
    return read_values("the corpus", numbered, settings)


def _peek(items: Iterator[Any]) -> tuple[list[Any], Iterator[Any]]:
    """The first few items, and all of them."""
    sample = []
    for item in items:
        sample.append(item)
        # A generator may hand out one list again and again, refilled, so only one is held.
        if not isinstance(item, str) or len(sample) == SAMPLE:
            break
    return sample, itertools.chain(sample, items)
