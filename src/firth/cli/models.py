"""Commands that question a model."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import firth
from firth.cli.options import AsJson, ModelPath, Output, Overwrite, with_options
from firth.cli.output import print_json, print_table, write
from firth.corpus.document import Word
from firth.model.model import NEIGHBOURS, Model
from firth.settings import Scoring

if TYPE_CHECKING:
    from firth.analysis.evaluation import Score

HowMany = Annotated[int, typer.Option("--top", "--topn", "-n", min=1, help="Words to list.")]


def similar(
    model: ModelPath,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Several are averaged.")],
    top: HowMany = NEIGHBOURS,
    as_json: AsJson = False,
) -> None:
    """List the words nearest to a word, by cosine."""
    vectors = firth.load(model)
    _print_neighbours(vectors.most_similar(_keys(vectors, words), topn=top), as_json)


def analogy(
    model: ModelPath, a: str, b: str, c: str, top: HowMany = NEIGHBOURS, as_json: AsJson = False
) -> None:
    """A is to B as C is to ... (man king woman)."""
    vectors = firth.load(model)
    first, second, third = _keys(vectors, [a, b, c])
    _print_neighbours(vectors.analogy(first, second, third, top), as_json)


def _keys(model: Model, typed: list[str]) -> list[Word]:
    if isinstance(model.words[0], str):
        return list(typed)
    return [int(word) if word.removeprefix("-").isdecimal() else word for word in typed]


def _print_neighbours(neighbours: list[tuple[Word, float]], as_json: bool) -> None:
    if as_json:
        print_json([{"word": word, "cosine": cosine} for word, cosine in neighbours])
    else:
        print_table([(word, f"{cosine:.3f}") for word, cosine in neighbours], "<>")


@with_options(Scoring)
def evaluate(
    model: ModelPath,
    sets: Annotated[list[Path], typer.Argument(metavar="SET...", help="Analogy or pair files.")],
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Score a model on analogies and on rated word pairs."""
    vectors = firth.load(model)
    scores = [firth.evaluate(vectors, path, **options) for path in sets]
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


def info(model: ModelPath, as_json: AsJson = False) -> None:
    """Show a model's size, settings, corpus and losses."""
    vectors = firth.load(model)
    size = {"words": len(vectors), "dim": vectors.dim}
    if as_json:
        parts = {"settings": vectors.settings, "corpus": vectors.corpus, "losses": vectors.losses}
        print_json(size | parts)
        return
    facts = size | vectors.settings | vectors.corpus
    if vectors.losses:
        facts["loss"] = f"{vectors.losses[0]:.4f} in the first epoch, {vectors.losses[-1]:.4f} in the last"
    print_table([(name.replace("_", " "), value) for name, value in facts.items()], "<<")


def export(
    model: ModelPath,
    output: Output,
    format: Annotated[str, typer.Option(help="The other tool's format.")] = "word2vec",
    overwrite: Overwrite = False,
) -> None:
    """Write a model's vectors for another tool."""
    firth.load(model).export(output, format, overwrite=overwrite)
