"""Results that are tables."""

import dataclasses
from collections.abc import Container
from typing import Any, TypeVar

from firth._io.notebooks import IN_A_NOTEBOOK, html_table

T = TypeVar("T")


class Records(list[T]):
    """A list of results, which shows as a table in a notebook and converts to a data frame."""

    def rows(self) -> list[dict[str, Any]]:
        """Flatten the results, as `--csv` does.

        Returns:
            A dict for each row. All have the same keys.

        Example:
            >>> matches = firth.search(model, ["Our navy.", "Our schools."], "ships")
            >>> matches.rows()[0]["excerpt"]
            'Our navy.'
        """
        rows = [row for result in self for row in self._rows_of(result)]
        names = list(dict.fromkeys(name for row in rows for name in row))
        return [{name: row.get(name) for name in names} for row in rows]

    def _rows_of(self, result: Any) -> list[dict[str, Any]]:
        if hasattr(result, "rows"):
            return list(result.rows())
        return [with_fields(dataclasses.asdict(result))]

    def _repr_html_(self) -> str:
        is_cut = len(self) > IN_A_NOTEBOOK
        caption = f"The first {IN_A_NOTEBOOK} of {len(self):,}." if is_cut else ""
        return html_table(caption, Records(self[:IN_A_NOTEBOOK]).rows())

    def to_pandas(self) -> Any:
        """Convert the results for pandas, which must be installed.

        Returns:
            A data frame of `rows()`.

        Example:
            >>> matches = firth.search(model, ["Our navy.", "Our schools."], "ships")
            >>> matches.to_pandas()["excerpt"].tolist()
            ['Our navy.', 'Our schools.']
        """
        import pandas

        return pandas.DataFrame(self.rows())

    def to_polars(self) -> Any:
        """Convert the results for Polars.

        Returns:
            A data frame of `rows()`.

        Example:
            >>> matches = firth.search(model, ["Our navy.", "Our schools."], "ships")
            >>> matches.to_polars()["excerpt"].to_list()
            ['Our navy.', 'Our schools.']
        """
        import polars

        return polars.DataFrame(self.rows(), infer_schema_length=None)


def with_fields(row: dict[str, Any]) -> dict[str, Any]:
    """The row with a column for each of its document's fields, renamed if its name is taken."""
    flat = {name: value for name, value in row.items() if name != "fields"}
    fields = row.get("fields", {})
    for name, value in fields.items():
        flat[free_name(name, {*flat, *fields}) if name in flat else name] = value
    return flat


def free_name(name: str, taken: Container[str]) -> str:
    """For a field whose name is that of one of firth's own columns."""
    while name in taken:
        name = f"field_{name}"
    return name
