"""Reading test sets: analogy questions, and word pairs with human ratings."""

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

_SCORE = re.compile(r"\b(label|score|sim(ilarity|lex ?999)?|relatedness|rating|gold|mean|human)\b")
_NOT_SCORE = re.compile(r"\b(sd|std|stdev|var|variance|deviation|error|rank|id)\b")
_ANSWER = re.compile(r"label|answer|expected|target")
_SECTION = re.compile(r"category|section|type|relation")
_WORD = re.compile(
    r"[a-d]|(word|w|pair|term|ord|sentence|text) ?(\d.*|[a-d])|(first|second)( word| sentence)?"
)
_PART_OF_SPEECH = re.compile(r"[nvajr]|nn|vb|jj|rb|noun|verb|adj(ective)?|adv(erb)?")
_MOST_TITLE_ROWS = 5


class Analogy(NamedTuple):
    section: str
    words: list[str]  # a is to b as c is to d.


class Pair(NamedTuple):
    words: list[str]
    rating: float


def read_set(path: Path, encoding: str) -> list[Analogy] | list[Pair]:
    with reading(path, encoding), path.open("rb") as file:
        rows = _rows(str(path), bounded_lines(str(path), as_text(file, encoding)))
    has_ratings = sum(any(map(is_number, row.cells[2:])) for row in rows)
    is_headed = any(_heads_rated_pairs(row.cells) for row in rows[: _MOST_TITLE_ROWS + 1])
    are_pairs = is_headed or 2 * has_ratings >= len(rows) > 0
    items = _pairs(path, rows) if are_pairs else _analogies(path, rows)
    if not items:
        raise InputError(
            f"{path} is not a test set. Its lines should hold four words (an analogy), or two "
            "words and a number (a rated pair)."
        )
    return items


def _rows(origin: str, all_lines: Iterable[str]) -> list[Row]:
    """Without comments. Where there is no other separator, white space is one."""
    lines = ["" if line.lstrip('"').startswith("#") else line for line in all_lines]
    sample = [line for line in lines if line.strip() and not line.startswith(":")][:SAMPLE]
    dialect = find_dialect(origin, sample, Expected(lambda _: False, fewest_columns=3), "\t;|,")
    if dialect["delimiter"] == ONE_COLUMN:
        return [Row(at, line.split()) for at, line in enumerate(lines, 1) if line.strip(" \t\n,;")]
    return [
        Row(line, [cell.strip() for cell in cells[: width_of(cells)]])
        for line, cells in split_lines(origin, lines, dialect)
    ]


def _names(headings: list[str]) -> list[str]:
    return [folded(re.sub(r"[\W_]", " ", heading)) for heading in headings]


def _columns(headings: list[str], pattern: re.Pattern[str]) -> list[int]:
    return [at for at, name in enumerate(_names(headings)) if pattern.fullmatch(name)]


def _score_columns(headings: list[str]) -> list[int]:
    names = enumerate(_names(headings))
    return [at for at, name in names if _SCORE.search(name) and not _NOT_SCORE.search(name)]


def _bad_row(path: Path, row: Row, expected: str, may_be_title: bool = False) -> InputError:
    advice = " If it is a title or a heading, start it with #." * may_be_title
    return InputError(
        f"{path}, line {row.line}: expected {expected}, not {row.cells!s:.200}.{advice}"
    )


def _refuse_unless_titles(path: Path, rows: list[Row], width: int, expected: str) -> None:
    """Above the first item, a row that could be a faulty item is not passed over."""
    for at, row in enumerate(rows):
        if at >= _MOST_TITLE_ROWS or abs(len(row.cells) - width) <= 1:
            raise _bad_row(path, row, expected, may_be_title=True)


def _heads_rated_pairs(cells: list[str]) -> bool:
    return len(_columns(cells, _WORD)) == 2 and bool(_score_columns(cells))


def _heads_pairs(cells: list[str]) -> bool:
    stems = [name[:-1] for name in _names(cells) if name.endswith(("1", "2"))]
    has_twins = len(stems) == 2 and stems[0] == stems[1]  # As ord1 and ord2.
    return has_twins or bool(_score_columns(cells[2:])) or len(_columns(cells, _WORD)) == 2


