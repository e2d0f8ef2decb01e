"""Telling the names of files from texts."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from firth.errors import InputError
from firth.text.documents import Document
from firth.text.request import Request

SAMPLE = 20
HOW_TO_PASS_FILES = 'Give the files themselves, their folder, or a pattern such as "texts/*.txt"'
_SUFFIXES = (
    "txt|text|md|csv|tsv|xlsx?|jsonl?|ndjson|parquet|xml|vrt|conllu|html?|pdf|docx?|epub|tei"
    "|gz|bz2|xz|zst|zip|tar|tgz"
)
_PLAINLY_A_PATH = re.compile(
    rf"[a-z][a-z0-9]*://\S+|(\S+ ){{0,12}}\S*[^\s.]\.({_SUFFIXES})|\S*([/\\.]\*|\*[/\\.]\w)\S*",
    re.IGNORECASE,
)
_MAY_BE_A_PATH = re.compile(r"\S*(\w[/\\]|[/\\]\w)\S*")
_PATH_IN_ROW = re.compile(r"(?:^|\s)\S*[/.]\w")
_PATH_WITH_SEPARATOR = re.compile(r"\w[/\\]|[\w*]\.\w|\./\w")
_LONGEST_PATH = 1024


def is_address(name: str) -> bool:
    scheme, separator, _ = name.partition("://")
    return bool(separator) and scheme.isalnum()


def look_like_paths(items: Sequence[Any]) -> bool:
    """By their spelling alone, so that a pattern, a URL or a misspelt name is not trained on."""
    if not items or not all(isinstance(item, str) and len(item) < _LONGEST_PATH for item in items):
        return False
    others = [item for item in items if not _PLAINLY_A_PATH.fullmatch(item)]
    if all(map(_MAY_BE_A_PATH.fullmatch, others)):
        return True
    return 2 * len(others) <= len(items) and all(len(item.split()) == 1 for item in others)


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
    unmistakable = any(
        ("." in item or os.sep in item) and os.path.isfile(item) for item in existing
    )
    return unmistakable or 0 < len(existing) == len(items)


def are_existing_paths(source: Any) -> bool:
    """Where a string may as well be a text. Only a plain case counts, and never a URL."""

    def exists(item: Any) -> bool:
        if not isinstance(item, str):
            return isinstance(item, os.PathLike)
        is_spelled_so = len(item) < _LONGEST_PATH and _PATH_WITH_SEPARATOR.search(item)
        is_pattern = glob.has_magic(item) and "**" not in item and " " not in item
        return bool(
            is_spelled_so and (os.path.exists(item) or (is_pattern and any(glob.iglob(item))))
        )

    items = source[:SAMPLE] if isinstance(source, list | tuple) else [source]
    return bool(items) and all(map(exists, items))


def is_list_of_paths(lines: Iterable[Any]) -> bool:
    """For what a file holds, where a row of several paths or URLs is a sequence to train on."""
    items = [line.strip() for line in lines if isinstance(line, str) and line.strip()][:SAMPLE]
    if len(items) < 2 or not look_like_paths(items):
        return False
    are_single = all(len(_PATH_IN_ROW.findall(item)) <= 2 for item in items)
    return are_single and any(map(_PLAINLY_A_PATH.fullmatch, items))


def checked_for_paths(documents: Iterator[Document], request: Request) -> Iterator[Document]:
    """The rows of a table, unless they list files where their texts should be."""
    texts: list[Any] = []
    for document in documents:
        if len(texts) < SAMPLE and isinstance(document.parts, tuple):
            texts += document.parts
            origin = document.origin
            if len(texts) == SAMPLE:
                _refuse_paths(origin, texts, request)
        yield document
    if texts:
        _refuse_paths(origin, texts, request)


def _refuse_paths(origin: str, texts: list[Any], request: Request) -> None:
    if not request.pretokenized and is_list_of_paths(texts):
        raise InputError(
            f"{origin} and those before it hold the names of files, not texts. {HOW_TO_PASS_FILES}"
            ". If the names are the words, pass --pretokenized."
        )
