"""Count how often the training kernels' innermost vector loops spill registers to the stack.

It compiles each kernel for four kinds of CPU and reads the assembly. It runs none of that, so it
works for ARM on any machine.
"""

import re
from contextlib import ExitStack
from unittest import mock

import llvmlite.binding as llvm

import firth
from benchmarks.common.measure import print_heading, print_row
from benchmarks.common.setups import SETTINGS, TRIALS
from firth._compiler import instructions, machine_code
from firth._compiler.kernel import Kernel
from firth._compiler.target import Target
from firth._kernels import columns, products
from firth.methods.word2vec import strips

TARGETS = [
    Target("aarch64-unknown-linux-gnu", "neoverse-n1", "", "neon"),
    Target("arm64-apple-darwin", "apple-m1", "", "neon"),
    Target("x86_64-unknown-linux-gnu", "haswell", "", "avx2"),
    Target("x86_64-unknown-linux-gnu", "skylake-avx512", "", "avx512"),
]
ARITHMETIC = re.compile(r"\b(fml[as]|v?fmul|v?fadd|v?fsub|vfn?m(add|sub)\d+ps|v(mul|add|sub)ps)\b")
# These two rely on the comments and labels that LLVM writes in its assembly.
SPILL_OR_RELOAD = re.compile(r"(16|32|64)-byte (Folded )?(Spill|Reload)")
START_OF_BLOCK = re.compile(r"^(?=\.?LBB|\S+ %bb)", re.MULTILINE)


def training_call(method, dim):
    """Train a tiny model. Return the kernel that trained it, and that kernel's arguments."""
    calls = []
    plain_bound = Kernel.bound

    def recording_bound(kernel, *arguments):
        if kernel._function.__name__.startswith("train"):
            calls.append((kernel, arguments))
        return plain_bound(kernel, *arguments)

    options = SETTINGS[method] | {"method": method, "dim": dim, "epochs": 1, "quiet": True}
    with mock.patch.object(Kernel, "bound", recording_bound):
        firth.train(["a b c d e f g"] * 20, **options)
    return calls[0]


def assembly_for(target, kernel, arguments):
    backend = llvm.Target.from_triple(target.triple)
    with ExitStack() as patches:
        for module in (columns, products, strips, instructions, machine_code):
            patches.enter_context(mock.patch.object(module, "target", return_value=target))
        patches.enter_context(mock.patch.object(machine_code, "_backend", return_value=backend))
        module, machine = machine_code.optimised(kernel.source(*arguments)[0])
    machine.set_asm_verbosity(True)
    return machine.emit_assembly(module)


def innermost_loops(assembly):
    """Yield the text of each loop that holds no other: its header, and the blocks that name it."""
    blocks = START_OF_BLOCK.split(assembly)
    for header in blocks:
        if "This Inner Loop Header" in header:
            label = re.match(r"\.?L(BB\w+)", header)[1]
            in_this_loop = re.compile(rf"^\.?L{label}:|in Loop: Header={label}\b")
            yield "".join(block for block in blocks if in_this_loop.search(block))


def main():
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    print_heading(
        "Kernel", "CPU", "Vector loops", "With spills", "Arithmetic", "Spills and reloads"
    )
    for method, dim in TRIALS:
        kernel, arguments = training_call(method, dim)
        for target in TARGETS:
            assembly = assembly_for(target, kernel, arguments)
            loops = [loop for loop in innermost_loops(assembly) if ARITHMETIC.search(loop)]
            arithmetic = sum(len(ARITHMETIC.findall(loop)) for loop in loops)
            spills = [len(SPILL_OR_RELOAD.findall(loop)) for loop in loops]
            loops_with_spills = sum(count > 0 for count in spills)
            print_row(
                f"{method}, d {dim}",
                target.cpu,
                len(loops),
                loops_with_spills,
                arithmetic,
                sum(spills),
            )


if __name__ == "__main__":
    main()
