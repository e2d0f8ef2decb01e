"""Tables of rows (see `rows.py`) for the GPU's kernels, which are written in Triton.

Triton works on blocks whose sides are powers of two. So a row is loaded as `lanes` floats, the
next power of two, with a mask that leaves out those beyond `dim`.
"""

import triton
import triton.language as tl

from firth._kernels.rows import stride_for, width_for


def row_constants(dim: int) -> dict[str, int]:
    """Return the keyword arguments with which to launch a kernel on a table of this dimension."""
    lanes = max(16, triton.next_power_of_2(dim))
    width = width_for(dim)
    warps = min(max(lanes // 32, 2), 16)  # Enough to hold sixteen rows.
    return {
        "dim": dim,
        "lanes": lanes,
        "width": width,
        "stride": stride_for(width),
        "num_warps": warps,
        "enable_fp_fusion": False,  # Or the compiler would choose where sums are rounded.
    }


@triton.jit
def row_cells(
    rows: tl.tensor,
    present: tl.tensor,
    dim: tl.constexpr,
    lanes: tl.constexpr,
    stride: tl.constexpr,
) -> tuple[tl.tensor, tl.tensor]:
    """Return the offsets of these rows' values in a table, and a mask of those that exist."""
    columns = tl.arange(0, lanes)[None, :]
    return rows.to(tl.int64)[:, None] * stride + columns, present[:, None] & (columns < dim)


@triton.jit
def sum_rows(
    ends: tl.tensor,
    link_sources: tl.tensor,
    weights: tl.tensor,
    sources: tl.tensor,
    targets: tl.tensor,
    add: tl.constexpr,
    dim: tl.constexpr,
    lanes: tl.constexpr,
    width: tl.constexpr,
    stride: tl.constexpr,
) -> None:
    """Do what `sparse.sum_rows` does. Each program sums one target row, 16 links at a time."""
    target = tl.program_id(0).to(tl.int64)
    columns = tl.arange(0, lanes)
    target_cells = targets + target * stride + columns
    total = tl.load(target_cells, (columns < dim) & add, 0.0)
    first, end = tl.load(ends + target), tl.load(ends + target + 1)
    while first < end:
        links = first + tl.arange(0, 16)
        present = links < end
        source_rows = tl.load(link_sources + links, present, 0)
        cells, mask = row_cells(source_rows, present, dim, lanes, stride)
        scales = tl.load(weights + links, present, 0.0)
        total += tl.sum(scales[:, None] * tl.load(sources + cells, mask, 0.0), axis=0)
        first += 16
    tl.debug_barrier()  # Several threads may hold one number, and each must have read it.
    tl.store(target_cells, total, columns < dim)
