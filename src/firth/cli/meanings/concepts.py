"""The commands `axis` and `weat`, which take a model, or with --by a corpus."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import typer

import firth
from firth._io.messages import note, warn
from firth.analysis.concepts.trends import EFFECT_SIZE, Trend, Trends
from firth.cli.comparison import percentile_cell
from firth.cli.options import (
    AsCsv,
    AsJson,
    Overwrite,
    WithMethods,
    addresses,
    output_option,
    top_option,
    with_options,
    word_list,
    words_option,
)
from firth.cli.output import (
    check_one_format,
    interval,
    print_csv,
    print_json,
    print_paragraph,
    print_records,
    print_table,
    write,
)
from firth.cli.pictures import Title
from firth.config.options import flag
from firth.config.signatures import options_in
from firth.errors import SettingsError
from firth.text.documents import Word

_WORDS_AT_EACH_END = 10
_MAIN_OPTIONS = ("by", "cluster_by", "names", "metadata")

Picture = Annotated[
    Path | None, output_option("FILE", "With --by, also draw a picture (.png, .svg or .pdf).")
]


def _group_option(name: str, help: str) -> Any:
    return typer.Option(name, metavar="WORDS", help=help)


@with_options(options_in(firth.axis_over_time), first=_MAIN_OPTIONS)
def axis(
    source: Annotated[
        str,
        typer.Argument(
            metavar="MODEL", help="A model's folder, or a file of vectors; or with --by, a corpus."
        ),
    ],
    start: Annotated[list[str], _group_option("--from", "The words of one pole, such as he,him.")],
    end: Annotated[list[str], _group_option("--to", "The words of the other, such as she,her.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[WORD...]",
            help="The words to place. By default, a model's frequent words nearest to each pole.",
        ),
    ] = None,
    words: Annotated[list[str] | None, words_option("The words to place, as an option.")] = None,
    top: Annotated[
        int, top_option("How many words to list at each end, if you name none.")
    ] = _WORDS_AT_EACH_END,
    output: Picture = None,
    methods: WithMethods = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    title: Title = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Place words on the line from one pole to another, such as from war to peace.

    A word's position is negative towards --from, and positive towards --to. With a corpus and --by,
    each word is placed in each period, and its trend is tested.

    Examples:
        firth axis model --from war,army --to peace,friendship navy commerce
        firth axis speeches/ --names "{year:d}{}" --by year/50 --from zeal --to oil --words energy
    """
    check_one_format(as_json, as_csv, methods)
    if options["by"] is None:
        _refuse_options_of_a_corpus(
            options | {"output": output, "title": title, "methods": methods}
        )
        _axis_of_model(source, start, end, (arguments or []) + (words or []), top, as_json, as_csv)
        return
    if not words and not arguments:
        raise SettingsError("--words is needed with --by: the words to follow through the periods.")
    _check_picture(output, title, overwrite)
    # Beside --words, further arguments are the files that the shell found for a pattern.
    corpus = [source, *(arguments or ())] if words else [source]
    groups = map(_split, (start, end, words or arguments or []))
    trends = firth.axis_over_time(addresses(corpus), *groups, **options)
    if output:
        firth.plot_trends(trends, output, title=title, overwrite=overwrite)
    _print_result(trends, as_json, as_csv, methods, bool(options["quiet"]))


