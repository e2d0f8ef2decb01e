"""The labels of a picture: their text, their fonts, and places where they do not overlap."""

import functools
from collections.abc import Iterable

import numpy as np
from matplotlib import font_manager, ft2font
from matplotlib.textpath import text_to_path

from firth._io.messages import warn
from firth.report.drawing.projection import Points

FONT_SIZE = 9  # In points. A larger label is also bold.

_MAIN_FONT = "DejaVu Sans"
_LONGEST = 40
_JOINERS = "\u200c\u200d"  # They are invisible, but part of the spelling in Persian and Hindi.
_PADDING = (5.0, 2.0)  # In points.
_PLACES_AT_ONCE = 256
_GOLDEN_ANGLE = 2.399963


def label_text(word: object) -> str:
    """Spell a word so that it can be seen: with control characters escaped, and not too long."""
    text = "".join(map(_visible, str(word)))
    if not text.strip():
        text = repr(text)
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _visible(character: str) -> str:
    if character.isprintable() or character in _JOINERS:
        return character
    return ascii(character)[1:-1]


def font_weight(size: float) -> str:
    """Give the weight in which a label of this size is drawn."""
    return "bold" if size > FONT_SIZE else "normal"


def fonts_for(labels: Iterable[str]) -> list[str]:
    """List the main font, and then installed fonts that have the letters which it lacks."""
    missing = set("".join(labels)) - _characters_of(font_manager.findfont(_MAIN_FONT))
    families = [_MAIN_FONT]
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.fname):
        is_plain = font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
        if missing and is_plain and missing & _characters_of(font.fname):
            missing -= _characters_of(font.fname)
            families.append(font.name)
    if missing:
        sample = "".join(sorted(missing)[:10])
        warn(f"no installed font has {sample}. Install one, such as Noto, or use `firth report`.")
    return families


@functools.cache
def _characters_of(font_path: str) -> frozenset[str]:
    try:
        return frozenset(map(chr, ft2font.FT2Font(font_path).get_charmap()))
    except (OSError, RuntimeError):
        return frozenset()


def extents(labels: list[str], sizes: Iterable[float]) -> Points:
    """Measure each label's width and height in points, with a margin."""
    boxes = []
    for label, size in zip(labels, sizes, strict=True):
        font = font_manager.FontProperties(size=size, weight=font_weight(size))
        width, height, _ = text_to_path.get_text_width_height_descent(label, font, ismath=False)
        boxes.append((1.05 * width, max(height, 1.25 * size)))
    return np.asarray(np.add(boxes, _PADDING))


def spread_out(points: Points, boxes: Points) -> Points:
    """Put each box in turn at the free place nearest to its point, and return their centres."""
    centres = points.copy()
    for index, (point, box) in enumerate(zip(points, boxes, strict=True)):
        least_gaps = (boxes[:index] + box) / 2
        centres[index] = _nearest_free_place(point, centres[:index], least_gaps)
    return centres


def _nearest_free_place(point: Points, taken: Points, least_gaps: Points) -> Points:
    """Search outwards along a sunflower's spiral, which covers the plane evenly."""
    turns = np.arange(_PLACES_AT_ONCE)
    while True:
        radii = 2 * np.sqrt(turns)
        angles = turns * _GOLDEN_ANGLE
        places = point + np.stack([np.cos(angles), np.sin(angles)], axis=1) * radii[:, None]
        in_reach = (np.abs(taken - point) < least_gaps + radii[-1]).all(axis=1)
        gaps = np.abs(places[:, None] - taken[in_reach])
        overlaps = (gaps < least_gaps[in_reach]).all(axis=2).any(axis=1)
        if not overlaps.all():
            return np.asarray(places[overlaps.argmin()])
        turns = turns + _PLACES_AT_ONCE
