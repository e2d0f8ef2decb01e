"""GloVe on a GPU, without atomics.

One side is held still, and each row of the other belongs to one program, which sweeps that row's
cells in a stratum. Then the sides swap. Counts and strata are symmetric, so the same cells serve.
"""

import triton
import triton.language as tl

from firth.kernels.gpu.common import row_cells

PACKET = tl.constexpr(16)


@triton.jit(do_not_specialize=["stratum", "group_size", "constant"])
def sweep(
    moving: tl.tensor,
    still: tl.tensor,
    ends: tl.tensor,
    logs: tl.tensor,
    partners: tl.tensor,
    losses: tl.tensor,
    stratum: int,
    group_size: int,
    constant: int,
    rate: float,
    log_x_max: float,
    alpha: float,
    clipping: float,
    dim: tl.constexpr,
    lanes: tl.constexpr,
    width: tl.constexpr,
    stride: tl.constexpr,
) -> None:
    """`constant` is the column that the moving side does not learn."""
    # The most frequent words of all groups go first, as they take longest.
    groups = tl.num_programs(0) // group_size
    group = tl.program_id(0) % groups
    row = (group * group_size + tl.program_id(0) // groups).to(tl.int64)
    first, end = tl.load(ends + row), tl.load(ends + row + 1)
    columns, loss = tl.arange(0, lanes), 0.0
    if first < end:
        own = moving + row * stride
        vector, squares = tl.load(own + columns, columns < dim, 0.0), tl.load(own + width)
        while first < end:
            at = first + tl.arange(0, PACKET)
            within = tl.load(partners + at, at < end, 0).to(tl.int32) & 0xFFFF
            cells, mask = row_cells(
                (group ^ stratum) * group_size + within, at < end, dim, lanes, stride
            )
            others, targets = tl.load(still + cells, mask, 0.0), tl.load(logs + at, at < end, 0.0)
            errors = tl.where(at < end, targets - tl.sum(others * vector[None, :], axis=1), 0.0)
            pulls = tl.exp(tl.minimum(targets - log_x_max, 0.0) * alpha) * errors
            pull = tl.where(columns == constant, 0.0, tl.sum(pulls[:, None] * others, axis=0))
            length = tl.sum(pull * pull)
            squares += length
            error = tl.sum(pulls * errors)
            curvature = length / (error + 1e-20)
            vector += rate / tl.sqrt(tl.maximum(squares, clipping * curvature * curvature)) * pull
            loss += error / 2
            first += PACKET
        tl.debug_barrier()
        tl.store(own + columns, vector, columns < dim)
        tl.store(own + width, squares)
    tl.store(losses + row, loss)
