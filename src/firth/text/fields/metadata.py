"""A table with a row for each file, joined on whichever column holds the files' names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from firth._io.archives import is_packed
from firth._io.messages import some_of
from firth.errors import InputError
from firth.text.fields.cells import Fields
from firth.text.fields.field_types import FieldType, Kind
from firth.text.fields.survey import Survey

FILE_HEADINGS = ("file", "filename", "file name", "file_name")
_HEADING_OF_NAMES = re.compile(r"file|path|name|doc")
# What firth, R, pandas and readr call a first column that has no heading.
_HEADING_OF_ROW_NUMBERS = re.compile(r"1|x|\.\.\.1|unnamed: 0|index")

Join = list[list[int]]  # For each file, the rows that name it.


def spellings(path: str) -> Iterator[str]:
    """A file's name with all of its folders, then fewer; and each with and without suffixes."""
    parts = path.replace("\\", "/").split("/")
    for first in range(len(parts)):
        name = "/".join(parts[first:])
        yield name
        while is_packed(name):
            name = name.rpartition(".")[0]
            yield name
        if "." in name.rpartition("/")[2]:
            yield name.rpartition(".")[0]


class Metadata:
    def __init__(self, name: str, rows: list[Fields], files: Iterable[str]) -> None:
        self.name, self.rows = name, rows
        files = list(files)
        headings = dict.fromkeys(heading for row in rows for heading in row)
        self._indexes = {heading: _index(heading, rows) for heading in headings}
        self._numbers_as_names = {
            key for file in files for key in spellings(_key(file)) if key.isdecimal()
        }
        self._column: str | None = None
        self._claimed_rows: set[int] = set()  # Those that name some file with its folder.
        self._choose_column(files)

    def row_of(self, path: str) -> int | None:
        if self._column is None:  # The names in an archive are not known beforehand.
            self._choose_column([path])
        rows = self._rows_naming(self._column, path) if self._column else []
        if any(self.rows[row] != self.rows[rows[0]] for row in rows):
            raise InputError(f"{self.name} has {len(rows)} different rows for {path}. Keep one.")
        return rows[0] if rows else None

    def rows_without_file(self, joined: dict[str, int | None]) -> list[str]:
        """What the unused rows are called. `joined` has the row of each file that was read."""
        self.row_of(next(path for path, row in joined.items() if row is not None))
        column = self._column or ""
        used = {self.rows[row].get(column) for row in joined.values() if row is not None}
        unused = (row for row in self.rows if row.get(column) not in used)
        return [row.get(column) or f"({some_of(row.values(), 3)})" for row in unused]

    def _rows_naming(self, column: str, path: str, needs_folder: bool = False) -> list[int]:
        """The longest match counts, so a/1.txt is never given the row of b/1.txt."""
        index = self._indexes[column]
        for key in self._keys(path):
            if needs_folder and "/" not in key:
                break
            rows_with_more_folders = [
                row
                for row in index.get(f"/{key}", ())
                if "/" in key or row not in self._claimed_rows
            ]
            if rows := index.get(key) or rows_with_more_folders:
                return rows
        return []

    def _keys(self, path: str) -> Iterator[str]:
        for key in spellings(_key(path)):
            yield key
            # A spreadsheet drops the zeros of 007. But if there is a file 7, that row is its.
            if key.isdecimal() and (number := key.lstrip("0") or "0") not in self._numbers_as_names:
                yield number

    def _choose_column(self, files: list[str]) -> None:
        joins = {name: [self._rows_naming(name, file) for file in files] for name in self._indexes}
        columns = self._likeliest({name: join for name, join in joins.items() if any(join)})
        if any(joins[column] != joins[columns[0]] for column in columns):
            raise InputError(
                f"in {self.name}, the columns {some_of(columns)} could each hold the files' names. "
                "Call the right one file."
            )
        if not columns:
            return
        self._column = columns[0]
        self._claimed_rows = {
            row for file in files for row in self._rows_naming(columns[0], file, needs_folder=True)
        }

    def _likeliest(self, joins: dict[str, Join]) -> list[str]:
        """The columns with the best claim, among those that name some file.

        Where the files are numbered, any column of small numbers matches them by chance. So the
        number of matches decides only after the headings and the kind of the values.
        """
        if named := [name for name in self._indexes if name in FILE_HEADINGS and name in joins]:
            return named
        matches = {name: sum(map(bool, join)) for name, join in joins.items()}
        if any(name in FILE_HEADINGS for name in self._indexes):
            matches = {name: count for name, count in matches.items() if not self._is_numeric(name)}
        columns = [name for name, count in matches.items() if 2 * count >= max(matches.values())]
        if with_names := [name for name in columns if not self._is_numeric(name)]:
            most = max(matches[name] for name in with_names)
            columns = [name for name in with_names if matches[name] == most]
        for is_preferred in (
            _HEADING_OF_NAMES.search,
            lambda name: not _HEADING_OF_ROW_NUMBERS.fullmatch(name),
            lambda name: all(len(rows) <= 1 for rows in joins[name]),  # As a key's must be.
        ):
            columns = list(filter(is_preferred, columns)) or columns
        return columns

    def _is_numeric(self, column: str) -> bool:
        return _field_type(column, self.rows).kind is Kind.NUMBER


def _key(name: str) -> str:
    """Systems differ in their slashes, in letter case, and in how they spell accents."""
    return unicodedata.normalize("NFC", name.replace("\\", "/").casefold()).removeprefix("./")


def _field_type(column: str, rows: list[Fields]) -> FieldType:
    return Survey(column, (row[column] for row in rows if column in row)).field_type()


def _index(column: str, rows: list[Fields]) -> dict[str, list[int]]:
    """The rows by their value: as it is, after a slash without its first folders, and by type."""
    field, index = _field_type(column, rows), defaultdict[str, list[int]](list)
    for number, row in enumerate(rows):
        if column not in row:
            continue
        parts = _key(row[column]).split("/")
        keys = ["/".join(parts), *_typed_keys(row[column], field)]
        if field.kind is not Kind.TIME:  # The slashes of a date part no folders.
            keys += ["/" + "/".join(parts[first:]) for first in range(1, len(parts))]
        for key in dict.fromkeys(keys):
            index[key].append(number)
    return dict(index)


def _typed_keys(cell: str, field: FieldType) -> list[str]:
    """A spreadsheet respells the name 7 as 7.0, and 2011-10-15 as 10/15/2011."""
    if field.kind is Kind.NUMBER and not field.rounded_cell:
        numbers = field.numbers(cell)
        is_whole = len(numbers) == 1 and numbers[0] == numbers[0].to_integral()
        return [str(int(numbers[0]))] if is_whole else []
    times = field.times(cell) if field.kind is Kind.TIME else ()
    return [str(times[0].date())] if len(times) == 1 else []
