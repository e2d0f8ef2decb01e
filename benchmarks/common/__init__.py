"""What the benchmarks share: timing, settings, scoring, and running the other tools."""
