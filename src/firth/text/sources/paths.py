"""Telling whether a corpus for training is given as the names of files, or as texts."""

import os
import re
from collections.abc import Sequence
from typing import Any

from firth.errors import InputError
from firth.text.documents import Source

SAMPLE = 20  # So many of a list's first items decide.
HOW_TO_PASS_A_CORPUS = "Give paths, or an iterable of texts or of token lists."
_SUFFIXES = (
    "txt|text|md|csv|tsv|xlsx?|jsonl?|ndjson|parquet|xml|vrt|conllu|html?|pdf|docx?|epub|tei"
    "|ods|odt|rtf|srt|vtt|eml|mbox|arrow|feather|gz|bz2|xz|zst|zip|tar|tgz"
)
# A URL, a name with a known suffix, or a pattern.
PLAINLY_A_PATH = re.compile(
    rf"[a-z][a-z0-9]*://\S+|(\S+ ){{0,12}}\S*[^\s.]\.({_SUFFIXES})|\S*([/\\.]\*|\*[/\\.]\w)\S*",
    re.IGNORECASE,
)
_WORD_WITH_A_SLASH = re.compile(r"\S*(\w[/\\]|[/\\]\w)\S*")
_LONGEST_PATH = 1024


def paths_in(source: Source) -> list[str] | None:
    """The paths, if the source is one or a list of them. Nothing is read from an iterator."""
    if isinstance(source, str | os.PathLike):
        return [str(source)] if source else None
    if not isinstance(source, list | tuple) or not name_files(source[:SAMPLE]):
        return None
    for item in source:
        if not isinstance(item, str | os.PathLike):
            raise InputError(
                f"the corpus mixes paths with a {type(item).__name__}. {HOW_TO_PASS_A_CORPUS}"
            )
    return list(map(str, source))


def is_url(name: str) -> bool:
    scheme, separator, _ = name.partition("://")
    return bool(separator) and scheme.isalnum()


def look_like_paths(items: Sequence[Any]) -> bool:
    """Judged by spelling alone, so that a pattern, a URL or a misspelt name is not trained on."""
    if not items or not all(isinstance(item, str) and len(item) < _LONGEST_PATH for item in items):
        return False
    doubtful = [item for item in items if not PLAINLY_A_PATH.fullmatch(item)]
    if all(map(_WORD_WITH_A_SLASH.fullmatch, doubtful)):
        return True
    return 2 * len(doubtful) <= len(items) and all(len(item.split()) == 1 for item in doubtful)


def name_files(items: Sequence[Any]) -> bool:
    """Whether the items of a Python list are paths, as the result of `glob.glob` is."""
    if any(isinstance(item, os.PathLike) for item in items) or look_like_paths(items):
        return True
    existing = [
        item
        for item in items
        if isinstance(item, str) and any(map(str.isalnum, item)) and os.path.exists(item)
    ]
    # A one-word text may share its name with a file by chance.
    is_unmistakable = any(
        ("." in item or os.sep in item) and os.path.isfile(item) for item in existing
    )
    return is_unmistakable or 0 < len(existing) == len(items)
