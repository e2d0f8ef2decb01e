"""Reading test sets: analogy questions, and pairs of words with people's ratings.

Published sets share no format. They differ in their separators and in the order of their columns,
and may have titles, headings and extra columns. Headings decide which column is which. Without
them the contents must leave no doubt, or the file is refused.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from firth._io.decoding import as_text, reading
from firth.errors import InputError
from firth.text.tables.layout import (
    ONE_COLUMN,
    SAMPLE,
    Expected,
    Row,
    as_number,
    bounded_lines,
    find_dialect,
    folded,
    is_number,
    split_lines,
    usual_width,
    width_of,
)

_WORD_HEADING = re.compile(
    r"[a-d]|(word|w|pair|term|ord|sentence|text) ?(\d.*|[a-d])|(first|second)( word| sentence)?"
)
_ANSWER_HEADING = re.compile(r"label|answer|expected|target")
_SECTION_HEADING = re.compile(r"category|section|type|relation")
_IN_RATING_HEADING = re.compile(
    r"\b(label|score|sim(ilarity|lex ?999)?|relatedness|rating|gold|mean|human)\b"
)
_NOT_IN_RATING_HEADING = re.compile(r"\b(sd|std|stdev|var|variance|deviation|error|rank|id)\b")
_PART_OF_SPEECH = re.compile(r"[nvajr]|nn|vb|jj|rb|noun|verb|adj(ective)?|adv(erb)?")
_MOST_TITLE_ROWS = 5
_A_PAIR = "two words and a number"
_AN_ANALOGY = "the four words of an analogy"


class Analogy(NamedTuple):
    """The question whether a is to b as c is to d."""

    section: str
    words: list[str]


class Pair(NamedTuple):
    """Two words or sentences, and how alike people find them."""

    words: list[str]
    rating: float


def read_set(path: Path, encoding: str) -> list[Analogy] | list[Pair]:
    """Read a test set, and tell from its contents which kind it is."""
    with reading(path, encoding), path.open("rb") as file:
        rows = _split_rows(str(path), bounded_lines(str(path), as_text(file, encoding)))
    mostly_rated = bool(rows) and 2 * sum(map(_has_rating, rows)) >= len(rows)
    has_pair_header = any(_names_words_and_rating(row) for row in rows[: _MOST_TITLE_ROWS + 1])
    are_pairs = mostly_rated or has_pair_header
    questions = _read_pairs(path, rows) if are_pairs else _read_analogies(path, rows)
    if not questions:
        raise InputError(
            f"{path} is not a test set. Its lines should hold four words (an analogy), or two "
            "words and a number (a rated pair)."
        )
    return questions


def _split_rows(origin: str, all_lines: Iterable[str]) -> list[Row]:
    """Split the lines that are not comments into cells, at white space if nothing else fits."""
    lines = ["" if line.lstrip('"').startswith("#") else line for line in all_lines]
    sample = [line for line in lines if line.strip() and not line.startswith(":")][:SAMPLE]
    dialect = find_dialect(origin, sample, Expected(lambda _: False, fewest_columns=3), "\t;|,")
    if dialect["delimiter"] == ONE_COLUMN:
        return [
            Row(number, line.split())
            for number, line in enumerate(lines, 1)
            if line.strip(" \t\n,;")
        ]
    return [
        Row(number, [cell.strip() for cell in cells[: width_of(cells)]])
        for number, cells in split_lines(origin, lines, dialect)
    ]


def _plain_headings(headings: list[str]) -> list[str]:
    return [folded(re.sub(r"[\W_]", " ", heading)) for heading in headings]


def _columns_headed(headings: list[str], pattern: re.Pattern[str]) -> list[int]:
    plain = _plain_headings(headings)
    return [column for column, heading in enumerate(plain) if pattern.fullmatch(heading)]


def _bad_row(path: Path, row: Row, expected: str, advice: str = "") -> InputError:
    message = f"{path}, line {row.line}: expected {expected}, not {row.cells!s:.200}. {advice}"
    return InputError(message.rstrip())


def _check_titles(path: Path, rows: list[Row], width: int, expected: str) -> None:
    """Refuse a row above the first question if it could be a faulty question, and not a title."""
    for index, row in enumerate(rows):
        if index >= _MOST_TITLE_ROWS or abs(len(row.cells) - width) <= 1:
            raise _bad_row(path, row, expected, "If it is a title or a heading, start it with #.")


# Rated pairs


def _read_pairs(path: Path, rows: list[Row]) -> list[Pair]:
    headings, start = _find_pair_header(rows)
    body = rows[start:]
    if not body:
        return []
    body_cells = [row.cells for row in body]
    width = usual_width(body_cells)
    if not headings:
        _check_titles(path, rows[:start], width, _A_PAIR)
    word_columns, rating_column = _pair_columns(path, body_cells, width, headings)

    pairs = []
    for row in body:
        if not max(rating_column, *word_columns) < len(row.cells) <= max(width, len(headings)):
            raise _bad_row(path, row, _A_PAIR)
        words = [row.cells[column] for column in word_columns]
        rating = row.cells[rating_column]
        if not all(words) or not is_number(rating):
            raise _bad_row(path, row, _A_PAIR)
        pairs.append(Pair(words, as_number(rating)))
    return pairs


def _find_pair_header(rows: list[Row]) -> tuple[list[str], int]:
    """Return the headings, if there are any, and the index of the row where the pairs start."""
    headings: list[str] = []
    start = 0
    for index, row in enumerate(rows):
        if _names_words_and_rating(row):  # It may hold numbers too, which head raters' columns.
            return row.cells, index + 1
        if _has_rating(row):
            return headings, start if headings else index
        if _could_head_pairs(row):
            headings, start = row.cells, index + 1
    return headings, start


def _has_rating(row: Row) -> bool:
    return any(map(is_number, row.cells[2:]))


def _rating_columns(headings: list[str]) -> list[int]:
    return [
        column
        for column, heading in enumerate(_plain_headings(headings))
        if _IN_RATING_HEADING.search(heading) and not _NOT_IN_RATING_HEADING.search(heading)
    ]


def _names_two_words(row: Row) -> bool:
    return len(_columns_headed(row.cells, _WORD_HEADING)) == 2


def _names_words_and_rating(row: Row) -> bool:
    return _names_two_words(row) and bool(_rating_columns(row.cells))


def _could_head_pairs(row: Row) -> bool:
    stems = [heading[:-1] for heading in _plain_headings(row.cells) if heading.endswith(("1", "2"))]
    has_numbered_twins = len(stems) == 2 and stems[0] == stems[1]  # Such as mot1 and mot2.
    return has_numbered_twins or bool(_rating_columns(row.cells[2:])) or _names_two_words(row)


def _pair_columns(
    path: Path, body: list[list[str]], width: int, headings: list[str]
) -> tuple[list[int], int]:
    """Find the two columns of words and the column of ratings."""
    columns = list(zip(*(cells for cells in body if len(cells) == width), strict=True))
    numeric = [
        column
        for column, cells in enumerate(columns)
        if 2 * sum(map(is_number, cells)) >= len(cells)
    ]

    words = [column for column in _columns_headed(headings, _WORD_HEADING) if column not in numeric]
    if len(words) != 2:
        words = [
            column for column, cells in enumerate(columns) if column not in numeric and any(cells)
        ]
    if len(words) > 2:
        words = [column for column in words if not _are_parts_of_speech(columns[column])]
    if len(words) != 2:
        raise InputError(
            f'it is unclear which two columns of {path} hold the words. Head them "word1" and '
            '"word2".'
        )

    ratings = [column for column in _rating_columns(headings) if column in numeric]
    if not ratings:
        ratings = [column for column in numeric if column > words[0]]  # An id may come before.
    if len(ratings) != 1:
        raise InputError(
            f'{path} has several columns of numbers. Head the one that holds the ratings "score".'
        )
    return words, ratings[0]


def _are_parts_of_speech(cells: Iterable[str]) -> bool:
    return all(_PART_OF_SPEECH.fullmatch(folded(cell)) for cell in cells)


# Analogies


class _AnalogyTable(NamedTuple):
    body: list[Row]
    width: int
    word_columns: list[int]  # In the order a, b, c, d.
    section_column: int | None


def _read_analogies(path: Path, rows: list[Row]) -> list[Analogy]:
    question_cells = [row.cells for row in rows if not _starts_section(row)]
    width = usual_width(question_cells) if question_cells else 0
    if width < 3:
        return []
    table = _table_with_header(rows) or _table_without_header(path, rows, width)

    analogies = []
    section = ""
    for row in table.body:
        if _starts_section(row):
            section = " ".join(row.cells).lstrip(": ")
            continue
        if len(row.cells) != table.width:
            raise _bad_row(path, row, _AN_ANALOGY)
        words = [row.cells[column] for column in table.word_columns]
        if len(words) != 4 or not all(words):
            raise _bad_row(path, row, _AN_ANALOGY)
        if table.section_column is not None:
            section = row.cells[table.section_column]
        analogies.append(Analogy(section, words))
    return analogies


def _starts_section(row: Row) -> bool:
    """Tell whether a row is such as ": capital-world" in word2vec's set."""
    return bool(row.cells) and row.cells[0].startswith(":")


