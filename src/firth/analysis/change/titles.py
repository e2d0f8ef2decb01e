"""Keeping the names of the user's folders out of pages, pictures and the methods paragraph.

These are made to be sent to others, and a folder may be named after a client or a patient.
"""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

from firth._io.messages import some_of, warn

if TYPE_CHECKING:
    from firth.analysis.change.regression import Effect

# Every file gives its documents these two fields. Bins or a condition may follow the name.
_PATH_FIELD = re.compile(r"\s*(folder|file)\s*($|[/:=]|!=)", re.IGNORECASE)


def reveals_paths(field: str, values: Iterable[str] = ()) -> bool:
    """Tell whether a field's values say what the user's files and folders are called."""
    if _PATH_FIELD.match(field):
        return True
    # PureWindowsPath understands the absolute paths of every system.
    return any(PureWindowsPath(value).root or value.startswith("~/") for value in values)


def condition_without_paths(condition: str) -> str:
    """Shorten a condition of `--where` to its field's name if its value could be a path."""
    if reveals_paths(condition) or "/" in condition or "\\" in condition:
        return re.split("!?=", condition)[0].strip()
    return condition


def effects_without_paths(effects: Sequence["Effect"]) -> list["Effect"]:
    """Number the groups that are named after paths, and tell the user which is which."""
    groups_by_field: dict[str, set[str]] = {}
    for effect in effects:
        field, colon, _ = effect.term.partition(": ")
        if colon:  # The term of a number has no groups with names.
            groups_by_field.setdefault(field, set()).update(effect.neighbours)

    titles_by_field = {
        field: {group: f"{field} {number}" for number, group in enumerate(sorted(groups), 1)}
        for field, groups in groups_by_field.items()
        if reveals_paths(field, groups)
    }
    for titles in titles_by_field.values():
        key = some_of([f"{title} is {group}" for group, title in titles.items()])
        warn(
            f"pages and pictures leave out the names of files and folders, so {key}. To show "
            'the names, put them in a field of your choice, as with --names "{group}/{}".'
        )
    return [_retitled(effect, titles_by_field) for effect in effects]


def _retitled(effect: "Effect", titles_by_field: dict[str, dict[str, str]]) -> "Effect":
    if effect.carried_by and reveals_paths(effect.cluster_by or "", [effect.carried_by]):
        effect = dataclasses.replace(effect, carried_by=f"one {effect.cluster_by}")
    titles = titles_by_field.get(effect.term.partition(": ")[0])
    if titles is None:
        return effect
    base, other = effect.neighbours
    return dataclasses.replace(
        effect,
        term=f"{titles[other]} v {titles[base]}",
        neighbours={titles[group]: words for group, words in effect.neighbours.items()},
        passages=[
            dataclasses.replace(passage, slice=titles[str(passage.slice)])
            for passage in effect.passages
        ],
    )
