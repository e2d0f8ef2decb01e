"""How results show themselves in a notebook."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

IN_A_NOTEBOOK = 15  # The most rows that are shown.


def html_table(caption: str, rows: Sequence[Mapping[str, object]]) -> str:
    """A table of rows that have the same keys, which become its headings."""
    lines = [_html_row("th", rows[0].keys())] if rows else []
    lines += [_html_row("td", row.values()) for row in rows]
    # Or a notebook would take the text between two dollar signs for a formula.
    start = '<div class="tex2jax_ignore mathjax_ignore">'
    return f"{start}<p>{escape(caption)}</p><table>{''.join(lines)}</table></div>"


def _html_row(tag: str, values: Iterable[object]) -> str:
    cells = (
        f'<{tag} dir="auto" style="text-align:start">{escape(_cell_text(value))}</{tag}>'
        for value in values
    )
    return f"<tr>{''.join(cells)}</tr>"


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.3g}" if isinstance(value, float) else str(value)
