"""Reading test sets: analogy questions, and word pairs with human ratings."""

import collections
import csv
import re
from pathlib import Path
from typing import NamedTuple

from firth.errors import InputError
from firth.text import as_text, reading, refuse_nul

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_SCORE_HEADING = re.compile(r"label|score|sim(ilarity|lex\W?999)?|relatedness|rating|gold|.*mean.*")
_ANSWER_HEADING = re.compile(r"label|answer|expected|target")
_SECTION_HEADING = re.compile(r"category|section|type|relation")
_WORD_HEADING = re.compile(r"[a-d]|(word|w|pair)[\W_]*\d.*")
_MOST_TITLE_LINES = 5


class Analogy(NamedTuple):
    section: str
    words: list[str]  # a is to b as c is to d.


class Pair(NamedTuple):
    words: list[str]
    rating: float


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_set(path: Path, encoding: str) -> list[Analogy] | list[Pair]:
    with reading(path, encoding), path.open("rb") as file:
        text = as_text(file, encoding).read()
    refuse_nul(text, path)
    rows = _split(path, text)
    has_ratings = sum(any(map(_is_number, row.cells[2:])) for row in rows)
    items = _pairs(path, rows) if 2 * has_ratings >= len(rows) > 0 else _analogies(path, rows)
    if not items:
        raise InputError(
            f"{path} is not a test set. Its lines should hold four words (an analogy), or two "
            "words and a number (a rated pair)."
        )
    return items


def _split(path: Path, text: str) -> list[_Row]:
    """Cells, by the separator that most lines have. Comments and empty rows are left out."""
    lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip(" \t,;")]
    lines = [(at, line) for at, line in lines if not line.lstrip('"').startswith("#")]
    body = [line for _, line in lines if not line.startswith(":")]
    for separator in "\t;|,":
        if 2 * sum(line.count(separator) >= 2 for line in body) >= len(body):
            return [_Row(at, _cells(path, at, line, separator)) for at, line in lines]
    return [_Row(at, line.split()) for at, line in lines]


def _cells(path: Path, at: int, line: str, separator: str) -> list[str]:
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
    except csv.Error as error:
        raise InputError(f"{path}, line {at}: {error}.") from None
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _column(headings: list[str], pattern: re.Pattern[str]) -> int | None:
    found = [at for at, heading in enumerate(headings) if pattern.fullmatch(heading.lower())]
    return found[0] if len(found) == 1 else None


def _bad_row(path: Path, row: _Row, expected: str) -> InputError:
    return InputError(f"{path}, line {row.line}: expected {expected}, not {row.cells!s:.200}.")


def _pairs(path: Path, rows: list[_Row]) -> list[Pair]:
    width = collections.Counter(len(row.cells) for row in rows[::-1]).most_common(1)[0][0]
    full = [row for row in rows if len(row.cells) == width]
    numeric = [
        at for at in range(width) if 2 * sum(_is_number(row.cells[at]) for row in full) >= len(full)
    ]
    word_columns = [at for at in range(width) if at not in numeric][:2]
    ratings = [at for at in numeric if word_columns and at > word_columns[0]]
    if len(word_columns) < 2 or not ratings:
        return []
    first = next(row for row in full if any(_is_number(row.cells[at]) for at in ratings))
    above, body = rows[: rows.index(first)], rows[rows.index(first) :]
    headings = above[-1].cells if above else []
    rating = ratings[0] if len(ratings) == 1 else _column(headings, _SCORE_HEADING)
    if rating is None:
        raise InputError(f'{path} has several columns of numbers. Head the rating\'s "score".')
    for row in above[_MOST_TITLE_LINES:] + body:
        if not max(rating, *word_columns) < len(row.cells) <= width or not _is_number(
            row.cells[rating]
        ):
            raise _bad_row(path, row, "two words and a number")
    return [
        Pair([row.cells[at] for at in word_columns], float(row.cells[rating].replace(",", ".")))
        for row in body
    ]


def _is_heading(row: _Row) -> bool:
    patterns = _ANSWER_HEADING, _SECTION_HEADING, _WORD_HEADING
    named = [cell for cell in row.cells if any(name.fullmatch(cell.lower()) for name in patterns)]
    return len(named) >= 4


def _starts_section(row: _Row) -> bool:
    return any(cell.startswith(":") for cell in row.cells[:1])


def _analogies(path: Path, rows: list[_Row]) -> list[Analogy]:
    top = rows[: _MOST_TITLE_LINES + 1]
    start = next((row for row in top if _is_heading(row) or _starts_section(row)), None)
    start = start or next((row for row in top if len(row.cells) in (4, 5)), None)
    if start is None:
        return []
    headings = start.cells if _is_heading(start) else []
    width = len(headings) or (4 if _starts_section(start) else len(start.cells))
    section_column = _column(headings, _SECTION_HEADING) if headings else 4 if width == 5 else None
    answer = _column(headings, _ANSWER_HEADING)
    columns = [at for at in range(width) if at != section_column and headings[at : at + 1] != [""]]
    columns.sort(key=lambda at: at == answer)

    questions, section = [], ""
    for row in rows[rows.index(start) + bool(headings) :]:
        if _starts_section(row):
            section = " ".join(row.cells).lstrip(": ")
        elif len(row.cells) == width and len(columns) == 4:
            name = section if section_column is None else row.cells[section_column]
            questions.append(Analogy(name, [row.cells[at] for at in columns]))
        else:
            raise _bad_row(path, row, "the four words of an analogy")
    return questions
