"""From kernels in Python to machine code.

A kernel is run once on stand-ins for its arguments, and each operation on them writes a line of
LLVM's IR. Whatever does not depend on them is plain Python, worked out then and there.
`CONTRIBUTING.md` lists what a kernel may use.
"""
