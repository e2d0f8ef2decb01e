"""Dense linear algebra that gives the same bytes on every CPU and with any number of threads.

BLAS, LAPACK and NumPy's `log` and `power` choose their code by the CPU, so their last bits differ
between machines. Whatever goes into a model is computed here instead, in a fixed order.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel, inline
from firth._compiler.numbers import double, root
from firth._kernels import functions
from firth._kernels.chunks import load_vector, store_vector
from firth._kernels.columns import Columns, zero_columns
from firth._kernels.products import TILE_ROWS, tile_width
from firth._kernels.rows import LANES
from firth._kernels.vectors import all_lanes, fma, load_lanes, store_lanes, total
from firth._runtime.arrays import Floats
from firth._runtime.threads import ThreadPool

Doubles = NDArray[np.float64]
Block = Callable[[slice], Floats]  # Returns some rows of a tall matrix, which is never held whole.

_BLOCK_ROWS = 512  # Sums within a block are float32, and across blocks float64.
_MOST_SWEEPS = 30
_ROWS_PER_CALL = 128  # A sweep is cut into short calls, so that Ctrl-C need not wait.
_ORTHOGONAL = 1e-6  # A cosine that is as good as 0.
NEGLIGIBLE = 1e-6  # An eigenvalue under this share of the largest counts as 0.
_ROUNDING_ERROR = 1e-7  # A row that is shorter than this holds only float32's rounding errors.


def _padded(matrix: NDArray[Any], row_multiple: int, column_multiple: int) -> Floats:
    """Copy a matrix as float32, with zeros added so that its sides are multiples of these."""
    rows, columns = matrix.shape
    extra_rows, extra_columns = -rows % row_multiple, -columns % column_multiple
    padded = np.zeros((rows + extra_rows, columns + extra_columns), np.float32)
    padded[:rows, :columns] = matrix
    return padded


def product(left: NDArray[Any], right: NDArray[Any], upper_half: bool = False) -> Floats:
    """Return `left @ right` in float32. With `upper_half`, what is below the diagonal may be 0."""
    padded_left, padded_right = _padded(left, TILE_ROWS, 1), _padded(right, 1, tile_width())
    out = np.zeros((len(padded_left), padded_right.shape[1]), np.float32)
    _multiply(padded_left, padded_right, out, int(upper_half))
    return out[: len(left), : right.shape[1]]


@Kernel
def _multiply(left: Floats, right: Floats, out: Floats, upper_half: int) -> None:
    """Set `out` to `left @ right`, in tiles as `products.py` explains."""
    rows, columns = out.shape
    width = tile_width()
    for column in range(0, columns, width):
        last_row = min(rows, column + width) if upper_half else rows
        for row in range(0, last_row, TILE_ROWS):
            sums = [zero_columns(Columns(column, width))] * TILE_ROWS
            for inner in range(len(right)):
                vector = load_vector(right[inner], column, width)
                sums = [fma(left[row + i, inner], vector, sums[i]) for i in range(TILE_ROWS)]
            for i, row_sums in enumerate(sums):
                store_vector(out[row + i], column, row_sums)


def blocks(rows: int) -> list[slice]:
    """Cut this many rows into blocks of a fixed size."""
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, rows, _BLOCK_ROWS)]


def gram(pool: ThreadPool, block: Block, rows: int) -> Doubles:
    """Return the Gram matrix `A.T @ A` of a tall matrix A."""

    def gram_of_block(block_rows: slice) -> Doubles:
        values = block(block_rows)
        return product(values.T, values, upper_half=True).astype(np.float64)

    parts = pool.map(gram_of_block, blocks(rows), 2 * pool.size)
    upper = np.triu(sum(parts, start=next(parts)))
    return upper + np.triu(upper, 1).T


def transform(pool: ThreadPool, block: Block, matrix: NDArray[Any], out: Floats) -> Floats:
    """Set `out` to a tall matrix times a small one. `out` may be the tall matrix itself."""
    small = matrix.astype(np.float32)

    def transform_block(block_rows: slice) -> None:
        out[block_rows] = product(block(block_rows), small)

    list(pool.map(transform_block, blocks(len(out)), 2 * pool.size))
    return out


def eigenvectors(symmetric: Doubles) -> tuple[Doubles, Doubles]:
    """Return a Gram matrix's eigenvalues, the largest first, and its eigenvectors as columns.

    Eigenvalues under a `NEGLIGIBLE` share of the largest are 0, and their columns are zeros.

    The method is Hestenes's one-sided Jacobi. It rotates pairs of rows until all are orthogonal.
    Each row is then an eigenvector, and its length is the eigenvalue.
    """
    size = len(symmetric)
    scale = float(np.abs(symmetric).max()) or 1.0
    rows = _padded(symmetric / scale, 1, LANES)
    for _ in range(_MOST_SWEEPS):
        rotations = 0
        for start in range(0, size, _ROWS_PER_CALL):
            rotations += _sweep(rows, start, min(start + _ROWS_PER_CALL, size))
        if rotations == 0:
            break
    columns = rows[:, :size].astype(np.float64).T
    values = np.sqrt(np.sum(columns * columns, axis=0))
    values[values <= NEGLIGIBLE * values.max()] = 0
    order = np.argsort(-values, kind="stable")
    return scale * values[order], (columns * inverse(values))[:, order]


@Kernel
def _sweep(rows: Floats, start: int, stop: int) -> int:
    """Make each of these rows orthogonal to each later row in turn, and count the rotations."""
    rotations = 0
    for row in range(start, stop):
        for later_row in range(row + 1, len(rows)):
            a, b = rows[row], rows[later_row]
            aa, bb, ab = _dot_products(a, b)
            if min(aa, bb) > _ROUNDING_ERROR**2 and abs(ab) > _ORTHOGONAL * root(aa * bb):
                # The smaller of the two angles that make the rows orthogonal.
                ratio = (bb - aa) / (2 * ab)
                tangent = (1 if ratio >= 0 else -1) / (abs(ratio) + root(1 + ratio * ratio))
                cosine = 1 / root(1 + tangent * tangent)
                _rotate(a, b, cosine, cosine * tangent)
                rotations += 1
    return rotations


@inline
def _dot_products(a: Floats, b: Floats) -> tuple[float, float, float]:
    """Return a . a and b . b as singles, and a . b as a double."""
    aa = bb = ab = all_lanes(0)
    for column in range(0, len(a), LANES):
        a_lanes, b_lanes = load_lanes(a, column), load_lanes(b, column)
        aa = fma(a_lanes, a_lanes, aa)
        bb = fma(b_lanes, b_lanes, bb)
        ab = fma(a_lanes, b_lanes, ab)
    return total(aa), total(bb), double(total(ab))


@inline
def _rotate(a: Floats, b: Floats, cosine: float, sine: float) -> None:
    for column in range(0, len(a), LANES):
        a_lanes, b_lanes = load_lanes(a, column), load_lanes(b, column)
        store_lanes(a, column, fma(-sine, b_lanes, cosine * a_lanes))
        store_lanes(b, column, fma(sine, a_lanes, cosine * b_lanes))


def least_squares(gram: Doubles, inputs: int, ridge: float) -> Floats:
    """Fit a ridge regression of a matrix's later columns on its first `inputs`, from its `gram`."""
    variances, components = eigenvectors(gram[:inputs, :inputs])
    inverse_gram = product(components * inverse(variances + ridge), components.T)
    return product(inverse_gram, gram[:inputs, inputs:])


