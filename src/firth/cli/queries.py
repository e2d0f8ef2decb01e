"""The commands that ask a model about words."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

import firth
from firth._io.messages import note, warn
from firth.cli.options import (
    AsCsv,
    AsJson,
    CorpusPaths,
    HowMany,
    ModelPath,
    addresses,
    as_keys,
    with_options,
)
from firth.cli.output import (
    check_one_format,
    interval,
    print_dicts,
    print_records,
    print_table,
)
from firth.config.options import options_of
from firth.model.model import NEIGHBOURS, Model
from firth.text.documents import Word
from firth.text.options import ReadingOptions


def similar(
    model: ModelPath,
    words: Annotated[
        list[str], typer.Argument(metavar="WORD...", help="A word, or several to average.")
    ],
    top: HowMany = NEIGHBOURS,
    skip_forms: Annotated[
        bool,
        typer.Option(
            "--skip-forms",
            help="Leave out the word's other forms, as far as training pooled them with it.",
        ),
    ] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List the words nearest to a word, by the cosine of their vectors.

    Examples:
        firth similar model freedom --top 5
        firth similar model freedom --skip-forms
    """
    check_one_format(as_json, as_csv)
    loaded = firth.load(model)
    skipped = _forms_to_skip(loaded, words) if skip_forms else []
    _print_neighbours(loaded, words, [], top, as_json, as_csv, skipped)


def _forms_to_skip(model: Model, words: list[str]) -> list[Word]:
    """Return the forms that some words borrowed from, and tell the user which they are."""
    if not model.pooling:
        warn("this model's forms were not pooled, so it knows of none to skip.")
        return []
    forms = [form for word in words if word in model for form, _ in model.forms(word)]
    forms = list(dict.fromkeys(forms))
    note(f"Skipped forms: {', '.join(forms) or 'none'}", quiet=False)
    return forms


def analogy(
    model: ModelPath,
    a: Annotated[str, typer.Argument(metavar="A", help="The first word of the known pair.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Its second word.")],
    c: Annotated[str, typer.Argument(metavar="C", help="The first word of the pair to complete.")],
    top: HowMany = NEIGHBOURS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Complete "A is to B as C is to ...", with the words nearest to B - A + C.

    Examples:
        firth analogy model he his they
    """
    check_one_format(as_json, as_csv)
    _print_neighbours(firth.load(model), [b, c], [a], top, as_json, as_csv)


def _print_neighbours(
    model: Model,
    added: list[str],
    subtracted: list[str],
    top: int,
    as_json: bool,
    as_csv: bool,
    skipped: Sequence[Word] = (),
) -> None:
    positive, negative = as_keys(model, added), as_keys(model, subtracted)
    # A word that has a vector only through its subwords is in no resample.
    has_intervals = model.resamples is not None and all(
        map(model.__contains__, positive + negative)
    )
    find = _neighbours_with_intervals if has_intervals else _neighbours
    dicts, rows = find(model, positive, negative, top, skipped)
    if as_json or as_csv:
        print_dicts(dicts, as_json)
    else:
        print_table(rows, "<><>")


_DictsAndRows = tuple[list[dict[str, Any]], list[list[Any]]]  # For JSON or CSV, and for a table.


def _neighbours(
    model: Model, positive: list[Word], negative: list[Word], top: int, skipped: Sequence[Word]
) -> _DictsAndRows:
    ranking = model.most_similar(positive, negative, top, exclude=skipped or None)
    dicts = [{"word": word, "cosine": cosine} for word, cosine in ranking]
    return dicts, [[word, f"{cosine:.3f}"] for word, cosine in ranking]


def _neighbours_with_intervals(
    model: Model, positive: list[Word], negative: list[Word], top: int, skipped: Sequence[Word]
) -> _DictsAndRows:
    nearest = model.most_similar_with_intervals(positive, negative, top + len(skipped))
    neighbours = [neighbour for neighbour in nearest if neighbour.word not in skipped][:top]
    rows: list[list[Any]] = [["word", "cosine", "95% interval", "in top ten"]]
    for word, cosine, low, high, share in neighbours:
        rows.append([word, f"{cosine:.3f}", interval(low, high), f"{share:.0%}"])
    return [neighbour._asdict() for neighbour in neighbours], rows


@with_options(options_of(ReadingOptions), first=("column",))
def infer(
    model: ModelPath,
    word: Annotated[str, typer.Argument(metavar="WORD", help="A word or a phrase.")],
    texts: CorpusPaths,
    top: HowMany = NEIGHBOURS,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    **options: Any,
) -> None:
    """List the neighbours of a word that the model lacks, from texts that use it.

    The word's vector is estimated from the words around its uses. Nothing is trained.

    Examples:
        firth infer model "united states" speeches/
    """
    check_one_format(as_json, as_csv)
    neighbours = firth.infer(model, word, addresses(texts), topn=top, **options).neighbours
    if as_json or as_csv:
        print_records(neighbours, as_json)
    else:
        print_table([(near.word, f"{near.cosine:.3f}") for near in neighbours], "<>")
