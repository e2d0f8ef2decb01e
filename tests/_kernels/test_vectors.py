"""The operations on vectors, against NumPy."""

import numpy as np
import pytest
from kernel_source import function_with_body

from firth._compiler.errors import CompileError
from firth._compiler.kernel import Fixed, Kernel
from firth._kernels.adagrad import adagrad_step
from firth._kernels.columns import add_multiple, all_columns
from firth._kernels.rows import Table
from firth._kernels.vectors import (
    load,
    load_lanes,
    partial_dot,
    row_totals,
    store,
    store_lanes,
    total,
    transpose_square,
)


def random_table(count, dim):
    table = Table(count, dim)
    table.values[:] = np.random.RandomState(0).randn(count, dim)
    return table


@Kernel
def combine_rows(rows):
    first, second = load(rows, 0), load(rows, 1)
    store(rows, 2, (1 - first) * second / 4)
    store(rows, 3, add_multiple(first, 0.5, rows, 1, all_columns(rows)))
    return total(partial_dot(first, second))


@pytest.mark.parametrize("dim", [3, 16, 40])
def test_arithmetic_on_rows_of_any_width_equals_numpy_s(dim):
    table = random_table(4, dim)
    first, second = table.values[:2]
    assert combine_rows(table.rows) == pytest.approx(first @ second, abs=1e-5)
    assert table.values[2].tolist() == ((1 - first) * second / 4).tolist()
    assert table.values[3].tolist() == (first + second / 2).tolist()
    assert not table.accumulators.any()


@Kernel
def sum_rows_in_two_ways(square, together, one_by_one):
    store_lanes(together, 0, row_totals(square, 0))
    for row in range(16):
        one_by_one[row] = total(load_lanes(square, 16 * row))


def test_sixteen_totals_at_once_round_as_single_ones_do():
    square = random_table(16, 16).values
    together, one_by_one = np.zeros((2, 16), np.float32)
    sum_rows_in_two_ways(square.ravel(), together, one_by_one)
    assert together.tolist() == one_by_one.tolist()
    np.testing.assert_allclose(together, square.sum(axis=1), atol=1e-5)


@Kernel
def transpose(rows, out, size):
    transpose_square(rows, 1, 8, out, size)


@pytest.mark.parametrize("size", [4, 8, 16])
def test_a_square_is_transposed(size):
    table = random_table(17, 24)
    out = np.zeros((16, 16), np.float32)
    transpose(table.rows, out.ravel(), Fixed(size))
    assert out[:size, :size].tolist() == table.values[1 : 1 + size, 8 : 8 + size].T.tolist()


@Kernel
def step_along_row_1(rows, rate, clipping):
    adagrad_step(rows, 0, load(rows, 1), rate, clipping)


@pytest.mark.parametrize(("clipping", "step_size"), [(0, 2 / 10), (16, 2 / 20)])
def test_an_adagrad_step_follows_its_formula(clipping, step_size):
    table = Table(2, 2)
    table.values[1] = 3, 4
    table.accumulators[0] = 75
    step_along_row_1(table.rows, 2.0, np.float32(clipping))
    assert table.accumulators[0] == 100
    np.testing.assert_allclose(table.values[0], step_size * table.values[1])


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("load(rows, 0) + all_lanes(1)", "different widths"),
        ("store(rows, 0, all_lanes(1))", "16 lanes, and a row 24"),
        ("total(load(rows, 0))", "16 lanes, not 24"),
        ("load_lanes(doubles, 0)", "contiguous float32"),
        ("load_lanes(strided, 0)", "contiguous float32"),
        ("load(doubles, 0)", "rows of a Table"),
        ("rows[0]", "cannot load or store"),
        ("1 if all_lanes(0) else 2", "cannot be a condition"),
        ("all_lanes(0) == all_lanes(0)", "cannot be compared"),
        ("doubles[0] = all_lanes(0)", "a number is needed"),
    ],
)
def test_a_misuse_of_vectors_is_refused(statement, reason):
    kernel = Kernel(function_with_body("rows, doubles, strided", statement))
    with pytest.raises(CompileError, match=f"line 2: .*{reason}"):
        kernel(Table(1, 24).rows, np.zeros(16), np.zeros(32, np.float32)[::2])
