"""Random small kernels give plain Python's answer, or are refused.

The generator stays clear of the departures that `docs/compiler.md` lists and that no check can
catch: its integers are small, and its floats are doubles. FIRTH_FUZZ sets the number of kernels.
"""

import os
import random
import re
import textwrap
from collections import Counter

import numpy as np
from kernel_source import function_from

from firth._compiler.errors import CheckError, CompileError
from firth._compiler.kernel import Kernel, inline

KERNELS = int(os.environ.get("FIRTH_FUZZ", 200))
CALLS_PER_KERNEL = 6

# The grammar. Each {name} is replaced by one of that name's forms, chosen at random.
LEAVES = {
    "int": ["i", "j", "n", "0", "1", "2", "3", "-2", "len(a)", "a[1]", "pair[0]"],
    "float": ["x", "y", "0.5", "-1.25", "0.1"],
    "bool": ["flag", "(i < j)", "(n > 0)", "True", "False"],
}
FORMS = {
    "int": [
        *(f"({{int}} {operator} {{int}})" for operator in "+ - * & | ^ // % and or".split()),
        *("({int} << ({int} & 3))", "({int} >> ({int} & 3))", "({int} + {bool})"),
        *("({int} // 4)", "({int} % 4)", "({int} // -3)", "divmod({int}, 3)[1]"),
        *("(-{int})", "(~{int})", "abs({int})", "int({float})", "({int} if {any} else {int})"),
        *("min({int}, {int})", "max(({int}, {int}, {bool}))", "a[{int} % len(a)]"),
        *("sum([k * {int} for k in range(3)])", "helper(out, {int})", "len(a[1:])"),
    ],
    "float": [
        *(f"({{float}} {operator} {{any}})" for operator in "+ - * /".split()),
        *("({int} / {int})", "(-{float})", "abs({float})", "float({int})", "max({float}, {int})"),
        *("({float} if {any} else {float})", "({float} or {float})", "(1 if {bool} else 0.5)"),
    ],
    "bool": [
        *(f"({{any}} {operator} {{any}})" for operator in "< <= == != > >=".split()),
        *("({any} < {any} <= {any})", "(not {any})", "bool({any})"),
        *("({bool} and {bool})", "({bool} or {bool})"),
    ],
    "any": ["{int}", "{int}", "{float}", "{bool}"],
    "items": [
        *("range({int} % 5)", "range(n, 3)", "range(4, 0, -1)", "range(5, n, -2)"),
        *("range(j % 4, n, i or 1)", "reversed(range(n))", "a", "a[1:]", "a[: {int} % 3]"),
        *("({int} % 9, 2, n)", "[k + n for k in range(2)]"),
    ],
    # What is assigned is kept small, so that no loop can make it overflow.
    "statement": [
        *("i = {int} % 19 - 9", "j = {int} % 7", "i, j = j, i", "j += {bool}", "i = 3"),
        *("x = min(max({float}, -9.0), 9.0)", "y += x", "y = 2", "flag = {bool}"),
        *("out[{int} % 3] = {int} % 99", "out[0] += {int} % 9", "pair = [j, {int} % 5]"),
        *("if {any}:\n{block}", "if {any} or {any}:\n{block}\nelse:\n{block}"),
        *(
            "if {any}:\n{block}\nelif {any} and {any}:\n{block}",
            "if {bool}: return i, 0, x, 1, True, 2, 3",
        ),
        *("for i in {items}:\n{loop}", "for i, j in enumerate({items}):\n{loop}"),
        "while fuel > 0 and {any}:\n    fuel -= 1\n{loop}",
    ],
}
JUMPS = ["if {bool}: break", "if {bool}: continue"]
# Forms on which a compiler could easily differ from Python. Many of them have to be refused.
RISKY_FORMS = {
    "int": [
        *("a[{int}]", "a[-1]", "a[::2][1]", "len(a[{int}:])", "len(a[:{int}])", "late"),
        *("({any} if {bool} else {any})", "({any} or {any})", "({any} and {any})"),
        *("({float} // 2)", "({int} ** 2)", "({int} >> {int})", "({int} in (1, 2))"),
    ],
    "statement": [
        *(
            "if {bool}: pair[0] = 7",
            "if {bool}: pair += [1]",
            "pair = (1, 2)",
            "a = a[1:]",
            "late = {int} % 5",
        ),
        *("i = 0.5", "flag = 2", "x = n", "for i in a:\n{loop}\nelse:\n{block}"),
    ],
}
RISKY_SHARE = 0.04

