"""The command `compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import firth
from firth._io.messages import note
from firth.analysis.statistics.placebo import MARKS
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
from firth.cli.pictures import Title, check_page_or_picture, is_page
from firth.config.signatures import options_in
from firth.errors import SettingsError

if TYPE_CHECKING:
    from firth.analysis.change.changes import Comparison
    from firth.analysis.change.word_change import Change

_CHANGES = 30
_PATHS = 6
_NEIGHBOURS_IN_A_ROW = 3


@with_options(options_in(firth.compare), first=("labels", "by", "cluster_by", "names", "metadata"))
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
    title: Title = None,
    methods: WithMethods = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Find the words that are used differently in one corpus than in another.

    A star marks a word that moved further than chance would explain, and two stars one that also
    stands out from the words of like frequency. Models that are trained already can be compared
    too, but their words are only ranked, and not tested.

    Examples:
        firth compare "speeches/1[78]*" "speeches/19*" --labels early,late
        firth compare speeches/ --names "{year:d}{}" --by year:1900 -o changes.html
    """
    check_one_format(as_json, as_csv, methods)
    check_page_or_picture(output, overwrite, title)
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
        firth.write_report(result, output, words=asked, top=top, title=title, overwrite=overwrite)
    elif output:
        drawn = changes if words else changes[:_PATHS]
        firth.plot_paths(result.titles, drawn, output, title=title, overwrite=overwrite)

    if as_json or as_csv:
        print_records(changes, as_json)
    else:
        print_rows = _print_paths if as_paths else _print_changes
        print_rows(result, changes)
        write("")
        _print_summary(result, changes, methods)

    if output:
        _tell_titles(result, output, bool(options["quiet"]))


def percentile_cell(percentile: float | None) -> str:
    # It is rounded down, so that no word shows 95 and fails to stand out.
    return "-" if percentile is None else str(int(percentile))


def _verdict_cells(change: "Change") -> list[str]:
    """Give a word with its effect, marked by its stars, and its percentile."""
    effect = "-  " if change.effect is None else f"{change.effect:.2f}{MARKS[change.verdict]:<2}"
    return [str(change.word), effect, percentile_cell(change.percentile)]


def _print_changes(result: "Comparison", changes: list["Change"]) -> None:
    """Print a row for each word, with the two slices side by side."""
    headings = ["word", "effect", "percentile"]
    for name in result.names:
        headings += ["count", f"near, in {name}"]
    rows = [headings]
    for change in changes:
        row = _verdict_cells(change)
        for count, neighbours in change.described(_NEIGHBOURS_IN_A_ROW):
            row += [count, ", ".join(neighbours)]
        rows.append(row)
    print_table(rows, "<>>><><")


def _print_paths(result: "Comparison", changes: list["Change"]) -> None:
    """Print a row for each word and slice."""
    rows = [["word", "effect", "percentile", "slice", "count", "step", "by chance", "near"]]
    for change in changes:
        for index, (count, neighbours) in enumerate(change.described()):
            word_cells = _verdict_cells(change) if index == 0 else ["", "", ""]
            name = result.names[index]
            mark = ">" if change.significant and name == change.when else " "
            step_cells = _step_cells(change, index)
            rows.append([*word_cells, f"{mark}{name}", count, *step_cells, ", ".join(neighbours)])
    print_table(rows, "<>><>><<")
    write("A step is the word's distance from itself in the slice before.")
    if any(any(change.step_beyond_chance) for change in changes):
        write("! It moved further than 95% of similar words do when the documents are shuffled.")
    if any(change.significant for change in changes):
        write("> The changed use begins here.")


def _step_cells(change: "Change", index: int) -> tuple[str, str]:
    distance, limit = change.step_distances[index], change.step_chance[index]
    mark = "!" if change.step_beyond_chance[index] else " "
    step = "- " if distance is None else f"{distance:.2f}{mark}"
    by_chance = "" if limit is None else f"up to {limit:.2f}"
    return step, by_chance


def _print_summary(result: "Comparison", changes: list["Change"], with_methods: bool) -> None:
    if any(change.significant for change in changes):
        write("** It stands out.  * It differs, but not unusually for a word of its frequency.")
    print_paragraph(result.summary(result.names))
    for change in changes:
        if change.note:
            print_paragraph(f'"{change.word}" is not tested. {change.note}')
        elif change.carried_by and change.significant is not None:
            print_paragraph(
                f'On one side, most uses of "{change.word}" come from one {result.cluster_by}, '
                f"{change.carried_by}."
            )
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
