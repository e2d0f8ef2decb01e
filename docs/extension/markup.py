"""Pieces of Markdown."""

import html
import re


def code_block(language, code):
    return f"```{language}\n{code}\n```"


def prose(text):
    """Escape text such as `<text>`, which would pass for HTML, wherever it is not in backticks."""
    parts = re.split(r"(`[^`]*`)", text)
    return "".join(part if part.startswith("`") else html.escape(part, False) for part in parts)


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(map(_cell, cells)) + " |" for cells in lines)


def _cell(value):
    return prose(" ".join(str(value).split()))
