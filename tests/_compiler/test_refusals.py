"""What the compiler cannot compile to Python's meaning is refused, with the file and the line."""

import numpy as np
import pytest
from kernel_source import function_from, function_with_body

from firth._compiler.errors import CompileError
from firth._compiler.kernel import Kernel, inline
from firth._kernels.rows import Table


def refusal(function, *arguments):
    """Return the line that the refusal names, and its message."""
    with pytest.raises(CompileError) as caught:
        Kernel(function)(*arguments)
    file, _, rest = str(caught.value).partition(", line ")
    assert file == function.__code__.co_filename
    line, _, message = rest.partition(": ")
    return int(line), message


@pytest.mark.parametrize(
    ("body", "line", "reason"),
    [
        # Syntax.
        ("for i in a:\n    pass\nelse:\n    n = 1", 2, "`else`"),
        ("while n:\n    n -= 1\nelse:\n    n = 1", 2, "`else`"),
        ("n += 1\nassert n", 3, "Assert"),
        ("if n:\n    raise ValueError", 3, "Raise"),
        ("try:\n    n = 1\nfinally:\n    n = 2", 2, "Try"),
        ("return n and (m := 2)", 2, "NamedExpr"),
        ("return {1: n}[1]", 2, "Dict"),
        ("def inner(): pass", 2, "FunctionDef"),
        ("later = lambda: n", 2, "lambda"),
        ("later = (n for _ in (1, 2))", 2, "generator"),
        ("return n is n", 2, "only test for None"),
        ("print(n)", 2, "print is neither defined nor"),
        # Changes in place, which a trace would make whether or not their branch is taken.
        ("items = [1]\nif n:\n    items[0] = 2", 4, "not to those of a list"),
        ("items = [1]\nif n:\n    items.append(2)", 4, "list.append"),
        ("items = [1]\nif n:\n    items += [2]", 4, "list in place"),
        ("if n:\n    TABLE[0] = 2", 3, "only to items of the arrays that it is given"),
        ("a.shape = 1", 2, "attribute"),
        ("pairs = zip((1,), (2,))\nfor i in a:\n    for j, k in pairs: pass", 4, "only once"),
        ("pairs = enumerate(a)\nfor i in pairs: pass\nfor i in pairs: pass", 4, "only once"),
        # Arrays.
        ("return a[::2][1]", 2, "step"),
        ("return a[-1]", 2, "len(array) - 1"),
        ("return len(a[:-1])", 2, "negative"),
        ("return a[0, 1]", 2, "too many"),
        ("return a[n / 2]", 2, "must be an integer"),
        ("return a[n > 0]", 2, "must be an integer"),
        ("a[1:] = 0", 2, "only read a slice"),
        ("matrix[0] = 1", 2, "an index for each axis"),
        ("return matrix[0, 1:][0]", 2, "first axis"),
        ("return 1 if a else 0", 2, "cannot be a condition"),
        ("return a == a", 2, "cannot be compared"),
        ("return a.strides[0]", 2, ".strides"),
        ("return len(array_at(n, np.int64))", 2, "length is unknown"),
        ("return array_at(n, np.float16)[0]", 2, "float16"),
        ("return eight_bytes(a, 0)", 2, "contiguous uint8"),
        # Numbers.
        ("return n ** 2", 2, "**"),
        ("return n / 2 // 1", 2, "only integers"),
        ("return n % 0", 2, "division by zero"),
        ("return n << 64", 2, "0 to 63 bits"),
        ("return n < 2**63", 2, "outside the range"),
        ("return unsigned(n) > -1", 2, "outside the range"),
        ("for i in range(0.5): pass", 2, "only integers"),
        ("for i in range(0, 4, 0): pass", 2, "step cannot be 0"),
        ("return sum([i for i in range(n)])", 2, "not constant"),
        ("return (1, 2)[n]", 2, "indices"),
        # Paths that disagree.
        ("return n if n else 0.5", 2, "int on one path and 0.5 on another"),
        ("return single(n) if n else 0.1", 2, "single on one path and 0.1 on another"),
        ("x = 0\nfor i in a:\n    x += single(i)", 3, "x is int on one path and single"),
        ("x = 0\nfor i in a:\n    x = 0.5", 3, "x is int on one path and 0.5"),
        ("x = False\nfor i in a:\n    x = 2", 3, "x is bool on one path and 2"),
        ("x = 1, 2\nfor i in a:\n    x = 1, 2, 3", 3, "lengths"),
        ("if n:\n    a = a[1:]\nreturn a[0]", 4, "a is Array on one path"),
        ("while n:\n    a = a[1:]", 3, "a is assigned in a loop"),
        ("if n:\n    x = 1\nreturn x", 4, "x is not assigned on every path"),
        ("if n:\n    LIMIT = 1\nreturn LIMIT", 4, "LIMIT is not assigned on every path"),
        # Results.
        ("if n:\n    return 1", 1, "the result is None on one path"),
        ("return a", 1, "returns only"),
        ("return n, (n, n)", 1, "returns only"),
        ("return 2**63", 1, "outside the range"),
    ],
)
def test_a_construct_is_refused(body, line, reason):
    function = function_with_body("n, a, matrix", body, LIMIT=9, TABLE=np.zeros(1))
    found_line, message = refusal(function, 0, np.arange(4), np.zeros((2, 2)))
    assert found_line == line
    assert reason in message


