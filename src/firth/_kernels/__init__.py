"""The building blocks of kernels: SIMD vectors, tables of rows, exp and log, and random numbers.

Each gives the same bytes on every CPU and with any number of threads. `docs/compiler.md` says how
to write a kernel with them.
"""
