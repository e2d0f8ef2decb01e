"""How results show themselves in a notebook."""

from collections.abc import Mapping, Sequence
from html import escape

IN_A_NOTEBOOK = 15  # Rows.


def html_table(caption: str, rows: Sequence[Mapping[str, object]]) -> str:
    def cells(tag: str, values: Sequence[object]) -> str:
        texts = (
            f"{own:.3g}" if isinstance(own, float) else "" if own is None else str(own)
            for own in values
        )
        return "".join(
            f'<{tag} dir="auto" style="text-align:start">{escape(own)}</{tag}>' for own in texts
        )

    lines = [cells("th", list(own)) for own in rows[:1]] + [
        cells("td", list(own.values())) for own in rows
    ]
    table = "".join(f"<tr>{own}</tr>" for own in lines)
    # Or a notebook would take the text between two dollar signs for a formula.
    start = '<div class="tex2jax_ignore mathjax_ignore">'
    return f"{start}<p>{escape(caption)}</p><table>{table}</table></div>"
