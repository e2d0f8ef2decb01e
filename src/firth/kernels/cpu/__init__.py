"""Numba kernels. They allocate nothing, read no files and release the GIL."""
