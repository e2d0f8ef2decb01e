"""The options of `compare` and `regress`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from firth.analysis.options import SliceOptions
from firth.config.options import Option, comma_separated
from firth.errors import SettingsError


def _labels(value: Any) -> list[str]:
    is_list = isinstance(value, list | tuple)
    labels = [str(own).strip() for own in (value if is_list else str(value).split(","))]
    if len(set(labels) - {""}) < max(len(labels), 2):
        raise ValueError("two or more different names, such as early,late")
    return labels


@dataclass(frozen=True, kw_only=True)
class ComparisonOptions(SliceOptions):
    HEADING = "Comparing"

    labels: Annotated[
        str | Sequence[str] | None, Option("Names for the sides, as early,late.", parse=_labels)
    ] = None
    deals: Annotated[int, Option("Random splits that make the control.", least=1, most=100)] = 4
    passages: Annotated[
        int, Option("Quotations on the page, for each word and side.", least=0, most=20)
    ] = 0


def _fields(value: Any) -> list[str]:
    """A comma before a digit belongs to year:1861,1900."""
    fields = [own.strip() for own in re.split(r",(?!\s*-?\d)", comma_separated(value))]
    if not all(fields):
        raise ValueError("fields such as party,year")
    return fields


def _as_it_is(value: Any) -> Any:
    return value


@dataclass(frozen=True, kw_only=True)
class RegressionOptions:
    HEADING = "Regression"

    by: Annotated[
        str | Sequence[str] | None,
        Option("The fields to test: categories, numbers, or bins as year:1900.", parse=_fields),
    ] = None
    adjust: Annotated[
        str | Sequence[str] | None, Option("The fields to hold constant.", parse=_fields)
    ] = None
    model: Annotated[
        Any, Option("Vectors to use. By default, it trains its own.", parse=_as_it_is)
    ] = None
    passages: Annotated[int, Option("For each group, those that weigh most.", least=0, most=20)] = 2


def labelled(names: list[str], comparing: ComparisonOptions) -> list[str]:
    """What the sides are called."""
    labels = list(comparing.labels or names)
    if len(labels) != len(names):
        raise SettingsError(
            f"--labels has {len(labels)} names for {len(names)} sides: {', '.join(names)}."
        )
    return labels
