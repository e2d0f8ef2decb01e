"""Cores, memory, threads, signals, progress, and the compiling of kernels."""