def _is_analogy_header(row: Row) -> bool:
    patterns = _WORD_HEADING, _ANSWER_HEADING, _SECTION_HEADING
    return sum(len(_columns_headed(row.cells, pattern)) for pattern in patterns) >= 4


def _table_with_header(rows: list[Row]) -> _AnalogyTable | None:
    header = next(filter(_is_analogy_header, rows[: _MOST_TITLE_ROWS + 1]), None)
    if header is None:
        return None
    headings = _plain_headings(header.cells)
    answers = _columns_headed(header.cells, _ANSWER_HEADING)
    sections = _columns_headed(header.cells, _SECTION_HEADING)
    section = sections[0] if sections else None

    words = sorted(_columns_headed(header.cells, _WORD_HEADING), key=headings.__getitem__) + answers
    if len(words) != 4:
        words = [column for column, heading in enumerate(headings) if heading and column != section]
    words.sort(key=lambda column: column in answers)  # The answer goes last.
    return _AnalogyTable(rows[rows.index(header) + 1 :], len(headings), words, section)


def _table_without_header(path: Path, rows: list[Row], commonest_width: int) -> _AnalogyTable:
    width = 5 if commonest_width == 5 else 4
    start = 0
    for index, row in enumerate(rows[: _MOST_TITLE_ROWS + 1]):
        if _starts_section(row) or len(row.cells) == width:
            start = index
            break
    body = rows[start:]
    if not _starts_section(body[0]):
        _check_titles(path, rows[:start], width, _AN_ANALOGY)
    if width == 4:
        return _AnalogyTable(body, width, [0, 1, 2, 3], None)

    # Of five columns, the section is the first or the last: whichever has fewer distinct values.
    whole_rows = [row.cells for row in body if len(row.cells) == 5]
    if len({cells[0] for cells in whole_rows}) < len({cells[4] for cells in whole_rows}):
        return _AnalogyTable(body, width, [1, 2, 3, 4], 0)
    return _AnalogyTable(body, width, [0, 1, 2, 3], 4)
