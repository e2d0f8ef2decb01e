"""A small compiler from numeric Python functions, called kernels, to machine code.

It works by tracing. A kernel is run once on *stand-ins* for its arguments, and each operation on a
stand-in writes an instruction of LLVM's intermediate representation (IR). Whatever does not depend
on a stand-in is ordinary Python, worked out during the trace. LLVM turns the IR into machine code.

Start with `kernel.py`. `docs/compiler.md` lists what a kernel may use.
"""
