"""The commands that gather evidence about chosen words: `passages` and `regress`."""

from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

import firth
from firth.analysis.records import Records, with_fields
from firth.analysis.retrieval.options import PASSAGE_WIDTH
from firth.cli.comparison import percentile_cell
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
    interval,
    print_json_list,
    print_long_csv,
    print_long_table,
    print_paragraph,
    print_records,
    print_table,
    write,
)
from firth.cli.pictures import Title, check_page_or_picture, is_page
from firth.config.options import checked
from firth.config.signatures import options_in

if TYPE_CHECKING:
    from firth.analysis.change.regression import Effect, Regression
    from firth.analysis.change.timeline.results import Shift
    from firth.text.quoting.concordance import Passage

_WIDTH_IN_A_TERMINAL = 45  # Characters on each side of the word.
_ROOM_FOR_THE_WORD = 30
_ROWS_OF_A_SCREEN = 30
_EXPLAINED_IN_A_SCREEN = 5


@with_options(options_in(firth.passages), first=("top", "width", "by"), without=("words",))
def passages(
    corpus: CorpusPaths,
    words: Annotated[list[str] | None, words_option("The words to find.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    **options: Any,
) -> None:
    """Quote each use of some words in its context, or with --by each slice's most typical uses.

    Examples:
        firth passages speeches/ --words liberty --top 5
        firth passages speeches/ --words war --names "{year:d}{}" --by year/100
    """
    from firth.analysis.retrieval.passages import find_passages

    check_one_format(as_json, as_csv)
    width = options["width"] or (PASSAGE_WIDTH if as_json or as_csv else _WIDTH_IN_A_TERMINAL)
    typed = options | {"words": _joined(words), "width": width}
    # `firth.passages` would hold them all in a list, and a common word has millions.
    found = find_passages(addresses(corpus), checked(typed, options_in(firth.passages)))
    if as_json:
        print_json_list(map(vars, found))
    elif as_csv:
        print_long_csv(lambda: (with_fields(vars(passage)) for passage in found))
    else:
        widest = 2 * width + _ROOM_FOR_THE_WORD
        print_long_table(lambda: (_table_row(passage, width) for passage in found), "<<<", widest)


def _joined(repeated: list[str] | None) -> str | None:
    """Join the values of every --words, for the library to split at the commas."""
    return ",".join(repeated) if repeated else None


def _table_row(passage: "Passage", width: int) -> list[str]:
    cells = [_in_context(passage, width), _source(passage)]
    return cells if passage.slice is None else [passage.slice, *cells]


def _in_context(passage: "Passage", width: int) -> str:
    return f"{passage.before.rjust(width)}[{passage.match}]{passage.after}"


def _source(passage: "Passage") -> str:
    """Name a passage's document, and list its fields."""
    parts = [PurePath(passage.document).name]
    for name, value in passage.fields.items():
        if name not in ("file", "folder"):
            parts.append(f"{name}={value}")
    return "  ".join(parts)


@with_options(
    options_in(firth.regress),
    first=("by", "adjust", "cluster_by", "names", "metadata", "model", "passages"),
    without=("words",),
)
def regress(
    corpus: CorpusPaths,
    words: Annotated[
        list[str] | None, words_option("The words to test. By default, all that have enough uses.")
    ] = None,
    top: Annotated[
        int | None,
        top_option(
            f"How many effects to list. By default all, or {_ROWS_OF_A_SCREEN} in a table of the "
            "whole vocabulary."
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
    """Test whether words are used in other contexts by one group of documents than another.

    Give the fields that make the groups with --by. Without --words, every word is screened. Unlike
    `compare`, this works for small groups, and can hold other fields constant.

    Examples:
        firth regress speeches/ --words war,peace --names "{year:d}{}" --by year:1900
    """
    check_one_format(as_json, as_csv, methods)
    check_page_or_picture(output, overwrite, title)
    result = firth.regress(addresses(corpus), words=_joined(words), **options)
    listed = result.ranked()[: top or (_ROWS_OF_A_SCREEN if result.is_screen else None)]
    # The file comes first, as printing ends the command if a pipe has closed.
    if output and is_page(output):
        firth.write_report(
            result, output, passages=options["passages"], title=title, overwrite=overwrite
        )
    elif output:
        firth.plot_effects(listed, output, title=title, overwrite=overwrite)

    if as_json or as_csv:
        print_records(Records(listed) if top else result, as_json)
    else:
        _print_effects(result, listed)
    if methods:
        write("")
        print_paragraph(firth.describe_methods(result))


def _print_effects(result: "Regression", listed: list["Effect"]) -> None:
    headings = ["word", "term", "effect", "95% interval", "p", "uses", "documents"]
    print_table([[*headings, "percentile", "verdict"], *map(_effect_row, listed)], "<<><>>>><")
    write("")
    print_paragraph(f"* {result.summary()}")
    if any(effect.significant and effect.low < 0 for effect in listed):
        print_paragraph(
            "A starred effect's interval can include 0, as the intervals are wider than they need "
            "be. The star tells whether there is a difference, and the interval how large it is."
        )
    for effect in listed:
        if effect.carried_by:
            print_paragraph(
                f'Most of the difference in "{effect.word}" ({effect.term}) comes from one '
                f"{effect.cluster_by}, {effect.carried_by}."
            )
    explained = [effect for effect in listed if effect.significant] or listed[:1]
    for effect in explained[:_EXPLAINED_IN_A_SCREEN] if result.is_screen else explained:
        write("")
        print_usage(effect)


def _effect_row(effect: "Effect") -> list[str]:
    mark = "*" if effect.significant else " "
    return [
        effect.word,
        effect.term,
        f"{effect.effect:.3f}",
        interval(effect.low, effect.high),
        f"{effect.p_value:.2g}{mark}",
        f"{effect.uses:,}",
        f"{effect.documents:,}",
        percentile_cell(effect.percentile),
        effect.verdict,
    ]


def print_usage(finding: "Effect | Shift") -> None:
    """Show a word's nearest words and some passages in each group, or on each side of a date."""
    rows = []
    for group, neighbours in finding.neighbours.items():
        rows.append((finding.word, group, f"near {', '.join(map(str, neighbours))}"))
        for passage in finding.passages:
            if passage.slice == group:
                document = PurePath(passage.document).name
                rows.append(("", "", f'"{_in_context(passage, 0)}" ({document})'))
    print_table(rows, "<<<")
