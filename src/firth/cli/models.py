"""The commands that describe, score and export a model."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import typer

import firth
from firth.analysis.evaluate.options import EvaluationOptions, HoldoutOptions, ScoringOptions
from firth.cli.options import (
    AsJson,
    ModelPath,
    Overwrite,
    WithMethods,
    expand_patterns,
    output_option,
    with_options,
)
from firth.cli.output import print_json, print_paragraph, print_table, write
from firth.config.options import options_of
from firth.formats.names import EXPORT_FORMATS
from firth.model.options import ExportOptions

_READING_BASKETS = "column", "group_by", "order_by", "baskets", "where"
_RULES_TO_SHOW = 4


def info(model: ModelPath, methods: WithMethods = False, as_json: AsJson = False) -> None:
    """Show a model's size, the settings and corpus that it was trained with, and its loss.

    Examples:
        firth info model
        firth info model --methods
    """
    loaded = firth.load(model)
    if methods and as_json:
        print_json({"methods": firth.describe_methods(loaded)})
    elif methods:
        print_paragraph(firth.describe_methods(loaded))
    elif as_json:
        rules = loaded.pooling.rules if loaded.pooling else ()
        print_json(
            {
                "words": len(loaded),
                "dim": loaded.dim,
                "settings": loaded.settings,
                "corpus": loaded.corpus,
                "losses": loaded.losses,
                "constants": loaded.constants,
                "form_rules": [rule._asdict() for rule in rules],
            }
        )
    else:
        _print_facts(loaded)


def _print_facts(model: "firth.Model") -> None:
    facts = {"words": len(model), "dim": model.dim} | model.settings | model.corpus
    if model.pooling:
        rules = model.pooling.rules
        strongest = ", ".join(map(str, rules[:_RULES_TO_SHOW]))
        origin = " in the earlier model" if "init" in model.settings else ""
        facts["form_rules"] = f"{len(rules)}{origin}, led by {strongest}"
    elif model.settings.get("pool_forms"):
        facts["form_rules"] = "none were found, so nothing was pooled"
    if model.losses:
        first, last = model.losses[0], model.losses[-1]
        facts["loss"] = f"{first:.4f} in the first epoch, {last:.4f} in the last"
    print_table([(name.replace("_", " "), value) for name, value in facts.items()], "<<")


@with_options(
    options_of(EvaluationOptions)
    | options_of(HoldoutOptions)
    | {name: options_of(ScoringOptions)[name] for name in _READING_BASKETS},
    first=("max_vocab", "case_sensitive"),
)
def evaluate(
    model: ModelPath,
    sets: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[SET...]",
            help="Files of test questions. By default, the standard English ones, which are "
            "downloaded once.",
        ),
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Score a model on analogies, or on pairs of words or sentences that people have rated.

    With --group-by or --baskets, score its recommendations on held-out baskets instead.

    Examples:
        firth evaluate model questions-words.txt simlex999.txt --max-vocab 30000
    """
    from firth._io.downloads import english_sets

    loaded = firth.load(model)
    paths = expand_patterns(sets) or english_sets()
    scores = [firth.evaluate(loaded, path, **options) for path in paths]
    if as_json:
        print_json([dataclasses.asdict(score) for score in scores])
    else:
        _print_scores(scores)


def _print_scores(scores: list["firth.Score"]) -> None:
    rows = [("set", "measure", "score", "answered")]
    for score in scores:
        rows.append((score.name, score.measure, score.shown(score.score), _answered(score)))
        for section in score.sections:
            rows.append((f"  {section.name}", "", score.shown(section.score), _answered(section)))
    print_table(rows, "<<>>")
    write(f"\nProtocol: {scores[0].protocol}")


def _answered(section: "firth.Section") -> str:
    return f"{section.answered:,} of {section.total:,}"


@with_options(options_of(ExportOptions))
def export(
    model: ModelPath,
    output: Annotated[
        Path,
        output_option("PATH", "The file to write; or the folder, for projector and model2vec."),
    ],
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"One of {', '.join(EXPORT_FORMATS)}. By default it is parquet for .parquet, "
            "word2vec-binary for .bin, and else word2vec.",
        ),
    ] = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Write a model's vectors in another tool's format.

    Examples:
        firth export model -o vectors.txt
        firth export model -o frequent.parquet --max-vocab 1000
    """
    firth.load(model).export(output, format, overwrite=overwrite, **options)
