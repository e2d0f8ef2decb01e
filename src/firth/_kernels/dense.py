"""Dense linear algebra with the same bytes on every CPU, unlike BLAS and NumPy's powers."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel
from firth._compiler.numbers import double, root
from firth._kernels import functions
from firth._kernels.rows import LANES
from firth._kernels.vectors import all_lanes, fma, load_lanes, store_lanes, total
from firth._runtime.arrays import Floats
from firth._runtime.threads import ThreadPool

Doubles = NDArray[np.float64]
Block = Callable[[slice], Floats]  # Some rows of a tall matrix.

_TILE = 4  # Rows of a product that are summed at once, each in its own register.
_BLOCK = 512  # Rows. Sums within a block are float32, and across blocks float64.
_MOST_SWEEPS = 30
_ORTHOGONAL = 1e-6  # A cosine that is as good as 0.
NEGLIGIBLE = 1e-6  # An eigenvalue under this share of the largest counts as 0.
_ROUNDING = 1e-7  # Below this share, float32 holds nothing else.


def _padded(matrix: NDArray[Any], row_multiple: int, column_multiple: int) -> Floats:
    rows, columns = matrix.shape
    padded = np.zeros(
        (rows + -rows % row_multiple, columns + -columns % column_multiple), np.float32
    )
    padded[:rows, :columns] = matrix
    return padded


@Kernel
def _multiply(left: Floats, right: Floats, out: Floats, inner: int, columns: int) -> None:
    for column in range(0, columns, LANES):
        for row in range(0, len(out) // columns, _TILE):
            first = second = third = fourth = all_lanes(0)
            for at in range(inner):
                lanes, start = load_lanes(right, at * columns + column), row * inner + at
                first = fma(left[start], lanes, first)
                second = fma(left[start + inner], lanes, second)
                third = fma(left[start + 2 * inner], lanes, third)
                fourth = fma(left[start + 3 * inner], lanes, fourth)
            store_lanes(out, row * columns + column, first)
            store_lanes(out, (row + 1) * columns + column, second)
            store_lanes(out, (row + 2) * columns + column, third)
            store_lanes(out, (row + 3) * columns + column, fourth)


def product(left: NDArray[Any], right: NDArray[Any]) -> Floats:
    tall, wide = _padded(left, _TILE, 1), _padded(right, 1, LANES)
    out = np.empty((len(tall), wide.shape[1]), np.float32)
    _multiply(tall.ravel(), wide.ravel(), out.ravel(), *wide.shape)
    return out[: len(left), : right.shape[1]]


def blocks(rows: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, rows, _BLOCK)]


def gram(pool: ThreadPool, block: Block, rows: int) -> Doubles:
    """A tall matrix's transpose times itself."""

    def own(part: slice) -> Doubles:
        values = block(part)
        return product(values.T, values).astype(np.float64)

    parts = pool.map(own, blocks(rows), 2 * pool.size)
    return sum(parts, start=next(parts))


def transform(pool: ThreadPool, block: Block, matrix: NDArray[Any], out: Floats) -> Floats:
    """A tall matrix times a small one. `out` may be the tall one itself."""
    small = matrix.astype(np.float32)

    def own(part: slice) -> None:
        out[part] = product(block(part), small)

    list(pool.map(own, blocks(len(out)), 2 * pool.size))
    return out


@Kernel
def _sweep(rows: Floats, width: int, first: int, last: int, least: float) -> int:
    """Rotate each of these rows with every later one, to a right angle. Returns how many moved."""
    moved = 0
    for one in range(first * width, last * width, width):
        for other in range(one + width, len(rows), width):
            own = others = shared = all_lanes(0)
            for at in range(0, width, LANES):
                a, b = load_lanes(rows, one + at), load_lanes(rows, other + at)
                own, others, shared = fma(a, a, own), fma(b, b, others), fma(a, b, shared)
            aa, bb, ab = total(own), total(others), double(total(shared))
            if min(aa, bb) > least and abs(ab) > _ORTHOGONAL * root(aa * bb):
                ratio = (bb - aa) / (2 * ab)
                tangent = (1 if ratio >= 0 else -1) / (abs(ratio) + root(1 + ratio * ratio))
                cosine = 1 / root(1 + tangent * tangent)
                sine, moved = cosine * tangent, moved + 1
                for at in range(0, width, LANES):
                    a, b = load_lanes(rows, one + at), load_lanes(rows, other + at)
                    store_lanes(rows, one + at, fma(-sine, b, cosine * a))
                    store_lanes(rows, other + at, fma(sine, a, cosine * b))
    return moved


def eigenvectors(symmetric: Doubles) -> tuple[Doubles, Doubles]:
    """Of a Gram matrix, by Hestenes's one-sided Jacobi method: the values, and a column for each.

    The largest come first. Those under a `NEGLIGIBLE` share of it are 0, with columns of zeros.
    """
    size, scale = len(symmetric), float(np.abs(symmetric).max()) or 1.0
    rows = _padded(symmetric / scale, 1, LANES)
    for _ in range(_MOST_SWEEPS):
        # In short calls, so that Ctrl-C need not wait.
        parts = itertools.pairwise([*range(0, size, _BLOCK // 4), size])
        if not sum(_sweep(rows.ravel(), rows.shape[1], *own, _ROUNDING**2) for own in parts):
            break
    columns = rows[:, :size].astype(np.float64).T
    values = np.sqrt(np.sum(columns * columns, axis=0))
    values[values <= NEGLIGIBLE * values.max()] = 0
    order = np.argsort(-values, kind="stable")
    return scale * values[order], (columns * inverse(values))[:, order]


def inverse(values: Doubles) -> Doubles:
    """0 stays 0."""
    return np.asarray(1 / np.where(values > 0, values, np.inf))


def power(values: NDArray[Any], exponent: float) -> Doubles:
    """Exact to the last digits for a multiple of 1/8, as square roots round alike everywhere.

    For another exponent it is right to five digits, and no less than 2e-9 of the largest.
    """
    if (eighths := round(8 * exponent)) != 8 * exponent:
        powers = np.float32(exponent) * log(values)
        halvings = round(float(powers.max()) / functions.LN_2)
        powers = _padded((powers - np.float32(halvings * functions.LN_2))[None], 1, LANES).ravel()
        _exp_in_place(powers)
        return np.ldexp(powers[: len(values)].astype(np.float64), halvings) * (values > 0)
    eighth, result = np.sqrt(np.sqrt(np.sqrt(values.astype(np.float64)))), np.ones(values.shape)
    for _ in range(abs(eighths)):
        result *= eighth
    return inverse(result) if eighths < 0 else result


def least_squares(gram: Doubles, inputs: int, ridge: float) -> Floats:
    """The map from a matrix's first columns to its others, given its `gram`."""
    variances, components = eigenvectors(gram[:inputs, :inputs])
    return product(
        product(components * inverse(variances + ridge), components.T), gram[:inputs, inputs:]
    )


@Kernel
def _exp_in_place(values: Floats) -> None:
    for at in range(0, len(values), LANES):
        store_lanes(values, at, functions.exp(load_lanes(values, at)))


@Kernel
def _log_in_place(values: Floats) -> None:
    for at in range(0, len(values), LANES):
        store_lanes(values, at, functions.log(load_lanes(values, at)))


def log(values: NDArray[Any]) -> Floats:
    """Of a flat array. That of 0 is finite."""
    padded = _padded(values[None], 1, LANES).ravel()
    _log_in_place(np.maximum(padded, 1e-30, out=padded))
    return padded[: len(values)]
