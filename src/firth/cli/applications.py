"""The commands for documents and recommendations."""

import time
from pathlib import Path
from typing import Annotated, Any

import typer

import firth
from firth.analysis.retrieval.options import IndexOptions, RankingOptions
from firth.cli.options import (
    AsCsv,
    AsJson,
    CorpusPaths,
    HowMany,
    ModelPath,
    Overwrite,
    addresses,
    as_keys,
    output_option,
    with_options,
)
from firth.cli.output import check_one_format, note_saved, print_dicts, print_records, print_table
from firth.config.options import options_of
from firth.errors import SettingsError
from firth.model.model import NEIGHBOURS

_EXCERPT_WIDTH = 80


@with_options(options_of(IndexOptions), first=("column", "weights"))
def embed(
    model: ModelPath,
    corpus: CorpusPaths,
    output: Annotated[
        Path,
        output_option("FILE", "The .parquet, .csv or .npy file to write; or an .index to search."),
    ],
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Write a vector for each document: a weighted mean of the vectors of its words.

    Examples:
        firth embed model reviews.csv --column body -o reviews.parquet
        firth embed model reviews.csv --column body -o reviews.index
    """
    from firth.analysis.retrieval.saving import save_vectors

    start = time.monotonic()
    count = save_vectors(firth.load(model), addresses(corpus), output, overwrite, **options)
    note_saved(output, f"{count:,} documents", start, options["quiet"])


@with_options(options_of(IndexOptions) | options_of(RankingOptions), first=("column", "rank_by"))
def search(
    model: ModelPath,
    corpus_and_query: Annotated[
        list[str],
        typer.Argument(
            metavar="CORPUS... QUERY",
            help="The files, folders or patterns to search, or an index that embed has saved; and "
            "then the text to search for.",
        ),
    ],
    like: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Instead of a query, find documents like this one. Give its name, or a field's "
            "value, such as id=184.",
        ),
    ] = None,
    top: HowMany = NEIGHBOURS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    **options: Any,
) -> None:
    """List the documents that best match a query or one document, by keywords and vectors.

    Examples:
        firth search model speeches/ "army and navy" --top 3
        firth search model reviews.index "battery died"
    """
    check_one_format(as_json, as_csv)
    paths = list(corpus_and_query)
    query = None if like else paths.pop()
    if not paths:
        raise SettingsError("give a query or --like, after both a model and a corpus or an index.")
    matches = firth.search(model, addresses(paths), query, like=like, topn=top, **options)
    if as_json or as_csv:
        print_records(matches, as_json)
    else:
        rows = [
            (f"{match.relevance:.3f}", match.document, match.excerpt[:_EXCERPT_WIDTH])
            for match in matches
        ]
        print_table(rows, "><<", _EXCERPT_WIDTH)


def recommend(
    model: ModelPath,
    items: Annotated[
        list[str],
        typer.Argument(metavar="ITEM...", help="A basket, or a history from its oldest item."),
    ],
    top: HowMany = NEIGHBOURS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List the items that go with a basket, or that come next in a session.

    Examples:
        firth train retail.csv --column StockCode --group-by InvoiceNo -o items
        firth recommend items 22423 47566
    """
    check_one_format(as_json, as_csv)
    loaded = firth.load(model)
    ranking = loaded.recommend(as_keys(loaded, items), top)
    if as_json or as_csv:
        print_dicts([{"item": item, "score": score} for item, score in ranking], as_json)
    else:
        print_table([(item, f"{score:.3f}") for item, score in ranking], "<>")
