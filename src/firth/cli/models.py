"""Commands that question a model."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import firth
from firth.analysis.evaluate.options import EvaluationOptions, HoldoutOptions
from firth.cli.options import (
    AsCsv,
    AsJson,
    CorpusPaths,
    HowMany,
    ModelPath,
    Output,
    Overwrite,
    WithMethods,
    addresses,
    expanded,
    keys,
    with_options,
)
from firth.cli.output import (
    interval,
    one_format,
    print_csv,
    print_json,
    print_paragraph,
    print_table,
    printed_as_data,
    write,
)
from firth.config.options import options_of
from firth.formats.names import EXPORT_FORMATS
from firth.model.model import NEIGHBOURS, Model
from firth.text.options import ReadingOptions, SelectionOptions

if TYPE_CHECKING:
    from firth.analysis.evaluate.evaluation import Score


def similar(
    model: ModelPath,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Several are averaged.")],
    top: HowMany = NEIGHBOURS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List the words nearest to a word, by cosine."""
    _print_neighbours(firth.load(model), words, [], top, as_json, as_csv)


def analogy(
    model: ModelPath,
    a: str,
    b: str,
    c: str,
    top: HowMany = NEIGHBOURS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """A is to B as C is to ... (man king woman)."""
    _print_neighbours(firth.load(model), [b, c], [a], top, as_json, as_csv)


def _print_neighbours(
    model: Model, added: list[str], subtracted: list[str], top: int, as_json: bool, as_csv: bool
) -> None:
    one_format(as_json, as_csv)
    query = keys(model, added), keys(model, subtracted), top
    records: list[dict[str, Any]]
    if model.resamples is None or not all(word in model for word in query[0] + query[1]):
        records = [{"word": word, "cosine": cosine} for word, cosine in model.most_similar(*query)]
        rows = [(own["word"], f"{own['cosine']:.3f}", "", "") for own in records]
    else:
        found = model.most_similar_with_intervals(*query)
        records = [near._asdict() for near in found]
        rows = [("word", "cosine", "95% interval", "in top ten")] + [
            (word, f"{cosine:.3f}", interval(low, high), f"{share:.0%}")
            for word, cosine, low, high, share in found
        ]
    if as_json or as_csv:
        (print_json if as_json else print_csv)(records)
    else:
        print_table(rows, "<><>")


_OF_BASKETS = "column", "group_by", "order_by", "baskets"


@with_options(
    options_of(EvaluationOptions)
    | {name: options_of(ReadingOptions)[name] for name in _OF_BASKETS}
    | {"where": options_of(SelectionOptions)["where"]}
    | options_of(HoldoutOptions)
)
def evaluate(
    model: ModelPath,
    sets: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[SET...]", help="By default, the standard English ones."),
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Score a model on analogies, rated pairs of words or sentences, or held-out baskets."""
    from firth._io.downloads import english_sets

    vectors = firth.load(model)
    scores = [firth.evaluate(vectors, path, **options) for path in expanded(sets) or english_sets()]
    if as_json:
        print_json([dataclasses.asdict(score) for score in scores])
    else:
        _print_scores(scores)


def _print_scores(scores: list["Score"]) -> None:
    rows = [("set", "measure", "score", "answered")]
    for whole in scores:
        for part in (whole, *whole.sections):
            name, measure = (part.name, whole.measure) if part is whole else (f"  {part.name}", "")
            answered = f"{part.answered:,} of {part.total:,}"
            rows.append((name, measure, whole.shown(part.score), answered))
    print_table(rows, "<<>>")
    write(f"\nProtocol: {scores[0].protocol}")


@with_options(options_of(ReadingOptions))
def infer(
    model: ModelPath,
    word: Annotated[str, typer.Argument(metavar="WORD", help="Or a phrase.")],
    texts: CorpusPaths,
    top: HowMany = NEIGHBOURS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    **options: Any,
) -> None:
    """List the neighbours of a word that the model lacks, from texts that use it."""
    one_format(as_json, as_csv)
    near = firth.infer(firth.load(model), word, addresses(texts), topn=top, **options).neighbours
    if not printed_as_data(near, as_json, as_csv):
        print_table([(own.word, f"{own.cosine:.3f}") for own in near], "<>")


def info(model: ModelPath, methods: WithMethods = False, as_json: AsJson = False) -> None:
    """Show a model's size, settings, corpus and losses."""
    vectors = firth.load(model)
    if methods:
        text = firth.describe_methods(vectors)
        print_json({"methods": text}) if as_json else print_paragraph(text)
        return
    size = {"words": len(vectors), "dim": vectors.dim}
    if as_json:
        parts = {"settings": vectors.settings, "corpus": vectors.corpus, "losses": vectors.losses}
        print_json(size | parts | {"constants": vectors.constants})
        return
    facts = size | vectors.settings | vectors.corpus
    if vectors.losses:
        facts["loss"] = (
            f"{vectors.losses[0]:.4f} in the first epoch, {vectors.losses[-1]:.4f} in the last"
        )
    print_table([(name.replace("_", " "), value) for name, value in facts.items()], "<<")


def export(
    model: ModelPath,
    output: Output,
    format: Annotated[str, typer.Option(help=f"One of {', '.join(EXPORT_FORMATS)}.")] = "word2vec",
    top: Annotated[int | None, typer.Option(help="Write only the most frequent words.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a model's vectors for another tool."""
    firth.load(model).export(output, format, top=top, overwrite=overwrite)
