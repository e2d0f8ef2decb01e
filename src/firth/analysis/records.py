"""Results that are tables."""

import dataclasses
from typing import Any, TypeVar

from firth._io.notebooks import IN_A_NOTEBOOK, html_table

T = TypeVar("T")


class Records(list[T]):
    """A list of results, which also converts to a table."""

    def rows(self) -> list[dict[str, Any]]:
        """Flat ones, as `--csv` prints them. Each has the same keys."""
        rows = [row for item in self for row in self._rows_of(item)]
        names = list(dict.fromkeys(name for row in rows for name in row))
        return [{name: row.get(name) for name in names} for row in rows]

    def _rows_of(self, item: Any) -> list[dict[str, Any]]:
        if hasattr(item, "rows"):
            return list(item.rows())
        return [with_fields(dataclasses.asdict(item))]

    def _repr_html_(self) -> str:
        caption = f"The first {IN_A_NOTEBOOK} of {len(self):,}." * (len(self) > IN_A_NOTEBOOK)
        return html_table(caption, Records(self[:IN_A_NOTEBOOK]).rows())

    def to_pandas(self) -> Any:
        """It needs pandas to be installed."""
        import pandas

        return pandas.DataFrame(self.rows())

    def to_polars(self) -> Any:
        import polars

        return polars.DataFrame(self.rows(), infer_schema_length=None)


def with_fields(row: dict[str, Any]) -> dict[str, Any]:
    """A document's fields become columns, renamed if their names are taken."""
    fields = row.pop("fields", {})
    return row | {f"field_{name}" if name in row else name: own for name, own in fields.items()}
