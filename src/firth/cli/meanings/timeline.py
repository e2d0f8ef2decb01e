"""The command `timeline`."""

from typing import TYPE_CHECKING, Annotated, Any

import firth
from firth._io.messages import note
from firth.analysis.change.timeline.dating import CONFIDENCE
from firth.analysis.records import Records
from firth.cli.comparison import percentile_cell
from firth.cli.evidence import print_usage
from firth.cli.options import (
    AsCsv,
    AsJson,
    CorpusPaths,
    Overwrite,
    PageOrPicture,
    WithMethods,
    addresses,
    top_option,
    with_options,
    words_option,
)
from firth.cli.output import (
    check_one_format,
    print_paragraph,
    print_records,
    print_table,
    write,
)
from firth.cli.pictures import Title, check_page_or_picture, is_page
from firth.config.signatures import options_in

if TYPE_CHECKING:
    from firth.analysis.change.timeline.results import Shift, Timeline

_ROWS_OF_A_SCREEN = 30
_DRAWN_OF_A_SCREEN = 6
_NEIGHBOURS_IN_A_ROW = 3


@with_options(
    options_in(firth.timeline),
    first=("by", "cluster_by", "names", "metadata", "min_uses", "model", "passages"),
    without=("words",),
)
def timeline(
    corpus: CorpusPaths,
    words: Annotated[
        list[str] | None, words_option("The words to date. By default, all that have --min-uses.")
    ] = None,
    top: Annotated[
        int | None,
        top_option(
            f"How many words to list. By default all, or {_ROWS_OF_A_SCREEN} in a table of the "
            "whole vocabulary."
        ),
    ] = None,
    output: PageOrPicture = None,
    methods: WithMethods = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    title: Title = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Find when the use of each word changed most, with no bins to choose.

    Give the field of the dates with --by. Without --words, every frequent word is dated, and those
    that stand out come first.

    Examples:
        firth timeline speeches/ --names "{year:d}_{president}_{party:l}.txt" --by year
        firth timeline speeches/ --names "{year:d}{}" --by year --words economy -o economy.png
    """
    check_one_format(as_json, as_csv, methods)
    check_page_or_picture(output, overwrite, title)
    if not (words or as_json or is_page(output)):  # Nothing would show the passages.
        options["passages"] = 0
    result = firth.timeline(addresses(corpus), words=",".join(words or ()) or None, **options)
    # The file comes first, as printing ends the command if a pipe has closed.
    if output and is_page(output):
        firth.write_report(
            result, output, passages=options["passages"], title=title, overwrite=overwrite
        )
    elif output:
        drawn = top or (_DRAWN_OF_A_SCREEN if result.is_screen else None)
        firth.plot_timeline(result, output, top=drawn, title=title, overwrite=overwrite)

    if as_json or as_csv:
        note(" ".join(result.notes), bool(options["quiet"]))
        print_records(Records(result[:top]), as_json)
    else:
        _print_shifts(result, top)
    if methods:
        write("")
        print_paragraph(firth.describe_methods(result))


def _print_shifts(result: "Timeline", top: int | None) -> None:
    listed = result[: top or (_ROWS_OF_A_SCREEN if result.is_screen else None)]
    rows = [["word", "when", f"{CONFIDENCE:.0%} interval", "effect", "p", "uses", "percentile"]]
    rows[0].append("verdict")
    rows += map(_shift_row, listed)
    if result.is_screen:
        rows[0] += ["near, before", "near, after"]
        for row, shift in zip(rows[1:], listed, strict=True):
            row += [_listed(near[:_NEIGHBOURS_IN_A_ROW]) for near in shift.neighbours.values()]
    print_table(rows, "<><>>>><<<")
    write("")
    for line in f"* {result.summary()}".splitlines():
        print_paragraph(line)
    for shift in listed:
        if shift.note:
            print_paragraph(f'"{shift.word}": {shift.note}')
    if not result.is_screen:
        for shift in listed:
            if shift.significant:
                write("")
                print_usage(shift)


def _shift_row(shift: "Shift") -> list[str]:
    # A word always has a best split, but one that chance can explain is no date.
    when, interval, mark = "-", "", " "
    if shift.significant:
        when, interval, mark = str(shift.when), f"[{shift.low}, {shift.high}]", "*"
    return [
        shift.word,
        when,
        interval,
        f"{shift.effect:.2f}",
        f"{shift.p_value:.2g}{mark}",
        f"{shift.uses:,}",
        percentile_cell(shift.percentile),
        shift.verdict,
    ]


def _listed(words: list[Any]) -> str:
    return ", ".join(map(str, words))
