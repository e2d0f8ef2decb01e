"""The CPU to compile for. It changes the speed, and never a result."""

import functools
import os
from typing import NamedTuple

import llvmlite.binding as llvm

from firth.errors import SettingsError

# What FIRTH_CPU may name, the widest first: LLVM's CPU, and the feature that tells it.
_X86_LEVELS = {
    "avx512": ("skylake-avx512", "avx512bw"),
    "avx2": ("haswell", "avx2"),
    "sse2": ("x86-64", "sse2"),
}
_LANES = {"avx512": 16, "avx2": 8, "sse2": 4, "neon": 4}  # Floats in a register.


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    instructions: str

    @property
    def is_x86(self) -> bool:
        return self.instructions in _X86_LEVELS

    @property
    def lanes(self) -> int:
        return _LANES[self.instructions]


@functools.cache
def target() -> Target:
    triple = llvm.get_process_triple()
    # LLVM cannot list the features of every ARM system, but the CPU's name implies them.
    features = llvm.get_host_cpu_features() if triple.startswith("x86") else llvm.FeatureMap()
    levels = [name for name, (_, flag) in _X86_LEVELS.items() if features.get(flag)] or ["neon"]
    asked = os.environ.get("FIRTH_CPU", "").lower() or levels[0]
    if asked not in levels:
        raise SettingsError(f"FIRTH_CPU must be one of {', '.join(levels)} on this CPU.")
    if asked == levels[0]:
        return Target(triple, llvm.get_host_cpu_name(), features.flatten(), asked)
    return Target(triple, _X86_LEVELS[asked][0], "+prfchw" if features.get("prfchw") else "", asked)