def inverse(values: Doubles) -> Doubles:
    """Return 1 / value for each positive value, and 0 for the others."""
    return np.asarray(1 / np.where(values > 0, values, np.inf))


def power(values: NDArray[Any], exponent: float) -> Doubles:
    """Raise values that are not negative to a power. 0 stays 0, unless the exponent is 0.

    For a multiple of 1/8 it is exact to the last digits, as square roots round alike everywhere.
    For another exponent it is right to five digits, and no less than 2e-9 of the largest result.
    """
    eighths = round(8 * exponent)
    if eighths != 8 * exponent:
        powers = np.zeros(values.shape)
        is_positive = values > 0
        if is_positive.any():
            powers[is_positive] = _power_by_logarithms(values[is_positive], exponent)
        return powers
    eighth_root = np.sqrt(np.sqrt(np.sqrt(values.astype(np.float64))))
    result = np.ones(values.shape)
    for _ in range(abs(eighths)):
        result *= eighth_root
    return inverse(result) if eighths < 0 else result


def _power_by_logarithms(values: NDArray[Any], exponent: float) -> Doubles:
    logs = np.float32(exponent) * log(values)
    # Dividing by a power of two brings the largest result near 1, within the range of `exp`.
    halvings = round(float(logs.max()) / functions.LN_2)
    scaled = _padded_to_lanes(logs - np.float32(halvings * functions.LN_2))
    _exp_in_place(scaled)
    return np.ldexp(scaled[: len(values)].astype(np.float64), halvings)


def log(values: NDArray[Any]) -> Floats:
    """Return the natural logarithms of a flat array. That of 0 is finite: ln 1e-30."""
    padded = _padded_to_lanes(values)
    _log_in_place(np.maximum(padded, 1e-30, out=padded))
    return padded[: len(values)]


def _padded_to_lanes(values: NDArray[Any]) -> Floats:
    return _padded(values[None], 1, LANES).ravel()


@Kernel
def _exp_in_place(values: Floats) -> None:
    for start in range(0, len(values), LANES):
        store_lanes(values, start, functions.exp(load_lanes(values, start)))


@Kernel
def _log_in_place(values: Floats) -> None:
    for start in range(0, len(values), LANES):
        store_lanes(values, start, functions.log(load_lanes(values, start)))
