"""What the pages share: the map, the rules for words, and quotations."""

import re
from collections.abc import Collection
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from firth._runtime.arrays import Floats
from firth.model.search import unit
from firth.report import projection
from firth.text.quoting.concordance import Passage
from firth.text.words import spelling
from firth.text.words.tokenizer import Tokenizer

_REGIONS, _WORDS_IN_NAME, _LONGEST_IN_NAME = 16, 3, 14
_COLOURS, _CHANGED, _UNCHANGED = 7, 1, 7  # Places in the style sheet's palette.


def word_map(
    words: list[str], vectors: Floats, changed: Collection[str] | None = None
) -> dict[str, Any]:
    """Coloured by region, or else by whether each word changed."""
    points = projection.tsne(vectors)
    spans = np.ptp(points, axis=0)
    points = np.where(spans > 1e-9, (points - points.min(axis=0)) / np.maximum(spans, 1e-9), 0.5)
    labels, directions, regions = projection.clusters(points, _REGIONS), unit(vectors), []
    members = [np.flatnonzero(labels == own) for own in range(labels.max() + 1)]
    centres = np.array([np.median(points[own], axis=0) for own in members]).round(4)
    colours = _apart(centres) if changed is None else [_UNCHANGED] * len(members)
    for own, (x, y), colour in zip(
        members[: len(members) * (len(members) > 1)], centres.tolist(), colours, strict=False
    ):
        frequent = own[: max(len(own) // 2, _WORDS_IN_NAME)]
        typical = directions[own].mean(axis=0) - directions.mean(axis=0)
        central = frequent[np.argsort(-directions[frequent] @ typical)[:_WORDS_IN_NAME]]
        name = " · ".join(words[at][:_LONGEST_IN_NAME] for at in central)
        regions.append({"name": name, "x": x, "y": y, "colour": colour})
    placed = zip(words, points.round(4).tolist(), labels, strict=True)
    return {
        "points": [
            {
                "word": word,
                "x": x,
                "y": y,
                "colour": _CHANGED if word in (changed or ()) else colours[label],
            }
            for word, (x, y), label in placed
        ],
        "regions": regions,
    }


def _apart(centres: projection.Points) -> list[int]:
    """Each region takes the colour whose other regions are furthest off."""
    colours: list[int] = []
    for centre in centres:
        gaps = np.full(_COLOURS, np.inf)
        np.minimum.at(gaps, colours, np.linalg.norm(centres[: len(colours)] - centre, axis=1))
        colours.append(int(gaps.argmax()))
    return colours


def rules_of(tokenizer: Tokenizer) -> dict[str, Any]:
    return {
        "isPlain": tokenizer.pretokenized,
        "keepsCase": tokenizer.keep_case,
        "joinsPhrases": bool(tokenizer.phrases),
        "foldsDottedI": tokenizer.reads_untidy_text,
        "replacements": {}
        if tokenizer.pretokenized
        else spelling.rules(tokenizer.rules).replacements,
    }


def quotation(passage: Passage) -> dict[str, Any]:
    """Give a passage as `scripts/quotations.js` reads it."""
    shown = {name: getattr(passage, name) for name in ("before", "match", "after", "slice")}
    return shown | {"source": _source(passage)}


def _source(passage: Passage) -> str:
    """Cite a passage by its file's name and its place there, but never by a folder."""
    # `document` alone will not do: for a basket of rows, it starts with the corpus's folder.
    file_name = PureWindowsPath(str(passage.fields.get("file", passage.document))).name
    with_place = re.search(rf"{re.escape(file_name)}, [^/\\]*$", passage.document)
    return with_place[0] if with_place else file_name


def significant_digits(number: float | None) -> float | None:
    return None if number is None else float(f"{number:.2g}")
