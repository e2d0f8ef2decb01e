"""Commands that go from chosen words to evidence."""

from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated, Any

import typer

import firth
from firth.analysis.records import with_fields
from firth.analysis.retrieval.options import PASSAGE_WIDTH
from firth.cli.options import (
    AsCsv,
    AsJson,
    AskedWords,
    CorpusPaths,
    Overwrite,
    WithMethods,
    addresses,
    commas_split,
    options_in,
    with_options,
)
from firth.cli.output import (
    interval,
    one_format,
    print_json_list,
    print_long_csv,
    print_long_table,
    print_paragraph,
    print_table,
    printed_as_data,
    write,
)
from firth.cli.pictures import check_page_or_picture
from firth.config.options import checked

if TYPE_CHECKING:
    from firth.analysis.change.regression import Regression
    from firth.text.quoting.concordance import Passage

_IN_A_TERMINAL = 45  # Characters on each side.


@with_options(options_in(firth.passages), without=("words",))
def passages(
    corpus: CorpusPaths,
    words: AskedWords = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    **options: Any,
) -> None:
    """Show words in their contexts; or with --by, each slice's most typical uses."""
    from firth.analysis.retrieval.passages import find_passages

    one_format(as_json, as_csv)
    width = options["width"] or (PASSAGE_WIDTH if as_json or as_csv else _IN_A_TERMINAL)
    typed = commas_split(options, words) | {"width": width}
    # `firth.passages` would hold them all in a list, and a common word has millions.
    found = find_passages(addresses(corpus), checked(typed, options_in(firth.passages)))
    if as_json:
        print_json_list(map(vars, found))
    elif as_csv:
        print_long_csv(lambda: (with_fields(vars(passage)) for passage in found))
    else:
        print_long_table(
            lambda: (_table_row(passage, width) for passage in found), "<<<", 2 * width + 30
        )


def _table_row(passage: "Passage", width: int) -> list[str]:
    cells = [_in_context(passage, width), _source(passage)]
    return cells if passage.slice is None else [passage.slice, *cells]


def _in_context(passage: "Passage", width: int) -> str:
    return f"{passage.before.rjust(width)}[{passage.match}]{passage.after}"


def _source(passage: "Passage") -> str:
    shown = (
        f"{name}={own}" for name, own in passage.fields.items() if name not in ("file", "folder")
    )
    return "  ".join([PurePath(passage.document).name, *shown])


@with_options(options_in(firth.regress), without=("words",))
def regress(
    corpus: CorpusPaths,
    words: AskedWords = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A page (.html), or a picture of effects.")
    ] = None,
    methods: WithMethods = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Test whether the contexts of words differ with the fields of their documents."""
    one_format(as_json, as_csv, methods)
    is_page = check_page_or_picture(output, overwrite)
    result = firth.regress(addresses(corpus), **commas_split(options, words))
    if not printed_as_data(result, as_json, as_csv):
        _print_effects(result)
        if methods:
            write("")
            print_paragraph(firth.describe_methods(result))
    if output and is_page:
        firth.write_report(result, output, passages=options["passages"], overwrite=overwrite)
    elif output:
        firth.plot_effects(result, output, overwrite=overwrite)


def _print_effects(result: "Regression") -> None:
    rows = [("word", "term", "effect", "95% interval", "p", "uses", "documents")]
    for own in result:
        numbers = (
            f"{own.effect:.3f}",
            interval(own.low, own.high),
            f"{own.p_value:.2g}" + " *"[own.significant],
        )
        rows.append((own.word, own.term, *numbers, f"{own.uses:,}", f"{own.documents:,}"))
    print_table(rows, "<<><>>>")
    flagged = [own for own in result if own.significant]
    write(f"\n* {len(flagged):,} of {len(result):,} differ, at a false discovery rate of 5%.")
    for own in flagged or result[:1]:
        write("")
        lines = []
        for group, near in own.neighbours.items():
            lines.append((own.word, group, f"near {', '.join(map(str, near))}"))
            lines += [
                ("", "", f'"{_in_context(quote, 0)}" ({PurePath(quote.document).name})')
                for quote in own.passages
                if quote.slice == group
            ]
        print_table(lines, "<<<")
