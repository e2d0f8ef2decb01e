"""Users' text on its way to a terminal or a spreadsheet."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Some spreadsheets also start a cell at a semicolon, a tab or a line break, whatever the quoting.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[ \"\xa0]*[-+=@])")
_SIGNED_NUMBER = re.compile(r"\s*[-+](?:[0-9][0-9.,]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?%?\s*")


def as_text(cell: object) -> str:
    """Escapes a terminal's control codes, which a word may hold."""
    return _CONTROL.sub(lambda code: ascii(code[0])[1:-1], str(cell))


def without_formulas(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running a text. A number such as -5 needs none."""
    return cell if _SIGNED_NUMBER.fullmatch(cell) else _FORMULA_START.sub(r"\1'", cell)


def as_cell(value: object) -> object:
    """For CSV on standard output, which may end up in a terminal or in a spreadsheet."""
    return without_formulas(as_text(value)) if isinstance(value, str) else value
