"""Commands that compare."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import firth
from firth._io.messages import note, warn
from firth.cli.options import (
    AsCsv,
    AsJson,
    ModelPath,
    Overwrite,
    WithMethods,
    addresses,
    options_in,
    with_options,
    word_list,
)
from firth.cli.output import (
    interval,
    one_format,
    print_json,
    print_paragraph,
    print_table,
    printed_as_data,
    write,
)
from firth.cli.pictures import check_page_or_picture
from firth.errors import SettingsError

if TYPE_CHECKING:
    from firth.analysis.change.changes import Change, Comparison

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
    methods: WithMethods = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Rank words by how much their use differs between corpora or models."""
    one_format(as_json, as_csv)
    if methods and (as_json or as_csv):
        raise SettingsError(
            "--methods prints a paragraph, which --json and --csv have no room for. "
            "Ask for it in a run of its own."
        )
    is_page = check_page_or_picture(output, overwrite)
    if options["passages"] and not is_page:
        raise SettingsError("--passages applies to a page: add -o changes.html.")
    result = firth.compare(*addresses(sides), **options)
    follows, asked = bool(words) or len(result.names) > 2, word_list(result.models[-1], words or [])
    if asked:
        changes = result.paths(asked)
    else:
        changes = result.changes(
            top or (None if as_json or as_csv else _PATHS if follows else _CHANGES)
        )
    if not printed_as_data(changes, as_json, as_csv):
        # Unasked, a list that chance could have given would only mislead.
        is_noise = result.is_too_small or (follows and result.documents and not result.deals)
        if asked or top or not is_noise:
            (_print_paths if follows else _print_changes)(result, changes)
            write("")
        print_paragraph("* " * bool(result.significant) + result.summary(result.names))
        if methods:
            write("")
            print_paragraph(firth.describe_methods(result))
    if output and is_page:
        firth.write_report(result, output, words=asked, top=top, overwrite=overwrite)
    elif output:
        firth.plot_paths(
            result.titles, changes if words else changes[:_PATHS], output, overwrite=overwrite
        )
    if output and result.titles != result.names:
        sides = [
            f"{title} is {name}" for title, name in zip(result.titles, result.names, strict=True)
        ]
        note(
            f"{output} leaves out the names of files and folders, so {', '.join(sides)}. "
            "Give --labels to name the sides.",
            bool(options["quiet"]),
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


def _print_paths(result: "Comparison", changes: list["Change"]) -> None:
    rows = [("word", "score", "slice", "count", "moved", "by chance", "near")]
    for change in changes:
        steps = zip(result.names, change.distances, change.described(), strict=True)
        for at, (name, distance, (count, near)) in enumerate(steps):
            lead = ("", "") if at else (str(change.word), _verdict(change))
            moved = (
                "- "
                if distance is None
                else f"{distance:.2f}" + " !"[bool(change.beyond_chance[at])]
            )
            band = "" if (limit := change.chance[at]) is None else f"up to {limit:.2f}"
            rows.append((*lead, name, count, moved, band, ", ".join(near)))
    print_table(rows, "<><>><<")
    if any(limit is not None for change in changes for limit in change.chance):
        write("! Beyond the band that holds 95% of what chance gives.")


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
