"""The options of `compare` and `regress`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from firth.analysis.options import SliceOptions
from firth.config.options import Option, comma_separated
from firth.corpus.groups import GroupOptions
from firth.errors import SettingsError

# A comma before a number separates the bins of one field, as in year:1861,1900.
_COMMA_BETWEEN_FIELDS = re.compile(r",(?!\s*-?\d)")


def _parse_labels(value: Any) -> list[str]:
    typed = value if isinstance(value, list | tuple) else str(value).split(",")
    labels = [str(label).strip() for label in typed]
    if len(labels) < 2 or "" in labels or len(set(labels)) < len(labels):
        raise ValueError("two or more different names, such as early,late")
    return labels


def _parse_fields(value: Any) -> list[str]:
    fields = [field.strip() for field in _COMMA_BETWEEN_FIELDS.split(comma_separated(value))]
    if not all(fields):
        raise ValueError("fields such as party,year")
    return fields


@dataclass(frozen=True, kw_only=True)
class ComparisonOptions(GroupOptions, SliceOptions):
    """What `compare` takes, besides the options of training."""

    HEADING = "Comparing"

    labels: Annotated[
        str | Sequence[str] | None,
        Option(
            "Names for the sides, such as early,late.", parse=_parse_labels, placeholder="NAMES"
        ),
    ] = None
    deals: Annotated[
        int,
        Option(
            "How many times to shuffle the documents between the sides, to learn how far words "
            "move by chance. Each permutation trains two models.",
            least=1,
            most=100,
        ),
    ] = 4
    passages: Annotated[
        int, Option("How many passages the page quotes, for each word and side.", least=0, most=20)
    ] = 0


@dataclass(frozen=True, kw_only=True)
class RegressionOptions(GroupOptions):
    """What `regress` takes, besides its words and the options of training."""

    HEADING = "Regression"

    by: Annotated[
        str | Sequence[str] | None,
        Option(
            "The fields to test: categories (party), numbers (year) or bins (year:1900). Required.",
            placeholder="FIELDS",
            parse=_parse_fields,
        ),
    ] = None
    adjust: Annotated[
        str | Sequence[str] | None,
        Option(
            "Other fields, to hold constant.",
            parse=_parse_fields,
            placeholder="FIELDS",
        ),
    ] = None
    passages: Annotated[
        int,
        Option(
            "How many passages to quote for each group: those that add most to the effect.",
            least=0,
            most=20,
        ),
    ] = 2


def labelled(names: list[str], options: ComparisonOptions) -> list[str]:
    """Give the sides the names of `--labels`, or leave them their own if there are none."""
    labels = list(options.labels or names)
    if len(labels) != len(names):
        raise SettingsError(
            f"--labels has {len(labels)} names for {len(names)} sides: {', '.join(names)}. "
            "Give one name for each side, in that order."
        )
    return labels
