"""Pieces of the data that several pages hand to their scripts."""

import re
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import Any

from firth.text.quoting.concordance import Passage
from firth.text.words.tokenizer import Tokenizer


def spelling_rules(tokenizer: Tokenizer) -> dict[str, Any]:
    """Give the rules by which `scripts/core/lexicon.js` spells a typed word as training did."""
    replacements = {} if tokenizer.pretokenized else tokenizer.spelling_rules.replacements
    return {
        "isPlain": tokenizer.pretokenized,
        "keepsCase": tokenizer.keep_case,
        "joinsPhrases": bool(tokenizer.phrases),
        "foldsDottedI": tokenizer.reads_untidy_text,
        "replacements": replacements,
    }


def quotation(passage: Passage, slice_title: str) -> dict[str, Any]:
    """Give a passage as `scripts/parts/quotations.js` reads it."""
    return {
        "before": passage.before,
        "match": passage.match,
        "after": passage.after,
        "slice": slice_title,
        "source": _source(passage),
    }


def quotations_by_group(
    passages: list[Passage], groups: Iterable[str], most: int
) -> list[dict[str, Any]]:
    """Quote up to `most` of the passages whose slice is each of these groups."""
    quotations = []
    for group in groups:
        of_group = [passage for passage in passages if passage.slice == group]
        quotations += [quotation(passage, group) for passage in of_group[:most]]
    return quotations


def _source(passage: Passage) -> str:
    """Cite a passage by its file's name and its place there, but never by a folder."""
    # `document` alone will not do: for a basket of rows, it starts with the corpus's folder.
    file_name = PureWindowsPath(str(passage.fields.get("file", passage.document))).name
    with_place = re.search(rf"{re.escape(file_name)}, [^/\\]*$", passage.document)
    return with_place[0] if with_place else file_name


def two_significant_digits(number: float | None) -> float | None:
    """Round a p-value for a page."""
    return None if number is None else float(f"{number:.2g}")


def rounded(number: float | None, places: int = 3) -> float | None:
    """Round a number for a page."""
    return None if number is None else round(number, places)


def whole_percentile(percentile: float | None) -> int | None:
    """Round a percentile down, so that it never reaches a threshold that the word missed."""
    return None if percentile is None else int(percentile)
