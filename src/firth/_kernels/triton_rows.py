"""What the GPU's kernels share."""

import triton
import triton.language as tl

from firth._kernels.rows import stride_for, width_for


def row_constants(dim: int) -> dict[str, int]:
    """A table's shape, and how many warps hold sixteen of its rows."""
    lanes, width = max(16, triton.next_power_of_2(dim)), width_for(dim)
    warps = min(max(lanes // 32, 2), 16)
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
    """The offsets of these rows' numbers in a table, and which of them exist."""
    columns = tl.arange(0, lanes)[None, :]
    return rows.to(tl.int64)[:, None] * stride + columns, present[:, None] & (columns < dim)


@triton.jit
def sum_rows(
    ends: tl.tensor,
    links: tl.tensor,
    weights: tl.tensor,
    sources: tl.tensor,
    targets: tl.tensor,
    add: tl.constexpr,
    dim: tl.constexpr,
    lanes: tl.constexpr,
    width: tl.constexpr,
    stride: tl.constexpr,
) -> None:
    """A sparse matrix times rows. A program makes one target row."""
    target, columns = tl.program_id(0).to(tl.int64), tl.arange(0, lanes)
    own = targets + target * stride + columns
    total = tl.load(own, (columns < dim) & add, 0.0)
    first, end = tl.load(ends + target), tl.load(ends + target + 1)
    while first < end:
        at = first + tl.arange(0, 16)
        cells, mask = row_cells(tl.load(links + at, at < end, 0), at < end, dim, lanes, stride)
        scales = tl.load(weights + at, at < end, 0.0)
        total += tl.sum(scales[:, None] * tl.load(sources + cells, mask, 0.0), axis=0)
        first += 16
    tl.debug_barrier()  # Several threads may hold one number, and each must have read it.
    tl.store(own, total, columns < dim)
