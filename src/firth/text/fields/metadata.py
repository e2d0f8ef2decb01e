"""A table with a row for each file, joined on whichever column holds the files' names."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from firth._io.archives import is_packed
from firth._io.messages import some_of
from firth.errors import InputError
from firth.text.fields.cells import Fields

_NAMES_A_FILE = re.compile(r"file|path|name|doc")


def _key(name: str) -> str:
    """Systems differ in their slashes, in letter case, and in how they spell accents."""
    return unicodedata.normalize("NFC", name.replace("\\", "/").casefold()).removeprefix("./")


def spellings(path: str) -> Iterator[str]:
    """A file's name with all of its folders, then fewer; and each with and without suffixes."""
    parts = path.replace("\\", "/").split("/")
    for at in range(len(parts)):
        name = "/".join(parts[at:])
        yield name
        while is_packed(name):
            yield (name := name.rpartition(".")[0])
        if "." in name.rpartition("/")[2]:
            yield name.rpartition(".")[0]


def _keys(path: str) -> Iterator[str]:
    for name in spellings(_key(path)):
        yield name
        if name.isdecimal():  # A spreadsheet drops the zeros of 007.
            yield name.lstrip("0") or "0"


class Metadata:
    def __init__(self, name: str, rows: list[Fields], files: Iterable[str]) -> None:
        self.name, self.rows = name, rows
        self._column: str | None = None
        # A value is listed as it is, and after a slash without its first folders.
        self._places: dict[str, dict[str, list[int]]] = {}
        for at, row in enumerate(rows):
            for column, value in row.items():
                places, parts = self._places.setdefault(column, {}), _key(value).split("/")
                tails = (f"/{'/'.join(parts[start:])}" for start in range(1, len(parts)))
                for key in (_key(value), *tails):
                    places.setdefault(key, []).append(at)
        self._claimed: set[int] = set()  # The rows that name a file with its folder.
        self._choose_column(list(files))

    def _rows(self, column: str, path: str, needs_folder: bool = False) -> list[int]:
        """The longest match counts, so a/1.txt is never given the row of b/1.txt."""
        places = self._places[column]
        for key in _keys(path):
            if needs_folder and "/" not in key:
                break
            below = (
                at for at in places.get(f"/{key}", ()) if "/" in key or at not in self._claimed
            )
            if rows := places.get(key) or list(below):
                return rows
        return []

    def _choose_column(self, files: list[str]) -> None:
        joins = {own: [self._rows(own, file) for file in files] for own in self._places}

        def merit(column: str) -> tuple[int, bool]:
            return sum(map(bool, joins[column])), bool(_NAMES_A_FILE.search(column))

        best = max(map(merit, joins), default=(0, False))
        columns = [column for column in joins if merit(column) == best and best[0]]
        if any(joins[column] != joins[columns[0]] for column in columns):
            raise InputError(
                f"in {self.name}, the columns {some_of(columns)} could each hold the files' names. "
                "Call the right one file."
            )
        self._column = columns[0] if columns else None
        for column in columns[:1]:
            self._claimed = {at for file in files for at in self._rows(column, file, True)}

    def row_of(self, path: str) -> int | None:
        if self._column is None:  # The names in an archive are not known beforehand.
            self._choose_column([path])
        rows = self._rows(self._column, path) if self._column else []
        if any(self.rows[at] != self.rows[rows[0]] for at in rows):
            raise InputError(f"{self.name} has {len(rows)} different rows for {path}. Keep one.")
        return rows[0] if rows else None

    def rows_without_file(self, joined: dict[str, int | None]) -> list[str]:
        path = next(path for path, row in joined.items() if row is not None)
        self.row_of(path)
        column = self._column or ""
        used = {self.rows[at].get(column) for at in joined.values() if at is not None}
        unused = (row for row in self.rows if row.get(column) not in used)
        return [row.get(column) or f"({some_of(row.values(), 3)})" for row in unused]
