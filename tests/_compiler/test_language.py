"""What the compiler accepts gives the answer that the same function gives in plain Python."""

import math
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kernel_source import function_with_body

from firth._compiler.kernel import Fixed, Kernel, inline
from firth._compiler.numbers import unsigned


class Bounds(NamedTuple):
    low: int
    high: int


class SwappedBounds(NamedTuple):
    high: int
    low: int


def loops(numbers, bounds, out):
    found = steps = 0
    for position, number in enumerate(numbers):
        if number == bounds.low:
            continue
        if number > 90 and position:
            break
        while number > 0:
            number //= 3
            steps += 1
            if number % 7 == 5:
                return -position, steps
        for index in range(1, len(out), 2):
            out[index] += position * index
        found += 1
    return found, steps


def conditions(numbers, bounds, out):
    first, second = 0, 1
    for number in numbers[1:]:
        if bounds.low <= number < bounds.high or not number & 3:
            first, second = second, first + (number if number < 0 else -2)
        elif number != 7 and first > second:
            second = min(second, number, abs(number - 5)) ^ 9
        else:
            out[max(number, 0) % len(out)] = number >> 1
    return first, second


def unrolled(numbers, bounds, out):
    sums = tuple([bounds.low * factor for factor in range(3)])
    for number in numbers:
        sums = tuple([total + number * factor for factor, total in enumerate(sums)])
    for index, total in enumerate(sums):
        out[index] = total
    return sums[1] / 7, sums[2] > bounds.high


KERNELS = {function: Kernel(function) for function in (loops, conditions, unrolled)}
SMALL = st.integers(-100, 100)


@pytest.mark.parametrize("function", KERNELS)
@given(st.lists(SMALL, min_size=1), st.builds(Bounds, SMALL, SMALL), st.sampled_from(["i1", "i8"]))
def test_a_kernel_does_what_python_does(function, numbers, bounds, dtype):
    expected_out = [0] * 5
    expected = function(numbers, bounds, expected_out)
    strided_out = np.zeros(10, np.int64)[::2]
    assert KERNELS[function](np.array(numbers, dtype), bounds, strided_out) == expected
    assert strided_out.tolist() == expected_out


DIGITS_OF = "digits = 0\nfor i in {}:\n    digits = 10 * digits + i\nreturn digits"


@pytest.mark.parametrize(
    "body",
    [
        "return 1 if n else 0.5",
        "return True if n else 2",
        "return 0 or 5, n or 5, n and 5, n > 0 and n, n > 0 or n",
        "return n, n + 1, n + 2, a[0]",
        "return (n,)",
        "return n / 3, 16777217 / (n + 8)",
        "return n // 4, n % 4, n // 3, n % 3, n // -3, n % -3",
        "return divmod(-7, n or 1)",
        "return min((n, 2, 1)), max([n, -1])",
        "return int(n / 2), float(n), bool(n), +n",
        DIGITS_OF.format("range(4, 0, -1)"),
        DIGITS_OF.format("range(3, -9, n or 1)"),
        DIGITS_OF.format("range(-9, 3, n or 1)"),
        DIGITS_OF.format("reversed(range(n, 4))"),
        DIGITS_OF.format("reversed(a[1:])"),
        "for i, j in enumerate(range(9, 0, -2), n):\n    a[0] += i * j\nreturn a[0]",
        "for i in (1, 2, 3, 4):\n    if i == n: break\n    if i == 2: continue\n    a[0] += i\n"
        "return a[0], i",
        "pair = [1, 2]\nif n > 0:\n    pair = [n, 3]\nreturn pair[0], pair[1]",
        "if n > 0:\n    unused = a\nelse:\n    unused = 0.5\nreturn n",
    ],
)
def test_a_construct_gives_python_s_answer(body):
    function = function_with_body("n, a", body)
    kernel = Kernel(function)
    for n in (-7, -2, 0, 3):
        assert kernel(n, np.array([5, 6, 7])) == function(n, [5, 6, 7])


def test_results_keep_their_types():
    kernel = Kernel(function_with_body("n", "return n > 0, n, n / 1, unsigned(-n), -(n * 0.0)"))
    assert repr(kernel(1)) == repr((True, 1, 1.0, 2**64 - 1, -0.0))


def test_nan_is_treated_as_python_treats_it():
    function = function_with_body("x", "return x == x, x != x, x < 1, not x, min(1, x), max(1, x)")
    assert Kernel(function)(math.nan) == function(math.nan)


@inline
def next_ticket(counter, step=1):
    counter[0] += step
    return counter[0]


def test_the_middle_of_a_chained_comparison_is_evaluated_once():
    function = function_with_body("a", "return 0 < next_ticket(a) < 2", next_ticket=next_ticket)
    counter = np.zeros(1, np.int64)
    assert Kernel(function)(counter) is True
    assert counter[0] == 1


def test_kernels_and_helpers_take_keywords():
    function = function_with_body("a, n", "return next_ticket(a, step=n)", next_ticket=next_ticket)
    assert Kernel(function)(n=5, a=np.ones(1, np.int64)) == 6


@pytest.mark.parametrize("dtype", "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8".split())
def test_items_of_each_dtype_are_loaded_and_stored_as_numpy_casts_them(dtype):
    source = np.array([0, 2, 256, -1, -(2**40) - 3])
    expected = source.astype(dtype)
    stored = np.zeros(5, dtype)
    body = "for i in range(5):\n    stored[i] = source[i]\nreturn stored[3], stored[4]"
    loaded = Kernel(function_with_body("source, stored", body))(source, stored)
    assert stored.tobytes() == expected.tobytes()
    assert list(loaded) == expected[3:].tolist()


@Kernel
def unsigned_arithmetic(number):
    return number * 3, number >> 63, number > 5, unsigned(number / 2 * 1.5)


def test_unsigned_integers_wrap_round_and_have_no_sign():
    assert unsigned_arithmetic(np.uint64(2**63)) == (2**63, 1, True, 3 * 2**61)


@Kernel
def sum_of_corner(matrix, size, is_doubled):
    total = sum([matrix[row][column] for row in range(size) for column in range(size)])
    return 2 * total if is_doubled else total


def test_fixed_arguments_and_layouts_each_get_their_own_code():
    floats = np.arange(12, dtype=np.float32).reshape(3, 4)
    for matrix in (floats, floats.T, floats[::-1], floats.astype(np.uint8) + 240):
        assert sum_of_corner(matrix, Fixed(2), False) == matrix[:2, :2].sum()
        assert sum_of_corner(matrix, Fixed(3), True) == 2 * matrix[:3, :3].sum()


def test_named_tuples_with_the_same_types_each_get_their_own_code():
    kernel = Kernel(function_with_body("bounds", "return bounds.low"))
    assert (kernel(Bounds(1, 2)), kernel(SwappedBounds(1, 2))) == (1, 2)


def test_true_and_a_fixed_1_each_get_their_own_code():
    kernel = Kernel(function_with_body("flag", "return flag"))
    assert repr((kernel(True), kernel(Fixed(1)))) == "(True, 1)"
