"""Tables of rows (see `rows.py`) for the GPU's kernels, which are written in Triton.

Triton's arrays have sides that are powers of two. So a row is handled in *blocks* of up to 64
columns, with a mask that leaves out those beyond `dim`. A row of 300 takes five blocks.
"""

import math
from typing import Any, NamedTuple

import triton
import triton.language as tl

from firth._kernels.rows import stride_for, width_for

_NARROWEST_BLOCK, _WIDEST_BLOCK = 16, 64
# Without this, the compiler would choose where sums are rounded.
LAUNCH_OPTIONS: dict[str, Any] = {"enable_fp_fusion": False}


class Layout(NamedTuple):
    """The sizes of a table's rows. A kernel is compiled for them."""

    dim: int
    width: int
    stride: int
    block: int  # The columns in a block.
    blocks: int


def layout_for(dim: int) -> Layout:
    block = min(max(triton.next_power_of_2(dim), _NARROWEST_BLOCK), _WIDEST_BLOCK)
    width = width_for(dim)
    return Layout(dim, width, stride_for(width), block, math.ceil(dim / block))


@triton.jit
def row_cells(
    rows: tl.tensor, exist: tl.tensor, first_column: int, layout: tl.constexpr
) -> tuple[tl.tensor, tl.tensor]:
    """Return the offsets of a block of these rows in a table, and a mask of those that exist."""
    columns = first_column + tl.arange(0, layout.block)[None, :]
    cells = rows.to(tl.int64)[:, None] * layout.stride + columns
    return cells, exist[:, None] & (columns < layout.dim)


@triton.jit
def load_block(
    table: tl.tensor, rows: tl.tensor, exist: tl.tensor, first_column: int, layout: tl.constexpr
) -> tl.tensor:
    """Load a block of columns of these rows. What does not exist is 0."""
    cells, mask = row_cells(rows, exist, first_column, layout)
    return tl.load(table + cells, mask, 0)


@triton.jit
def sum_rows(
    ends: tl.tensor,
    link_sources: tl.tensor,
    weights: tl.tensor,
    sources: tl.tensor,
    targets: tl.tensor,
    add: tl.constexpr,
    layout: tl.constexpr,
) -> None:
    """Do what `sparse.sum_rows` does. Each program sums one block of one target row."""
    target = tl.program_id(0).to(tl.int64)
    first_column = tl.program_id(1) * layout.block
    columns = first_column + tl.arange(0, layout.block)
    target_cells = targets + target * layout.stride + columns
    total = tl.load(target_cells, (columns < layout.dim) & add, 0.0)
    first, end = tl.load(ends + target), tl.load(ends + target + 1)
    while first < end:
        links = first + tl.arange(0, 16)
        exist = links < end
        source_rows = tl.load(link_sources + links, exist, 0)
        vectors = load_block(sources, source_rows, exist, first_column, layout)
        total += tl.sum(tl.load(weights + links, exist, 0.0)[:, None] * vectors, axis=0)
        first += 16
    tl.debug_barrier()  # Several threads may hold one number, and each must have read it.
    tl.store(target_cells, total, columns < layout.dim)
