"""Products in tiles, against NumPy."""

import numpy as np
import pytest

from firth._compiler.kernel import Kernel
from firth._kernels.columns import load_columns
from firth._kernels.products import multiply
from firth._kernels.rows import Table


@Kernel
def add_product(out, factors, rows):
    multiply(
        out=out,
        count=len(out),
        start=lambda row, columns: load_columns(out, row, columns),
        factor=lambda row, term: factors[row, term],
        rows=rows,
        terms=len(rows),
    )


@pytest.mark.parametrize("dim", [5, 100, 192], ids=["part of a tile", "both", "whole tiles"])
def test_a_product_is_added_to_every_column_and_to_no_accumulator(dim):
    random = np.random.RandomState(0)
    out, rows = Table(8, dim), Table(12, dim)
    # Small whole numbers have exact sums and products.
    out.values[:], rows.values[:] = (
        random.randint(-9, 9, (8, dim)),
        random.randint(-9, 9, (12, dim)),
    )
    rows.accumulators[:] = 1
    factors = random.randint(-9, 9, (8, 12)).astype(np.float32)
    expected = out.values + factors @ rows.values
    add_product(out.rows, factors, rows.rows)
    assert out.values.tolist() == expected.tolist()
    assert not out.accumulators.any()
