"""Labels that can be read, and that do not overlap."""

import functools
from collections.abc import Iterable

import numpy as np
from matplotlib import font_manager, ft2font
from matplotlib.textpath import text_to_path

from firth._io.messages import warn
from firth.report.projection import Points

_MAIN_FONT = "DejaVu Sans"
_LONGEST = 40
_PADDING = (5.0, 2.0)  # Points.
_PLACES_AT_ONCE = 256
_GOLDEN_ANGLE = 2.399963


def shown(word: object) -> str:
    text = str(word)
    text = "".join(c if c.isprintable() or c in "\u200c\u200d" else ascii(c)[1:-1] for c in text)
    text = text if text.strip() else repr(text)
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


@functools.cache
def _characters(path: str) -> frozenset[str]:
    try:
        return frozenset(map(chr, ft2font.FT2Font(path).get_charmap()))
    except (OSError, RuntimeError):
        return frozenset()


def fonts_for(labels: Iterable[str]) -> list[str]:
    """The main font, then whichever installed ones have the letters that it lacks."""
    missing = set("".join(labels)) - _characters(font_manager.findfont(_MAIN_FONT))
    families = [_MAIN_FONT]
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.fname):
        is_plain = font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
        if missing and is_plain and missing & _characters(font.fname):
            missing -= _characters(font.fname)
            families.append(font.name)
    if missing:
        sample = "".join(sorted(missing)[:10])
        message = (
            f"no installed font has {sample}. Install one, such as Noto, or use `firth report`."
        )
        warn(message)
    return families


def extents(labels: list[str], sizes: Iterable[float]) -> Points:
    """Each label's width and height in points, with a margin."""
    boxes = []
    for label, size in zip(labels, sizes, strict=True):
        font = font_manager.FontProperties(size=size, weight="bold" if size > 10 else "normal")
        width, height, _ = text_to_path.get_text_width_height_descent(label, font, ismath=False)
        boxes.append((1.05 * width, max(height, 1.25 * size)))
    return np.asarray(np.add(boxes, _PADDING))


def spread_out(points: Points, boxes: Points) -> Points:
    """Put each box in turn at the free place nearest to its point."""
    placed = points.copy()
    for at, (point, box) in enumerate(zip(points, boxes, strict=True)):
        turns = np.arange(_PLACES_AT_ONCE)
        while True:
            radii, angles = 2 * np.sqrt(turns), turns * _GOLDEN_ANGLE
            places = point + np.stack([np.cos(angles), np.sin(angles)], axis=1) * radii[:, None]
            gaps = (boxes[:at] + box) / 2
            near = (np.abs(placed[:at] - point) < gaps + radii[-1]).all(axis=1)
            clashes = (
                (np.abs(places[:, None] - placed[:at][near]) < gaps[near]).all(axis=2).any(axis=1)
            )
            if not clashes.all():
                placed[at] = places[clashes.argmin()]
                break
            turns = turns + _PLACES_AT_ONCE
    return placed
