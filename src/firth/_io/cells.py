"""Users' text on its way to a terminal or a spreadsheet."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Some spreadsheets start a cell at a semicolon too.
FORMULA = re.compile(r"(^|;)(?=[\s\"]*[-+=@])")


def as_text(cell: object) -> str:
    """A word may hold a terminal's control codes, which must not reach the terminal."""
    return _CONTROL.sub(lambda code: ascii(code[0])[1:-1], str(cell))


def as_cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running a word as a formula."""
    return FORMULA.sub(r"\1'", as_text(value)) if isinstance(value, str) else value
