"""Eigenvectors of Gram matrices of any size, with the same bytes on any CPU and threads.

LAPACK's results depend on both, so firth has its own kernels. Jacobi's method, in
`firth._kernels.dense`, serves small matrices. It passes over the whole matrix for each row of each
sweep, which is slow once the matrix outgrows the cache. So a large matrix takes the textbook route
(Golub and Van Loan, Matrix Computations, section 8.3):

1. Householder reflections H = I - 2 v v^T bring it to tridiagonal form, T = Q^T A Q.
2. The reflections are multiplied together, which gives Q^T.
3. The implicit QL method rotates T until it is diagonal. The same rotations turn the rows of Q^T
   into the eigenvectors.
"""

import math

import numpy as np

from firth._compiler.kernel import Kernel, inline
from firth._compiler.numbers import root
from firth._kernels import dense
from firth._kernels.dense import Doubles
from firth._kernels.rows import LANES
from firth._kernels.vectors import all_lanes, fma, load_lanes, store_lanes, total
from firth._runtime.arrays import Floats, aligned_zeros
from firth._runtime.threads import ThreadPool

# The hybrid's matrix has this many rows at --dim 300. The two methods round differently, so moving
# this bound changes models' bytes.
LARGEST_FOR_JACOBI = 900

_ROWS_IN_TASK, _COLUMNS_IN_TASK = 32, 256  # Few enough to stay in a core's cache.
_MOST_QL_STEPS = 60  # For each eigenvalue. Two are usually enough.
_NEGLIGIBLE_ENTRY = 1e-9  # Off the diagonal, in a matrix whose largest entry was 1.


def eigenvectors(gram: Doubles, pool: ThreadPool) -> tuple[Doubles, Doubles]:
    """Return the eigenvalues, largest first, and a matrix with a column for each eigenvector.

    An eigenvalue that is only rounding error becomes 0, and its column holds zeros.
    """
    size = len(gram)
    if size <= LARGEST_FOR_JACOBI:
        return dense.eigenvectors(gram)
    scale = float(np.abs(gram).max()) or 1.0
    diagonal, off_diagonal, reflectors = _tridiagonalise(gram / scale)
    basis = _multiply_reflections(reflectors, pool)
    values = _diagonalise(diagonal, off_diagonal, basis, pool)
    values[values <= dense.NEGLIGIBLE * values.max()] = 0
    order = np.argsort(-values, kind="stable")
    columns = basis[order, :size].T.astype(np.float64)
    columns[:, values[order] == 0] = 0
    return scale * values[order], columns


def _padded_square(size: int) -> Floats:
    """Return a square of zeros, with its rows padded to whole vectors."""
    return aligned_zeros((size, math.ceil(size / LANES) * LANES))


def _tridiagonalise(symmetric: Doubles) -> tuple[Doubles, Doubles, Floats]:
    """Return T's diagonal, the entries beside it, and the unit vector v of each reflection."""
    size = len(symmetric)
    matrix, reflectors = _padded_square(size), _padded_square(size)
    matrix[:, :size] = symmetric
    off_diagonal = np.zeros(size)
    for row in range(size - 1):
        # This reflection leaves one entry to the right of the row's diagonal.
        tail = matrix[row, row + 1 : size].astype(np.float64)
        off_diagonal[row] = -math.copysign(_length(tail), tail[0])
        tail[0] -= off_diagonal[row]
        reflector = reflectors[row]
        reflector[row + 1 : size] = tail / (_length(tail) or 1.0)
        # H A H = A - v w^T - w v^T, where p = A v and w = 2 (p - (v . p) v).
        product = np.zeros_like(reflector)
        _multiply_corner(matrix, row + 1, reflector, product)
        correction = 2 * (product - np.sum(reflector * product) * reflector)
        _subtract_from_corner(matrix, row + 1, reflector, correction)
    return matrix.diagonal().astype(np.float64), off_diagonal, reflectors


def _length(vector: Doubles) -> float:
    return math.sqrt(np.sum(vector * vector))


