"""What kernels are written in: vectors, rows, exp and log, and counter-based random numbers.

A kernel allocates nothing, reads no file and releases the GIL.
"""
