"""Compile every kernel that the trainers launch, with no GPU: compile_gpu.py CAPABILITY [DIM]."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import torch
import triton
from corpora import topic_lines
from triton.backends.compiler import GPUTarget

import firth
from firth.methods import gpu

SHARED_MEMORY = 99 * 1024  # The least that a card of capability 8.0 or more has for a program.
compiled = {}


def resources_of(cubin):
    """Return NVIDIA's line on a kernel's registers, and on the stack to which it spills them."""
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(cubin)
        command = [triton.knobs.nvidia.cuobjdump.path, "--dump-resource-usage", file.name]
        return re.search("REG:.*", subprocess.check_output(command, text=True))[0]


def compile_only(kernel, *args, launch=triton.JITFunction.run, **options):
    """Stand in for a kernel's launch: compile it, and check that it would fit, with no spills."""
    result = launch(kernel, *args, **options | {"warmup": True})
    assert result.asm["cubin"]
    assert result.metadata.shared <= SHARED_MEMORY, result.metadata.shared
    if result.hash not in compiled:
        usage = resources_of(result.asm["cubin"])
        assert "STACK:0 " in usage, f"{kernel.__name__} spills registers: {usage}"
    compiled[result.hash] = kernel.__name__


if __name__ == "__main__":
    driver = mock.Mock()
    driver.get_current_target.return_value = GPUTarget("cuda", int(sys.argv[1]), 32)
    triton.runtime.driver.set_active(driver)
    triton.JITFunction.run = compile_only
    gpu.find_gpu = lambda **_: torch.device("cpu")
    from trainers import trainer_for  # Only now, so that the trainers get that stand-in.

    corpus = firth.encode(topic_lines())
    dim = int(sys.argv[2]) if sys.argv[2:] else 300
    for options in (
        {"method": "skipgram"},
        {"method": "cbow", "subwords": True},
        {"method": "glove"},
    ):
        trainer_for(corpus, device="cuda", dim=dim, **options).step(0, 0)
    print(*sorted(set(compiled.values())))