@pytest.mark.parametrize(
    ("argument", "reason"),
    [
        (np.zeros(2, np.float16), "dtype float16"),
        (np.zeros(2, np.complex64), "dtype complex64"),
        (np.zeros(2, np.dtype(np.int32).newbyteorder()), "i4, which a kernel cannot take"),
        (np.zeros(2, object), "dtype object"),
        (np.array(1), "no axes"),
        (np.float16(1), "x is a float16"),
        ([1, 2], "x is a list"),
        ((1, "text"), "x.1 is a str"),
        (2**63, "outside the range"),
    ],
    ids=repr,
)
def test_an_argument_is_refused(argument, reason):
    _, message = refusal(function_with_body("x", "pass"), argument)
    assert reason in message


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("arrays[0][1:][0] = 1", "arrays.0"),
        ("atomic_add(arrays[0], 0, 1)", "arrays.0"),
        ("store_lanes(arrays[1][0], 0, all_lanes(1))", "arrays.1"),
        ("store(arrays[2], 0, zero_row(arrays[2]) + 1)", "arrays.2"),
        ("store_accumulator(arrays[2], 0, 1)", "arrays.2"),
    ],
)
def test_a_read_only_array_can_be_read_but_not_written(statement, name):
    arrays = np.zeros(2, np.int64), np.zeros((1, 16), np.float32), Table(1, 8).rows
    kernel = Kernel(function_with_body("source, arrays", f"first = source[0]\n{statement}"))
    read_only_source = np.frombuffer(bytes(8), np.int64)
    kernel(read_only_source, arrays)  # The machine code from this call must not let the next pass.
    for array in arrays:
        array.flags.writeable = False
    with pytest.raises(CompileError, match=f"line 3: this writes to {name}, which is read-only"):
        kernel(read_only_source, arrays)


def test_a_refusal_names_the_line_in_the_helper():
    source = "def kernel(a):\n    return last(a)\n@inline\ndef last(a):\n    return a[-1]"
    line, _ = refusal(function_from(source, inline=inline), np.zeros(2))
    assert line == 5


def test_a_helper_that_branches_must_be_marked():
    source = "def kernel(n):\n    return sign(n)\ndef sign(n):\n    return 1 if n > 0 else -1"
    line, message = refusal(function_from(source), 3)
    assert line == 2
    assert "mark it @inline" in message


def test_a_kernel_must_be_at_the_top_level_of_its_file():
    def nested(n):
        return n

    _, message = refusal(nested, 1)
    assert "top level" in message


def test_a_kernel_cannot_call_another():
    other = Kernel(function_with_body("", "return 1"))
    _, message = refusal(function_with_body("", "return other()", other=other))
    assert "cannot call another" in message
