"""The map of words on a page, as `scripts/map/map.js` reads it."""

from collections.abc import Collection
from typing import Any

import numpy as np

from firth._runtime.arrays import Floats
from firth.model.search import unit
from firth.report.drawing import projection
from firth.report.drawing.projection import Points

_MOST_REGIONS = 16
_WORDS_IN_NAME = 3
_LONGEST_IN_NAME = 14
# Colours are numbers in the palette of page.css.
_REGION_COLOURS = 7
_ORANGE = 1
_GREY = 7


def word_map(
    words: list[str], vectors: Floats, marked: Collection[str] | None = None
) -> dict[str, Any]:
    """Lay out words in a unit square, and name its regions. The frequent words come first.

    Each word has its region's colour. If `marked` is given, those are orange and the rest grey.
    """
    points = _in_unit_square(projection.tsne(vectors))
    region_of_word = projection.clusters(points, _MOST_REGIONS)
    regions = [
        np.flatnonzero(region_of_word == region) for region in range(region_of_word.max() + 1)
    ]
    centres = np.array([np.median(points[rows], axis=0) for rows in regions]).round(4)

    if marked is None:
        region_colours = _contrasting_colours(centres)
        word_colours = [region_colours[region] for region in region_of_word]
    else:
        region_colours = [_GREY] * len(regions)
        word_colours = [_ORANGE if word in marked else _GREY for word in words]

    named_regions = []
    if len(regions) > 1:
        directions = unit(vectors)
        for rows, (x, y), colour in zip(regions, centres.tolist(), region_colours, strict=True):
            typical = [words[row] for row in _typical_rows(rows, directions)]
            name = " · ".join(word[:_LONGEST_IN_NAME] for word in typical)
            named_regions.append({"name": name, "words": typical, "x": x, "y": y, "colour": colour})
    return {
        "points": [
            {"word": word, "x": x, "y": y, "colour": colour, "region": region}
            for word, (x, y), colour, region in zip(
                words, points.round(4).tolist(), word_colours, region_of_word.tolist(), strict=True
            )
        ],
        "regions": named_regions,
    }


def _in_unit_square(points: Points) -> Points:
    spans = np.ptp(points, axis=0)
    return np.where(spans > 1e-9, (points - points.min(axis=0)) / np.maximum(spans, 1e-9), 0.5)


def _typical_rows(rows: np.ndarray, directions: Floats) -> np.ndarray:
    """Choose those of a region's more frequent words that best set it apart from the rest."""
    frequent = rows[: max(len(rows) // 2, _WORDS_IN_NAME)]
    distinctive_direction = directions[rows].mean(axis=0) - directions.mean(axis=0)
    return frequent[np.argsort(-directions[frequent] @ distinctive_direction)[:_WORDS_IN_NAME]]


def _contrasting_colours(centres: Points) -> list[int]:
    """Give each region in turn the colour whose nearest use so far is furthest away."""
    colours: list[int] = []
    for centre in centres:
        distances = np.linalg.norm(centres[: len(colours)] - centre, axis=1)
        nearest_use = np.full(_REGION_COLOURS, np.inf)
        np.minimum.at(nearest_use, colours, distances)
        colours.append(int(nearest_use.argmax()))
    return colours
