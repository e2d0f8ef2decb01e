"""How often the kernels' innermost vector loops spill registers, for each kind of CPU.

It reads the assembly, and runs nothing of it, so it works for ARM on any machine.
"""

import re
from unittest import mock

import llvmlite.binding as llvm
from kernels import SETTINGS
from measure import print_heading, print_row

import firth
from firth._compiler import instructions, machine_code
from firth._compiler.kernel import Kernel
from firth._compiler.target import Target
from firth.methods.word2vec import strips

TARGETS = [
    Target("aarch64-unknown-linux-gnu", "neoverse-n1", "", "neon"),
    Target("arm64-apple-darwin", "apple-m1", "", "neon"),
    Target("x86_64-unknown-linux-gnu", "haswell", "", "avx2"),
    Target("x86_64-unknown-linux-gnu", "skylake-avx512", "", "avx512"),
]
ARITHMETIC = re.compile(r"\b(fml[as]|v?fmul|v?fadd|v?fsub|vfn?m(add|sub)\d+ps|v(mul|add|sub)ps)\b")
VECTOR_ON_STACK = re.compile(r"(16|32|64)-byte (Folded )?(Spill|Reload)")


def arguments_of(method):
    """The kernel that trains, and what it is called with."""
    calls, bound = [], Kernel.bound
    with mock.patch.object(Kernel, "bound", lambda *own: calls.append(own) or bound(*own)):
        options = SETTINGS[method] | {"epochs": 1}
        firth.train(["a b c d e f g"] * 20, method=method, quiet=True, **options)
    return next(own for own in calls if own[0]._function.__name__.startswith("train"))


def innermost_loops(kernel, arguments, target):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    backend = llvm.Target.from_triple(target.triple)
    with (
        mock.patch.object(strips, "target", return_value=target),
        mock.patch.object(instructions, "target", return_value=target),
        mock.patch.object(machine_code, "target", return_value=target),
        mock.patch.object(machine_code, "_backend", return_value=backend),
    ):
        module, machine = machine_code.optimised(kernel.source(*arguments)[0])
    machine.set_asm_verbosity(True)
    blocks = re.split(r"(?m)^(?=\.?LBB|\S+ %bb)", machine.emit_assembly(module))
    labels = (re.match(r"\.?L(BB\w+)", own) for own in blocks if "This Inner Loop Header" in own)
    for name in (own[1] for own in labels):
        yield "".join(
            own for own in blocks if re.search(rf"^\.?L{name}:|in Loop: Header={name}\b", own)
        )


if __name__ == "__main__":
    print_heading(
        "Kernel", "CPU", "Vector loops", "With spills", "Arithmetic", "Spills and reloads"
    )
    for method in SETTINGS:
        kernel, *arguments = arguments_of(method)
        for target in TARGETS:
            loops = list(filter(ARITHMETIC.search, innermost_loops(kernel, arguments, target)))
            work, spills = (
                [len(kind.findall(own)) for own in loops] for kind in (ARITHMETIC, VECTOR_ON_STACK)
            )
            print_row(
                method, target.cpu, len(loops), sum(map(bool, spills)), sum(work), sum(spills)
            )
