"""Triton kernels. They take the same tables, and the same random draws, as those for the CPU."""
