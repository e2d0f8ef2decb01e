"""Commands that compare."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import firth
from firth._io.files import check_output_file
from firth._io.messages import warn
from firth.cli.options import (
    AsJson,
    ModelPath,
    Overwrite,
    addresses,
    options_in,
    with_options,
    word_list,
)
from firth.cli.output import interval, print_json, print_table, write

if TYPE_CHECKING:
    from firth.analysis.comparison import Change, Comparison

_CHANGES, _PATHS, _WORDS_AT_EACH_END = 30, 6, 10


@with_options(options_in(firth.compare))
def compare(
    sides: Annotated[
        list[str], typer.Argument(metavar="A B...", help="Corpora or models, in order.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A page (.html), or a picture of paths.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=1, help=f"Words to list: {_CHANGES}, or in JSON all.")
    ] = None,
    words: Annotated[list[str] | None, typer.Option(help="Follow these words.")] = None,
    as_json: AsJson = False,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Rank words by how much their use differs between corpora or models."""
    is_page = output is not None and output.suffix.lower() in (".html", ".htm")
    if output and is_page:
        check_output_file(output, overwrite)
    elif output:
        from firth.report.plots import check_picture

        check_picture(output, overwrite)
    result = firth.compare(*addresses(sides), **options)
    follows = bool(words) or len(result.names) > 2
    if words:
        changes = result.paths(word_list(result.models[-1], words))
    else:
        changes = result.changes(top or (None if as_json else _PATHS if follows else _CHANGES))
    if as_json:
        print_json([dataclasses.asdict(change) for change in changes])
    else:
        (_print_paths if follows else _print_changes)(result, changes)
    if output and is_page:
        firth.write_report(result, output, overwrite=overwrite)
    elif output:
        firth.plot_paths(
            result.names, changes if words else changes[:_PATHS], output, overwrite=overwrite
        )


def _verdict(change: "Change") -> str:
    return (
        "-"
        if change.score is None
        else f"{change.score:.2f}" + ("*" if change.significant else " ")
    )


def _print_changes(result: "Comparison", changes: list["Change"]) -> None:
    rows = [
        [
            "word",
            "score",
            *(cell for name in result.names for cell in ("count", f"near, in {name}")),
        ]
    ]
    for change in changes:
        cells = (cell for count, near in change.described(3) for cell in (count, ", ".join(near)))
        rows.append([str(change.word), _verdict(change), *cells])
    print_table(rows, "<>><><")
    _print_summary(result)


def _print_paths(result: "Comparison", changes: list["Change"]) -> None:
    rows = [("word", "score", "slice", "count", "moved", "near")]
    for change in changes:
        steps = zip(result.names, change.distances, change.described(), strict=True)
        for at, (name, distance, (count, near)) in enumerate(steps):
            lead = ("", "") if at else (str(change.word), _verdict(change))
            moved = "-" if distance is None else f"{distance:.2f}"
            rows.append((*lead, name, count, moved, ", ".join(near)))
    print_table(rows, "<><>><")
    _print_summary(result)


def _print_summary(result: "Comparison") -> None:
    shared = f"{len(result.verdicts):,} shared words"
    if result.deals:
        write(
            f"\n* {len(result.significant):,} of {shared} differ, at a false discovery rate of 5%."
        )
    else:
        write(f"\n{shared}. {result.caveat}")


def axis(
    model: ModelPath,
    start: Annotated[
        list[str], typer.Option("--from", metavar="WORDS", help="One pole, such as he,him.")
    ],
    end: Annotated[list[str], typer.Option("--to", metavar="WORDS", help="The other pole.")],
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WORD...]", help="By default, the frequent words nearest each pole."
        ),
    ] = None,
    more: Annotated[list[str] | None, typer.Option("--words", hidden=True)] = None,
    top: Annotated[
        int, typer.Option(min=1, help="Words at each end, if none are given.")
    ] = _WORDS_AT_EACH_END,
    as_json: AsJson = False,
) -> None:
    """Place words between two poles."""
    vectors = firth.load(model)
    asked = word_list(vectors, (words or []) + (more or [])) or None
    result = firth.axis(vectors, word_list(vectors, start), word_list(vectors, end), asked)
    places = result.positions
    if not asked and len(places) > 2 * top:
        places = places[:top] + places[-top:]
    if as_json:
        print_json({"positions": [place._asdict() for place in places], "missing": result.missing})
    else:
        print_table(
            [(own.word, f"{own.position:+.3f}", interval(own.low, own.high)) for own in places],
            "<><",
        )
    if result.missing:
        warn(f"not in the model: {', '.join(map(str, result.missing))}")