@with_options(options_in(firth.weat_over_time), first=_MAIN_OPTIONS)
def weat(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="MODEL", help="A model's folder, or a file of vectors; or with --by, a corpus."
        ),
    ],
    x: Annotated[list[str], _group_option("--x", "The first group of targets.")],
    y: Annotated[list[str], _group_option("--y", "The second group of targets.")],
    a: Annotated[list[str], _group_option("--a", "The attributes that X may lean to.")],
    b: Annotated[list[str], _group_option("--b", "The attributes that Y may lean to.")],
    output: Picture = None,
    methods: WithMethods = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    title: Title = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Test whether the words X lean to the words A, and the words Y to B.

    This is the word-embedding association test. With a corpus and --by, its effect size is measured
    in each period, and the trend is tested.

    Examples:
        firth weat model --x army,navy --y trade,commerce --a war,enemy --b wealth,prosperity
        firth weat speeches/ --names "{year:d}{}" --by year/50 --x army --y trade --a war --b wealth
    """
    check_one_format(as_json, as_csv, methods)
    if options["by"] is None:
        seed = options.pop("seed")
        _refuse_options_of_a_corpus(
            options | {"output": output, "title": title, "methods": methods}
        )
        if len(sources) > 1:
            raise SettingsError(
                "give one model, or a corpus with --by. Separate words with commas."
            )
        _weat_of_model(sources[0], [x, y, a, b], seed, as_json, as_csv)
        return
    _check_picture(output, title, overwrite)
    trends = firth.weat_over_time(addresses(sources), *map(_split, (x, y, a, b)), **options)
    if output:
        firth.plot_trends(trends, output, title=title, overwrite=overwrite)
    _print_result(trends, as_json, as_csv, methods, bool(options["quiet"]))


def _refuse_options_of_a_corpus(options: dict[str, Any]) -> None:
    given = [name for name, value in options.items() if value and name != "quiet"]
    if given:
        raise SettingsError(f"{flag(given[0])} applies to a corpus, and needs --by, as in year/50.")


def _check_picture(output: Path | None, title: str | None, overwrite: bool) -> None:
    if output:
        from firth.report.plots import check_picture

        check_picture(output, overwrite)
    elif title:
        raise SettingsError("--title is the heading of a picture. Add -o trend.png.")


def _split(typed: list[str]) -> list[str]:
    return [word.strip() for text in typed for word in text.split(",") if word.strip()]


def _axis_of_model(
    path: str,
    start: list[str],
    end: list[str],
    words: list[str],
    top: int,
    as_json: bool,
    as_csv: bool,
) -> None:
    model = firth.load(Path(path))
    asked = word_list(model, words) or None
    result = firth.axis(model, word_list(model, start), word_list(model, end), asked)
    places = result.positions
    if not asked and len(places) > 2 * top:
        places = places[:top] + places[-top:]
    if as_json:
        print_json({"positions": [place._asdict() for place in places], "missing": result.missing})
    elif as_csv:
        print_csv([place._asdict() for place in places])
    else:
        rows = [
            (place.word, f"{place.position:+.3f}", interval(place.low, place.high))
            for place in places
        ]
        print_table(rows, "<><")
    _warn_of_missing(result.missing)


def _weat_of_model(
    path: str, groups: list[list[str]], seed: int | None, as_json: bool, as_csv: bool
) -> None:
    model = firth.load(Path(path))
    x, y, a, b = (word_list(model, words) for words in groups)
    result = firth.weat(model, x, y, a, b, **({} if seed is None else {"seed": seed}))
    if as_json:
        print_json(dataclasses.asdict(result))
    elif as_csv:
        names = ("effect_size", "low", "high", "p_value")
        print_csv([{name: getattr(result, name) for name in names}])
    else:
        effect = ("effect size", f"{result.effect_size:+.3f}", interval(result.low, result.high))
        print_table([effect, ("p", f"{result.p_value:.2g}", "")], "<><")
        write("")
        print_paragraph(result.conventions)
    _warn_of_missing(result.missing)


def _warn_of_missing(missing: list[Word]) -> None:
    if missing:
        warn(f"not in the model: {', '.join(map(str, missing))}")


def _print_result(trends: Trends, as_json: bool, as_csv: bool, methods: bool, quiet: bool) -> None:
    if as_json or as_csv:
        note(" ".join(trends.notes), quiet)
        print_records(trends, as_json)
        return
    # A WEAT's targets can be many, so they get a line of their own and not a column.
    first_column = 1 if trends.measure == EFFECT_SIZE else 0
    if trends.measure == EFFECT_SIZE:
        print_paragraph(f"Targets: {trends[0].word}")
    rows = [["word", "period", trends.measure, "95% interval", "uses"]]
    for trend in trends:
        for index, cell in enumerate(trend.periods):
            word = trend.word if index == 0 else ""
            value = "-" if cell.value is None else f"{cell.value:+.3f}"
            rows.append([word, cell.period, value, interval(cell.low, cell.high), f"{cell.uses:,}"])
    print_table([row[first_column:] for row in rows], "<<><>"[first_column:])
    write("")
    rows = [["word", "change", "95% interval", "p", "percentile", "verdict"]]
    rows += map(_trend_row, trends)
    print_table([row[first_column:] for row in rows], "<><>><"[first_column:])
    write("")
    start, end = (", ".join(pole) for pole in trends.poles)
    for line in f"* {trends.summary()}".splitlines():
        print_paragraph(line)
    print_paragraph(f"In every period, the axis runs from {start} (-) to {end} (+).")
    if methods:
        write("")
        print_paragraph(firth.describe_methods(trends))


def _trend_row(trend: Trend) -> list[str]:
    if trend.change is None:
        return [trend.word, "-", "", "- ", "-", trend.verdict]
    mark = "*" if trend.significant else " "
    return [
        trend.word,
        f"{trend.change:+.3f}",
        interval(trend.low, trend.high),
        f"{trend.p_value:.2g}{mark}",
        percentile_cell(trend.percentile),
        trend.verdict,
    ]
