"""The command `compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import firth
from firth._io.messages import note
from firth.cli.options import (
    AsCsv,
    AsJson,
    Overwrite,
    PageOrPicture,
    WithMethods,
    addresses,
    top_option,
    with_options,
    word_list,
    words_option,
)
from firth.cli.output import check_one_format, print_paragraph, print_records, print_table, write
from firth.cli.pictures import check_page_or_picture, is_page
from firth.config.signatures import options_in
from firth.errors import SettingsError

if TYPE_CHECKING:
    from firth.analysis.change.changes import Change, Comparison

_CHANGES = 30
_PATHS = 6
_NEIGHBOURS_IN_A_ROW = 3


@with_options(options_in(firth.compare), first=("labels", "by", "names", "metadata"))
def compare(
    sides: Annotated[
        list[str],
        typer.Argument(
            metavar="SIDE...",
            help="Two or more corpora or models, in order; or one corpus, with --by.",
        ),
    ],
    words: Annotated[
        list[str] | None, words_option("Follow these words through the slices.")
    ] = None,
    top: Annotated[
        int | None,
        top_option(
            f"How many words to list. By default {_CHANGES}, or {_PATHS} for more than two slices, "
            "or all with --json or --csv."
        ),
    ] = None,
    output: PageOrPicture = None,
    methods: WithMethods = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Find the words that are used differently in one corpus than in another.

    A star marks a word that moved further than chance would explain. Models that are trained
    already can be compared too, but their words are only ranked, and not tested.

    Examples:
        firth compare "speeches/1[78]*" "speeches/19*" --labels early,late
        firth compare speeches/ --names "{year:d}{}" --by year:1900 -o changes.html
    """
    check_one_format(as_json, as_csv, methods)
    check_page_or_picture(output, overwrite)
    if options["passages"] and not is_page(output):
        raise SettingsError("--passages applies to a page: add -o changes.html.")

    result = firth.compare(*addresses(sides), **options)
    asked = word_list(result.models[-1], words or [])
    as_paths = bool(words) or len(result.names) > 2
    if asked:
        changes = result.paths(asked)
    elif top or as_json or as_csv:
        changes = result.changes(top)
    else:
        changes = result.changes(_PATHS if as_paths else _CHANGES)

    # The file comes first, as printing ends the command if a pipe has closed.
    if output and is_page(output):
        firth.write_report(result, output, words=asked, top=top, overwrite=overwrite)
    elif output:
        drawn = changes if words else changes[:_PATHS]
        firth.plot_paths(result.titles, drawn, output, overwrite=overwrite)

    if as_json or as_csv:
        print_records(changes, as_json)
    else:
        if asked or top or not _would_mislead(result, as_paths):
            print_rows = _print_paths if as_paths else _print_changes
            print_rows(result, changes)
            write("")
        _print_summary(result, methods)

    if output:
        _tell_titles(result, output, bool(options["quiet"]))


def _would_mislead(result: "Comparison", as_paths: bool) -> bool:
    """Tell whether the top words could as well have come from chance."""
    is_untested = bool(result.documents) and not result.deals
    return result.is_too_small or (as_paths and is_untested)


def percentile_cell(percentile: float | None) -> str:
    # It is rounded down, so that no word shows 95 and fails to stand out.
    return "-" if percentile is None else str(int(percentile))


def _score_cell(change: "Change") -> str:
    if change.score is None:
        return "-"
    mark = "*" if change.significant else " "
    return f"{change.score:.2f}{mark}"


def _print_changes(result: "Comparison", changes: list["Change"]) -> None:
    """Print a row for each word, with the two slices side by side."""
    headings = ["word", "score"]
    for name in result.names:
        headings += ["count", f"near, in {name}"]
    rows = [headings]
    for change in changes:
        row = [str(change.word), _score_cell(change)]
        for count, neighbours in change.described(_NEIGHBOURS_IN_A_ROW):
            row += [count, ", ".join(neighbours)]
        rows.append(row)
    print_table(rows, "<>><><")


def _print_paths(result: "Comparison", changes: list["Change"]) -> None:
    """Print a row for each word and slice."""
    rows = [["word", "score", "slice", "count", "moved", "by chance", "near"]]
    for change in changes:
        for index, (count, neighbours) in enumerate(change.described()):
            word_cells = [str(change.word), _score_cell(change)] if index == 0 else ["", ""]
            moved, by_chance = _distance_cells(change, index)
            near = ", ".join(neighbours)
            rows.append([*word_cells, result.names[index], count, moved, by_chance, near])
    print_table(rows, "<><>><<")
    if any(limit is not None for change in changes for limit in change.chance):
        write("! It moved further than 95% of similar words do when the documents are shuffled.")


def _distance_cells(change: "Change", index: int) -> tuple[str, str]:
    distance, limit = change.distances[index], change.chance[index]
    mark = "!" if change.beyond_chance[index] else " "
    moved = "- " if distance is None else f"{distance:.2f}{mark}"
    by_chance = "" if limit is None else f"up to {limit:.2f}"
    return moved, by_chance


def _print_summary(result: "Comparison", with_methods: bool) -> None:
    summary = result.summary(result.names)
    # The summary is also the footnote to the stars in the table.
    print_paragraph(f"* {summary}" if result.significant else summary)
    if with_methods:
        write("")
        print_paragraph(firth.describe_methods(result))


def _tell_titles(result: "Comparison", output: Path, quiet: bool) -> None:
    """Say which side is which, if the page or picture only numbers them."""
    if result.titles == result.names:
        return
    key = [f"{title} is {name}" for title, name in zip(result.titles, result.names, strict=True)]
    note(
        f"{output} leaves out the names of files and folders, so {', '.join(key)}. "
        "Give --labels to name the sides.",
        quiet,
    )
