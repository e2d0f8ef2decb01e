"""A look at the start of a corpus, to learn which of a model's ways of reading apply to it."""

import dataclasses
import itertools
import os
from collections.abc import Iterator, Mapping
from typing import Any

from firth._runtime.options import ResourceOptions
from firth.config.options import Given, group_of
from firth.errors import InputError, SettingsError
from firth.text.options import ReadingOptions, SelectionOptions
from firth.text.readers.registry import FORMATS
from firth.text.sources.files import STDIN
from firth.text.sources.in_memory import with_paths_listed
from firth.text.sources.paths import paths_in
from firth.text.sources.reader import CorpusReader
from firth.text.tables.columns import NoSuchColumnError


class Probe:
    """It reads no further than the first document, and nothing from a pipe.

    Attributes:
        source: The whole corpus, to be read in place of the source that was given.
    """

    def __init__(self, source: Any, given: Given) -> None:
        self._options = group_of(ReadingOptions, given)
        self._resources = group_of(ResourceOptions, given)
        self._selection = SelectionOptions(metadata=given.get("metadata"))  # It is not corpus.
        self.source: Any = with_paths_listed(source)
        self._sample = self.source
        if isinstance(self.source, Iterator):
            first = list(itertools.islice(self.source, 1))
            self.source = itertools.chain(first, self.source)
            self._sample = [record for record in first if isinstance(record, Mapping)]

    def has_column(self, name: str) -> bool:
        """Whether the corpus is a table with this column. For a pipe, --input-format must tell."""
        if self._is_pipe():
            named_format = FORMATS.get(self._options.input_format or "")
            return named_format is not None and "column" in named_format.options
        if isinstance(self._sample, list) and not self._sample:
            return False
        options = dataclasses.replace(self._options, column=name, group_by=None, order_by=None)
        try:
            return self._obeys_options(CorpusReader(options, self._selection, self._resources))
        except NoSuchColumnError:
            return False
        except InputError:  # It may hold numbers, not text. Any other fault will come again.
            return True

    def has_lemmas(self) -> bool | None:
        """Whether the corpus is in a format with lemmas; or None for a pipe, which cannot tell."""
        if self._is_pipe():
            return None
        options = dataclasses.replace(self._options, token="lemma")
        return self._obeys_options(CorpusReader(options, self._selection, self._resources))

    def _is_pipe(self) -> bool:
        return any(
            path == STDIN
            or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))
            for path in paths_in(self.source) or ()
        )

    def _obeys_options(self, reader: CorpusReader) -> bool:
        name, documents = reader.open(self._sample)
        next(documents, None)
        try:
            reader.refuse_unused_options(name)
        except SettingsError:
            return False
        return True
