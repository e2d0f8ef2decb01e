"""Compiled kernels against the same functions in plain Python, and their cache."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth._compiler.kernel import Fixed, Kernel
from firth._compiler.numbers import single


class Pair(NamedTuple):
    low: int
    high: int


def loops(items, pair, out):
    found = steps = 0
    for at, item in enumerate(items):
        if item == pair.low:
            continue
        if item > 90 and at:
            break
        while item > 0:
            item, steps = item // 3, steps + 1
            if item % 7 == 5:
                return -at, steps
        for place in range(1, len(out), 2):
            out[place] += at * place
        found += 1
    return found, steps


def conditions(items, pair, out):
    first, second = 0, 1
    for item in items[1:]:
        if pair.low <= item < pair.high or not item & 3:
            first, second = second, first + (item if item < 0 else -2)
        elif item != 7 and first > second:
            second = min(second, item, abs(item - 5)) ^ 9
        else:
            out[max(item, 0) % len(out)] = item >> 1
    return first, second


def unrolled(items, pair, out):
    sums = tuple([pair.low * own for own in range(3)])
    for item in items:
        sums = tuple([own + item * at for at, own in enumerate(sums)])
    for at, own in enumerate(sums):
        out[at] = own
    return sums[1] / 4, sums[2] > pair.high


KERNELS = {own: Kernel(own) for own in (loops, conditions, unrolled)}
SMALL = st.integers(-100, 100)


@pytest.mark.parametrize("function", KERNELS)
@given(st.lists(SMALL, min_size=1), st.builds(Pair, SMALL, SMALL), st.sampled_from(["i1", "i8"]))
def test_a_kernel_does_what_python_does(function, items, pair, dtype):
    expected, out = [0] * 5, np.zeros(10, np.int64)[::2]
    assert KERNELS[function](np.array(items, dtype), pair, out) == function(items, pair, expected)
    assert out.tolist() == expected


@Kernel
def _sum_of_corner(matrix, size, is_doubled):
    total = sum([matrix[row][column] for row in range(size) for column in range(size)])
    return 2 * total if is_doubled else total


def test_fixed_arguments_and_layouts_each_get_their_own_code():
    matrix = np.arange(12, dtype=np.float32).reshape(3, 4)
    for own in (matrix, matrix.T, matrix[::-1], matrix.astype(np.uint8) + 240):
        assert _sum_of_corner(own, Fixed(2), False) == own[:2, :2].sum()
        assert _sum_of_corner(own, Fixed(3), True) == 2 * own[:3, :3].sum()


@Kernel
def _changes_its_kind(items):
    total = 0
    for item in items:
        total += single(item)
    return total


def test_a_name_with_two_kinds_is_refused():
    with pytest.raises(TypeError, match="total is i64"):
        _changes_its_kind(np.ones(2))


PROGRAM = """
from firth._compiler import kernel, machine_code
from other import STEP, twice
optimised = machine_code.optimised
machine_code.optimised = lambda source: print("compiled") or optimised(source)
@kernel.Kernel
def answer(x): return twice(x) + STEP
print(answer(10))
"""


def run(step=1, factor=2, preamble="", **variables):
    Path("main.py").write_text(preamble + PROGRAM)
    Path("other.py").write_text(f"STEP = {step}\ndef twice(x): return {factor} * x")
    environment = os.environ | {"FIRTH_CACHE": "cache"} | variables
    command = [sys.executable, "main.py"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return done.stdout.split() or done.stderr


def test_a_kernel_is_compiled_anew_only_when_it_changes_or_is_damaged():
    assert [run(), run()] == [["compiled", "21"], ["21"]]
    (path,) = Path("cache/kernels").iterdir()
    path.write_bytes(path.read_bytes()[:-40] + bytes(40))
    assert [run(), run()] == [["compiled", "21"], ["21"]]
    assert [run(step=22), run(factor=300)] == [["compiled", "42"], ["compiled", "3001"]]


def test_kernels_run_though_their_cache_cannot_be_written():
    Path("cache").touch()
    assert [run(), run()] == [["compiled", "21"]] * 2


def test_an_unknown_cpu_is_named():
    assert "FIRTH_CPU must be one of" in run(FIRTH_CPU="z80")