@inline
def _dot(first: Floats, second: Floats, start: int) -> np.float32:
    """Return the dot product of two rows, one of which holds only zeros before `start`."""
    sums = all_lanes(0)
    for column in range(start // LANES * LANES, len(first), LANES):
        sums = fma(load_lanes(first, column), load_lanes(second, column), sums)
    product: np.float32 = total(sums)
    return product


@inline
def _subtract_multiple(target: Floats, factor: np.float32, source: Floats, start: int) -> None:
    """Subtract a multiple of a row that holds only zeros before `start`."""
    for column in range(start // LANES * LANES, len(target), LANES):
        difference = fma(-factor, load_lanes(source, column), load_lanes(target, column))
        store_lanes(target, column, difference)


@Kernel
def _multiply_corner(matrix: Floats, start: int, vector: Floats, product: Floats) -> None:
    """Multiply a vector by the corner of the matrix that begins at row and column `start`."""
    for row in range(start, len(matrix)):
        product[row] = _dot(matrix[row], vector, start)


@Kernel
def _subtract_from_corner(matrix: Floats, start: int, v: Floats, w: Floats) -> None:
    """Subtract v w^T + w v^T from the corner that begins at row and column `start`."""
    for row in range(start, len(matrix)):
        _subtract_multiple(matrix[row], v[row], w, start)
        _subtract_multiple(matrix[row], w[row], v, start)


def _multiply_reflections(reflectors: Floats, pool: ThreadPool) -> Floats:
    """Return Q^T. Each of its rows is a row of the identity, reflected again and again."""
    size = len(reflectors)
    basis = _padded_square(size)
    np.fill_diagonal(basis, 1)

    def reflect(start: int) -> None:
        stop = min(start + _ROWS_IN_TASK, size)
        _reflect_rows(basis[start:stop], reflectors[:stop])  # Later reflections leave them alone.

    list(pool.map(reflect, range(0, size, _ROWS_IN_TASK), 2 * pool.size))
    return basis


@Kernel
def _reflect_rows(rows: Floats, reflectors: Floats) -> None:
    """Apply the reflections to each row, the last reflection first."""
    for done in range(len(reflectors)):
        number = len(reflectors) - 1 - done
        reflector = reflectors[number]
        for row in range(len(rows)):
            overlap = _dot(rows[row], reflector, number)
            _subtract_multiple(rows[row], overlap + overlap, reflector, number)


def _diagonalise(
    diagonal: Doubles, off_diagonal: Doubles, basis: Floats, pool: ThreadPool
) -> Doubles:
    """Return T's eigenvalues, and turn each row of `basis` into the eigenvector of one.

    A task rotates a few columns of the basis. It finds all the rotations for itself, on a copy of
    T, as that costs less than sharing them.
    """

    def rotate(start: int) -> Doubles:
        columns = basis[:, start : start + _COLUMNS_IN_TASK]
        values, rotated = diagonal.copy(), aligned_zeros(columns.shape)
        rotated[:] = columns
        _ql_method(values, off_diagonal.copy(), rotated)
        columns[:] = rotated
        return values

    values_of_tasks = list(pool.map(rotate, range(0, len(basis), _COLUMNS_IN_TASK), pool.size))
    return values_of_tasks[0]


@Kernel
def _ql_method(diagonal: Doubles, off_diagonal: Doubles, basis: Floats) -> None:
    """Split off one eigenvalue after another at the top of T. `off_diagonal` ends in a 0."""
    for first in range(len(diagonal)):
        for _ in range(_MOST_QL_STEPS):
            last = first
            while abs(off_diagonal[last]) > _NEGLIGIBLE_ENTRY:
                last += 1
            if last == first:
                break
            _ql_step(diagonal, off_diagonal, first, last, basis)


@inline
def _ql_step(
    diagonal: Doubles, off_diagonal: Doubles, first: int, last: int, basis: Floats
) -> None:
    """Take one step with Wilkinson's shift, by chasing a bulge from row `last` up to `first`."""
    ratio = (diagonal[first + 1] - diagonal[first]) / (2 * off_diagonal[first])
    sign = 1.0 if ratio >= 0 else -1.0
    shift = diagonal[first] - off_diagonal[first] / (ratio + sign * root(ratio * ratio + 1))
    pivot = diagonal[last] - shift
    sine, cosine = 1.0, 1.0
    carried = 0.0  # What the last rotation moved from this row's diagonal to the next row's.
    for done in range(last - first):
        row = last - 1 - done
        bulge, coupling = sine * off_diagonal[row], cosine * off_diagonal[row]
        radius = root(bulge * bulge + pivot * pivot)
        off_diagonal[row + 1] = radius
        sine, cosine = bulge / radius, pivot / radius
        below = diagonal[row + 1] - carried
        gap = (diagonal[row] - below) * sine + 2 * cosine * coupling
        carried = sine * gap
        diagonal[row + 1] = below + carried
        pivot = cosine * gap - coupling
        _rotate(basis[row], basis[row + 1], sine, cosine)
    diagonal[first] -= carried
    off_diagonal[first] = pivot
    off_diagonal[last] = 0.0


@inline
def _rotate(upper: Floats, lower: Floats, sine: float, cosine: float) -> None:
    for column in range(0, len(upper), LANES):
        above, below = load_lanes(upper, column), load_lanes(lower, column)
        store_lanes(upper, column, fma(-sine, below, cosine * above))
        store_lanes(lower, column, fma(sine, above, cosine * below))
