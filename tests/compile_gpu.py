"""Compile each Triton kernel for a compute capability, with no GPU: compile_gpu.py 90 [DIM]."""

import sys

import triton
from triton.backends.compiler import GPUTarget

from firth.kernels.gpu import common, glove, word2vec

SHARED_MEMORY = 99 * 1024  # The least that a card of capability 8.0 or more has for a program.
TYPES = {
    "weights": word2vec.Weights("*fp32", "*i64", "*i32", "*i32"),
    "step": word2vec.Step("*i64", "*i64", "*i64", "*fp32", "*i32", "*i32", "*i32", "*fp32"),
    **dict.fromkeys(["ids", "keep_below", "links"], "*i32"),
    **dict.fromkeys(["starts", "ends"], "*i64"),
    **dict.fromkeys(["moving", "still", "logs", "losses", "sources", "targets"], "*fp32"),
    **dict.fromkeys(["negative_weight", "rate", "log_x_max", "alpha"], "fp32"),
    "partners": "*i16",
}


def compile_kernel(kernel, constants, **types):
    constants, types = dict(constants), TYPES | types
    options = {"num_warps": constants.pop("num_warps", 4)}
    signature = {
        name: "constexpr" if name in constants else types.get(name, "i32")
        for name in kernel.arg_names
    }
    source = triton.compiler.ASTSource(kernel, signature, constants)
    compiled = triton.compile(source, GPUTarget("cuda", int(sys.argv[1]), 32), options)
    assert compiled.asm["cubin"]
    assert compiled.metadata.shared <= SHARED_MEMORY, compiled.metadata.shared
    print(kernel.__name__)


if __name__ == "__main__":
    dim = int(sys.argv[2]) if sys.argv[2:] else 100
    shape = common.row_constants(dim)
    compile_kernel(word2vec.subsample, {})
    for cbow in (False, True):
        compile_kernel(word2vec.pull_round, shape | {"cbow": cbow, "shared": 16})
    compile_kernel(word2vec.apply_round, shape | {"shared": 16})
    compile_kernel(glove.sweep, common.row_constants(dim + 2))
    compile_kernel(common.sum_rows, shape | {"add": True}, weights="*fp32")
