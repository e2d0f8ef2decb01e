"""The CPU to compile for: this one, or an older kind that FIRTH_CPU names.

The choice changes a kernel's speed, and never its result.
"""

import functools
import os
from typing import NamedTuple

import llvmlite.binding as llvm

from firth.errors import SettingsError

# The instruction sets that FIRTH_CPU may name, the widest first. Each has LLVM's name for a CPU
# that has it, and the feature by which it is detected.
_X86_LEVELS = {
    "avx512": ("skylake-avx512", "avx512bw"),
    "avx2": ("haswell", "avx2"),
    "sse2": ("x86-64", "sse2"),
}
_LANES = {"avx512": 16, "avx2": 8, "sse2": 4, "neon": 4}  # Floats in a register.


class Target(NamedTuple):
    triple: str  # LLVM's name for the architecture and the operating system.
    cpu: str
    features: str
    instructions: str  # The set of vector instructions, such as "avx2".

    @property
    def is_x86(self) -> bool:
        return self.instructions in _X86_LEVELS

    @property
    def lanes(self) -> int:
        """The number of float32s in a vector register."""
        return _LANES[self.instructions]


@functools.cache
def target() -> Target:
    triple = llvm.get_process_triple()
    # LLVM cannot list the features of every ARM system, but the CPU's name implies them.
    features = llvm.get_host_cpu_features() if triple.startswith("x86") else llvm.FeatureMap()
    available = [name for name, (_, feature) in _X86_LEVELS.items() if features.get(feature)]
    if not available:
        available = ["neon"]
    widest = available[0]
    chosen = os.environ.get("FIRTH_CPU", "").lower() or widest
    if chosen not in available:
        raise SettingsError(f"FIRTH_CPU must be one of {', '.join(available)} on this CPU.")
    if chosen == widest:
        return Target(triple, llvm.get_host_cpu_name(), features.flatten(), chosen)
    older_cpu, _ = _X86_LEVELS[chosen]
    prefetch_for_writing = "+prfchw" if features.get("prfchw") else ""
    return Target(triple, older_cpu, prefetch_for_writing, chosen)
