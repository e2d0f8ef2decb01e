"""Cores, memory, threads, signals and progress."""