TEMPLATE = """\
def kernel(n, x, a, out):
    i, j, y, flag, pair, fuel = n, 1, 0.5, n > 1, [n, 2], 5
{body}
    return i, j, x, y, flag, pair[0], len(pair)

@inline
def helper(out, number):
    out[2] = (out[2] + number) % 11
    if number > 2:
        return out[2]
    return -1
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def source(self):
        return TEMPLATE.format(body=self.block(depth=3, statements=4, is_in_loop=False))

    def block(self, depth, statements, is_in_loop):
        lines = [self.expand("statement", depth, is_in_loop) for _ in range(statements)]
        return textwrap.indent("\n".join(lines), "    ")

    def expand(self, name, depth, is_in_loop):
        """Return a random piece of source for a name of the grammar."""
        if name in ("block", "loop"):
            return self.block(depth, self.random.randint(1, 2), is_in_loop or name == "loop")
        form = self.random.choice(self.forms(name, depth, is_in_loop))
        inner_depth = depth if name == "any" else depth - 1
        return re.sub(r"{(\w+)}", lambda slot: self.expand(slot[1], inner_depth, is_in_loop), form)

    def forms(self, name, depth, is_in_loop):
        if name in LEAVES and (depth <= 0 or self.random.random() < 0.3):
            return LEAVES[name]
        if name == "statement" and depth <= 0:
            return [form for form in FORMS[name] if "\n" not in form]
        if name == "statement" and is_in_loop and self.random.random() < 0.25:
            return JUMPS
        if name in RISKY_FORMS and self.random.random() < RISKY_SHARE:
            return RISKY_FORMS[name]
        return FORMS[name]

    def arguments(self):
        items = [self.random.randint(-9, 9) for _ in range(self.random.randint(2, 5))]
        return self.random.randint(-4, 5), self.random.choice([0.0, 0.3, -2.5]), items


def compare(seed, monkeypatch):
    """Run one random kernel on several arguments, and return what became of each call."""
    generator = Generator(seed)
    source = generator.source()
    plain = function_from(source, inline=lambda function: function)
    kernel = Kernel(function_from(source, inline=inline))

    def run_compiled(n, x, items, is_checked):
        monkeypatch.setenv("FIRTH_CHECK_KERNELS", str(int(is_checked)))
        out = np.zeros(3, np.int64)
        return kernel(n, x, np.array(items, np.int16), out), out.tolist()

    fates = []
    for _ in range(CALLS_PER_KERNEL):
        arguments = generator.arguments()
        out = [0, 0, 0]
        try:
            expected = plain(*arguments, out), out
        except (ArithmeticError, IndexError, NameError, TypeError, ValueError):
            fates.append("no answer in Python")
            continue
        try:
            # Checked mode goes first, as only it is safe with a negative index.
            checked = run_compiled(*arguments, is_checked=True)
        except CompileError as error:
            assert re.search(r"kernel_\d+\.py, line \d+: ", str(error))  # noqa: PT017
            return ["refused"] * CALLS_PER_KERNEL
        except CheckError:
            fates.append("stopped by a check")
            continue
        unchecked = run_compiled(*arguments, is_checked=False)
        assert checked == unchecked == expected, f"seed {seed}, arguments {arguments}\n{source}"
        fates.append("same answer")
    return fates


def test_a_random_kernel_gives_python_s_answer_or_is_refused(monkeypatch):
    fates = Counter()
    for seed in range(KERNELS):
        fates.update(compare(seed, monkeypatch))
    print(fates)
    assert fates["same answer"] > 0.5 * fates.total(), fates
    assert fates["refused"] > 0.05 * fates.total(), fates