def _pairs(path: Path, rows: list[Row]) -> list[Pair]:
    expected = "two words and a number"
    first = next(
        at
        for at, row in enumerate(rows)
        if _heads_rated_pairs(row.cells) or any(map(is_number, row.cells[2:]))
    )
    above, headings = rows[:first], []
    if _heads_rated_pairs(rows[first].cells):
        above.append(rows[first])  # The raters' columns may be headed by numbers.
    for at, row in enumerate(above):
        if _heads_pairs(row.cells):
            first, headings = at + 1, row.cells
    if not (body := rows[first:]):
        return []
    width = usual_width([row.cells for row in body])
    if not headings:
        _refuse_unless_titles(path, above, width, expected)
    words, rating = _pair_columns(path, [row.cells for row in body], width, headings)
    for row in body:
        fits = max(rating, *words) < len(row.cells) <= max(width, len(headings))
        if not fits or not is_number(row.cells[rating]) or not all(row.cells[at] for at in words):
            raise _bad_row(path, row, expected)
    return [Pair([cells[at] for at in words], as_number(cells[rating])) for _, cells in body]


def _pair_columns(
    path: Path, body: list[list[str]], width: int, headings: list[str]
) -> tuple[list[int], int]:
    """The headings decide. Without them, the contents must leave no choice."""
    columns = list(zip(*(cells for cells in body if len(cells) == width), strict=True))
    numeric = [at for at, own in enumerate(columns) if 2 * sum(map(is_number, own)) >= len(own)]
    words = [at for at in _columns(headings, _WORD) if at not in numeric]
    if len(words) != 2:
        words = [at for at, own in enumerate(columns) if at not in numeric and any(own)]
    if len(words) > 2:
        words = [
            at for at in words if not all(map(_PART_OF_SPEECH.fullmatch, map(folded, columns[at])))
        ]
    if len(words) != 2:
        raise InputError(f'the two words of {path} are unclear. Head them "word1" and "word2".')
    ratings = [at for at in _score_columns(headings) if at in numeric]
    ratings = ratings or [at for at in numeric if at > words[0]]
    if len(ratings) != 1:
        raise InputError(f'{path} has several columns of numbers. Head the rating\'s "score".')
    return words, ratings[0]


def _heads_analogies(row: Row) -> bool:
    return sum(len(_columns(row.cells, name)) for name in (_ANSWER, _SECTION, _WORD)) >= 4


def _starts_section(row: Row) -> bool:
    return any(cell.startswith(":") for cell in row.cells[:1])


def _analogies(path: Path, rows: list[Row]) -> list[Analogy]:
    expected, plain = (
        "the four words of an analogy",
        [row for row in rows if not _starts_section(row)],
    )
    if not plain or (width := usual_width([row.cells for row in plain])) < 3:
        return []
    top = rows[: _MOST_TITLE_ROWS + 1]
    if heading := next(filter(_heads_analogies, top), None):
        body, width = rows[rows.index(heading) + 1 :], len(heading.cells)
        words, section_column = _headed_columns(heading.cells)
    else:
        width = 5 if width == 5 else 4
        starts = (
            at for at, row in enumerate(top) if _starts_section(row) or len(row.cells) == width
        )
        body = rows[next(starts, 0) :]
        if not _starts_section(body[0]):
            _refuse_unless_titles(path, rows[: len(rows) - len(body)], width, expected)
        words, section_column = _unheaded_columns([row.cells for row in body], width)

    questions, section = [], ""
    for row in body:
        if _starts_section(row):
            section = " ".join(row.cells).lstrip(": ")
        elif len(row.cells) == width and len(words) == 4 and all(row.cells[at] for at in words):
            name = section if section_column is None else row.cells[section_column]
            questions.append(Analogy(name, [row.cells[at] for at in words]))
        else:
            raise _bad_row(path, row, expected)
    return questions


def _headed_columns(headings: list[str]) -> tuple[list[int], int | None]:
    names, answers = _names(headings), _columns(headings, _ANSWER)
    section = next(iter(_columns(headings, _SECTION)), None)
    words = [*sorted(_columns(headings, _WORD), key=names.__getitem__), *answers]
    if len(words) != 4:
        words = [at for at, name in enumerate(names) if name and at != section]
    return sorted(words, key=lambda at: at in answers), section


def _unheaded_columns(body: list[list[str]], width: int) -> tuple[list[int], int | None]:
    """Of five columns, the section is the first or the last: whichever varies less."""
    if width == 4:
        return [0, 1, 2, 3], None
    section = min((4, 0), key=lambda at: len({cells[at] for cells in body if len(cells) == 5}))
    return [at for at in range(5) if at != section], section
