"""Commands for documents and recommendations."""

import time
from typing import Annotated, Any

import typer

import firth
from firth._io.messages import note
from firth.cli.options import (
    AsCsv,
    AsJson,
    CorpusPaths,
    HowMany,
    ModelPath,
    Output,
    Overwrite,
    addresses,
    keys,
    with_options,
)
from firth.cli.output import one_format, print_csv, print_json, print_table, printed_as_data
from firth.config.options import options_of
from firth.errors import SettingsError
from firth.model.model import NEIGHBOURS
from firth.model.options import TextOptions


@with_options(options_of(TextOptions))
def embed(
    model: ModelPath,
    corpus: CorpusPaths,
    output: Output,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Write a vector for each document, as .parquet, .csv or .npy."""
    from firth.analysis.retrieval.saving import save_vectors

    start = time.monotonic()
    count = save_vectors(firth.load(model), addresses(corpus), output, overwrite, **options)
    note(
        f"saved {output} ({count:,} documents) after {time.monotonic() - start:.1f} s",
        options["quiet"],
    )


@with_options(options_of(TextOptions))
def search(
    model: ModelPath,
    corpus: Annotated[
        list[str], typer.Argument(metavar="CORPUS... QUERY", help="With --like, there is no query.")
    ],
    like: Annotated[
        str | None, typer.Option(metavar="NAME", help="Start from this document.")
    ] = None,
    top: HowMany = NEIGHBOURS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    **options: Any,
) -> None:
    """List the documents nearest to a query, or to one of them."""
    one_format(as_json, as_csv)
    paths, query = (corpus, None) if like else (corpus[:-1], corpus[-1])
    if not paths:
        raise SettingsError("give a query after the corpus, or --like.")
    found = firth.search(model, addresses(paths), query, like=like, topn=top, **options)
    if not printed_as_data(found, as_json, as_csv):
        print_table(
            [(f"{own.cosine:.3f}", own.document, own.excerpt[:80]) for own in found], "><<", 80
        )


def recommend(
    model: ModelPath,
    items: Annotated[list[str], typer.Argument(metavar="ITEM...", help="A basket.")],
    top: HowMany = NEIGHBOURS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List the items that go with a basket."""
    one_format(as_json, as_csv)
    vectors = firth.load(model)
    ranking = vectors.recommend(keys(vectors, items), top)
    if as_json or as_csv:
        (print_json if as_json else print_csv)(
            [{"item": item, "score": score} for item, score in ranking]
        )
    else:
        print_table([(item, f"{score:.3f}") for item, score in ranking], "<>")
