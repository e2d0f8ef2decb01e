"""What a reader is told about the job that it reads for."""

import functools
from dataclasses import dataclass
from typing import Annotated

from firth._io.options import EncodingOptions
from firth.config.options import Option
from firth.text.fields.cells import AskedValues
from firth.text.tables.columns import ColumnChoice
from firth.text.tables.layout import folded

_BASKETS = "Reading baskets"


@dataclass(frozen=True, kw_only=True)
class ContentOptions(EncodingOptions):
    """The options that say what to take from a file, once its format is known."""

    column: Annotated[
        str | int | None,
        Option(
            "The column of a table to read, by its name or its number from 1.",
            parse=str,
            placeholder="COLUMN",
        ),
    ] = None
    token: Annotated[
        str,
        Option(
            "In an annotated corpus, whether to read each word as written, or its lemma.",
            choices=("word", "lemma"),
        ),
    ] = "word"
    segment: Annotated[
        str,
        Option(
            "The unit of text that a context window never crosses. auto takes paragraphs where "
            "a file's prose is wrapped, and lines elsewhere.",
            choices=("auto", "line", "paragraph"),
        ),
    ] = "auto"
    group_by: Annotated[
        str | None,
        Option(
            "Read a table with a row for each item, and join the rows into baskets by this "
            "column, such as an order's number.",
            parse=str,
            placeholder="COLUMN",
            heading=_BASKETS,
        ),
    ] = None
    order_by: Annotated[
        str | None,
        Option(
            "Sort each basket of --group-by into a sequence, by this column of times or numbers.",
            parse=str,
            placeholder="COLUMN",
            heading=_BASKETS,
        ),
    ] = None
    baskets: Annotated[
        bool | None,
        Option(
            "Read each line, row or list as a basket of items, not as text.",
            heading=_BASKETS,
        ),
    ] = None


@dataclass(frozen=True)
class ReaderSettings:
    """The user's options for reading, and what the job needs of each document."""

    reading: ContentOptions
    threads: int | None = None
    pretokenized: bool = False  # The text is taken as it is: nothing is unwrapped or left out.
    keeps_fields: bool = False  # Fields cost time, so they are read only for a job that uses them.
    named_fields: tuple[str, ...] = ()  # The fields that some option names, as they were typed.
    keeps_empty: bool = False  # A row without a text is a document too.
    keeps_rows: bool = False  # Documents carry their rows' other cells, to be copied.
    asked_values: AskedValues = frozenset()

    @functools.cached_property
    def asked_fields(self) -> frozenset[str]:
        """`named_fields`, spelled as the names of a document's fields are."""
        return frozenset(map(folded, self.named_fields))

    @functools.cached_property
    def column_choice(self) -> ColumnChoice:
        reading = self.reading
        return ColumnChoice(
            column=None if reading.column is None else str(reading.column),
            event_columns=tuple(filter(None, (reading.group_by, reading.order_by))),
            keeps_fields=self.keeps_fields,
            named_fields=self.named_fields,
        )
