"""In checked mode a kernel stops at a bad index, divisor or shift, and Python raises an error."""

import numpy as np
import pytest
from kernel_source import function_with_body

from firth._compiler.errors import CheckError
from firth._compiler.kernel import Kernel
from firth._kernels.rows import Table
from firth._runtime.threads import ThreadPool, claim, finish_and_claim

pytestmark = pytest.mark.usefixtures("checked_mode")


@pytest.mark.parametrize(
    ("statement", "good", "bad", "message"),
    [
        ("return floats[n]", 19, 20, "index 20 is outside an axis of length 20"),
        ("floats[n] = 1", 0, -1, "index -1 is outside an axis of length 20"),
        ("return floats[5:8][n]", 2, 3, "index 3 is outside an axis of length 3"),
        ("return counters[n, 0]", 1, 2, "index 2 is outside an axis of length 2"),
        ("return counters[0][n]", 2, 3, "index 3 is outside an axis of length 3"),
        ("return len(floats[n:])", 20, 21, "a slice starts at 21 and stops at 20"),
        ("return len(floats[n:])", 0, -1, "a slice starts at -1"),
        ("return len(floats[:n])", 20, 21, "a slice stops at 21 in an axis of length 20"),
        ("load_lanes(floats, n)", 4, 5, "16 items from index 5 do not lie in .* length 20"),
        ("load_lanes(floats[3:][1:], n)", -4, -5, "16 items from index -5"),
        ("store_lanes(floats, n, all_lanes(1))", 0, -1, "16 items from index -1"),
        ("load(rows, n)", 2, 3, "index 3 is outside an axis of length 3"),
        ("store(rows[1:], n, zero_row(rows))", 1, 2, "index 2 is outside an axis of length 2"),
        ("store_accumulator(rows, n, 1)", 0, -1, "index -1 is outside"),
        ("add_multiple(zero_row(rows), 2, rows, n, all_columns(rows))", 2, 3, "index 3 is outside"),
        ("eight_bytes(octets, n)", 2, 3, "8 items from index 3"),
        ("atomic_add(counters[0], n, 1)", 2, 3, "from index 3"),
        ("atomic_read(counters[0], n)", 2, 3, "from index 3"),
        ("array_at(address, np.uint8, 10)[n]", 9, 10, "index 10 is outside"),
        ("return 7 // n", 1, 0, "division by zero"),
        ("return 1 << n", 63, 64, "0 to 63 bits, not 64"),
        ("lowest_bit(n)", 1, 0, "0 has no lowest bit"),
        ("for i in range(0, 5, n): pass", 1, 0, "step cannot be 0"),
    ],
)
def test_the_last_good_number_passes_and_the_first_bad_one_fails(statement, good, bad, message):
    kernel = Kernel(function_with_body("n, floats, counters, octets, address, rows", statement))
    octets = np.zeros(10, np.uint8)
    floats, counters = np.zeros(20, np.float32), np.zeros((2, 3), np.int64)
    others = floats, counters, octets, octets.ctypes.data, Table(3, 8).rows
    kernel(good, *others)
    with pytest.raises(CheckError, match=rf"kernel_\d+\.py, line 2: .*{message}"):
        kernel(bad, *others)


def test_only_checked_mode_stops_a_store_past_the_end(monkeypatch):
    kernel = Kernel(function_with_body("array", "array[2] = 7"))
    memory = np.zeros(3, np.int64)
    with pytest.raises(CheckError):
        kernel(memory[:2])
    assert memory.tolist() == [0, 0, 0]
    monkeypatch.delenv("FIRTH_CHECK_KERNELS")
    kernel(memory[:2])
    assert memory.tolist() == [0, 0, 7]


def test_a_prefetch_may_lie_outside():
    body = "prefetch(floats, n)\nprefetch_row(rows, n)\nreturn n"
    kernel = Kernel(function_with_body("n, floats, rows", body))
    assert kernel(1000, np.zeros(2, np.float32), Table(2, 8).rows) == 1000


def test_rows_with_another_stride_are_caught():
    with pytest.raises(CheckError, match="rows lie 128 bytes apart, not 64"):
        Kernel(function_with_body("rows", "load(rows, 1)"))(Table(4, 8).rows[::2])


@Kernel
def mark_tasks(queue, marks):
    phase, task = claim(queue, 0)
    while phase < queue.phases:
        marks[task] = 1
        phase, task = finish_and_claim(queue, phase)


def test_threads_do_not_wait_for_one_that_failed():
    tasks = 8
    with ThreadPool(3) as pool, pytest.raises(CheckError, match="index 7 is outside"):
        pool.run(mark_tasks, 2, tasks, np.zeros(tasks - 1, np.int64))
