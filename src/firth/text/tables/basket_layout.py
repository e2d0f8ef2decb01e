"""How baskets lie in lines and in tables: what separates their items, and which cells hold them."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from firth.errors import InputError
from firth.text.tables.columns import TEXT_HEADINGS, list_columns
from firth.text.tables.layout import Row, folded, prepare_to_split, width_of
from firth.text.tables.printed_lists import printed_baskets

_SEPARATORS = "\t;|,"  # On a tie the first counts, as the last is the likeliest inside an item.
_USUAL_SHARE, _STRAY_SHARE = 1 / 3, 0.05  # Of the lines that may hold several items.
_RECURRING_SHARE = 0.9
_BASKET_HEADINGS = (*TEXT_HEADINGS, "items", "itemset", "itemsets", "products", "basket")
_SET_FLAGS = frozenset(("1", "1.0", "true", "t", "yes", "y"))
_FLAGS = _SET_FLAGS | {"0", "0.0", "false", "f", "no", "n", "?", "na", ""}
_NUMBERED_HEADING = re.compile(r"(item|product|v|x|col|column|)[ _.]?(\d{1,4})")
_TABLE_HEADING = re.compile(
    r"(\w*[ _])?id|(user|item|product|order|invoice|transaction|customer|session|basket)s?"
    r"[ _]?(id|no|name|number)?|date|time|timestamp"
)


def find_item_separator(
    origin: str, lines: Sequence[str], *, prefers_spaces: bool = False, is_table: bool = False
) -> str | None:
    """The character between the items of these lines, or None for white space.

    A line's own commas cannot decide, or the basket "whole milk" would become two items.
    """
    prepare_to_split(origin, lines)
    lines = [line.strip() for line in lines if printed_baskets(line) is None]
    lines_with = {
        separator: sum(len(split_items(line, separator)) > 1 for line in lines)
        for separator in _SEPARATORS
    }
    separator = max(_SEPARATORS, key=lines_with.__getitem__)
    separated = lines_with[separator]  # Such as "tea, cup".
    baskets = [split_items(line, separator) for line in lines]
    has_spaced_item = any(" " in item for basket in baskets for item in basket)
    if not separated or (prefers_spaces and has_spaced_item):
        return None
    only_spaced = sum(len(basket) == 1 and " " in basket[0] for basket in baskets)  # "tea cup".
    share_separated = separated / (separated + only_spaced)
    separates_cells = is_table and separator != "|"
    if (
        share_separated >= _USUAL_SHARE
        or separates_cells
        or _separates_multiword_items(separator, lines)
    ):
        return separator
    if share_separated < _STRAY_SHARE or separated == 1:
        return None
    raise InputError(
        f"in {origin}, either spaces or {separator!r} could separate the items of a basket. For "
        "spaces, pass --pretokenized. Otherwise, save the baskets as a .csv file with a cell for "
        "each item, or give each as a list."
    )


def _separates_multiword_items(separator: str, lines: Sequence[str]) -> bool:
    """Whether the few lines that have the separator show that items are names with spaces.

    They do if it has a space after it, as in prose, or if it separates names that also stand alone.
    """
    alone = {line for line in lines if " " in line and separator not in line}
    separated = [line for line in lines if separator in line]
    telling_lines = sum(
        f"{separator} " in line or not alone.isdisjoint(split_items(line, separator))
        for line in separated
    )
    return telling_lines > max(1, _USUAL_SHARE * len(separated))


def split_items(line: str, separator: str | None) -> list[str]:
    """The items of one line, whole but for the spaces at their ends."""
    if separator is None:
        return line.split()
    cells = line.split(separator)
    if '"' in line:
        cells = next(
            csv.reader([" ".join(line.splitlines())], delimiter=separator, skipinitialspace=True)
        )
    return [item for cell in cells if (item := cell.strip())]


def basket_heading(row: Row) -> str | None:
    """The heading of the column whose cells are baskets, if this row has one."""
    by_name = {folded(cell): cell for cell in row.cells}
    is_wide = any(_NUMBERED_HEADING.fullmatch(name) and not name.isdecimal() for name in by_name)
    if is_wide or by_name.keys() & {"item", "product"}:
        return None
    return next((by_name[name] for name in _BASKET_HEADINGS if name in by_name), None)


def flag_columns(sample: list[Row]) -> dict[int, str]:
    """For a table with a column for each item, and 0 or 1 in its cells: each column's item."""
    headings, below = sample[0].cells, sample[1:]
    columns = {
        index: heading.strip()
        for index, heading in enumerate(headings)
        if folded(heading) not in _FLAGS
        and all(folded(cell) in _FLAGS for row in below for cell in row.cells[index : index + 1])
    }
    has_item = any(
        is_flag_set(cell)
        for row in below
        for index, cell in enumerate(row.cells)
        if index in columns
    )
    return columns if has_item and len(columns) > max(1, len(headings) / 2) else {}


def is_flag_set(cell: str) -> bool:
    return folded(cell) in _SET_FLAGS


def item_columns(origin: str, sample: list[Row]) -> list[int] | None:
    """For a table with a cell for each item: the columns that headings such as V1, V2 give them.

    None if the first row is a basket like the others. A table of another kind is refused.
    """
    counts = Counter(cell for row in sample for cell in set(map(folded, row.cells)) if cell)
    # Items come again in other baskets, and headings do not.
    shares_a_cell = [any(counts[folded(cell)] > 1 for cell in row.cells) for row in sample]
    if columns := _numbered_columns(sample, first_row_recurs=shares_a_cell[0]):
        return columns
    first = sample[0].cells
    may_be_headings = len(first) > 1 and _is_rectangular(sample) and not shares_a_cell[0]
    has_usual_heading = any(_TABLE_HEADING.fullmatch(folded(cell)) for cell in first)
    nearly_all_rows_share = sum(shares_a_cell) >= _RECURRING_SHARE * len(sample)
    if may_be_headings and (has_usual_heading or nearly_all_rows_share):
        raise InputError(
            f"{origin} seems to be a table with headings. If one column holds whole baskets, give "
            "it to --column. If each row is one item, use --column and --group-by instead of "
            f"--baskets. If each row is a basket, pass --input-format text. {list_columns(first)}"
        )
    return None


def _numbered_columns(sample: list[Row], first_row_recurs: bool) -> list[int]:
    """The columns under headings that count up from 0 or 1, such as V1, V2. There may be none."""
    names = list(map(folded, sample[0].cells))
    matches = {index: _NUMBERED_HEADING.fullmatch(name) for index, name in enumerate(names)}
    numbered = {index: match for index, match in matches.items() if match}
    numbers = [int(match[2]) for match in numbered.values()]
    counts_up = len(numbers) > 1 and numbers == list(range(numbers[0], numbers[-1] + 1))
    if not counts_up or numbers[0] > 1:
        return []
    if all(match[1] for match in numbered.values()):  # Each has a prefix, such as V.
        return [] if first_row_recurs else list(numbered)
    # Bare numbers may be ids. pandas, which writes them as headings, also pads its short rows, and
    # has no heading for its index.
    is_padded = _is_rectangular(sample) and any(width_of(row.cells) < len(names) for row in sample)
    return list(numbered) if is_padded or not names[0] else []


def _is_rectangular(rows: list[Row]) -> bool:
    return all(len(row.cells) == len(rows[0].cells) for row in rows)
